add_executable(zeropoint_cli
  cli/arguments.cpp
  cli/command_line.cpp
  cli/commands/audit.cpp
  cli/commands/calibrate.cpp
  cli/commands/conv2d.cpp
  cli/commands/convert.cpp
  cli/commands/dequantize.cpp
  cli/commands/edit.cpp
  cli/commands/export.cpp
  cli/commands/inspect.cpp
  cli/commands/kernels.cpp
  cli/commands/layer.cpp
  cli/commands/linear.cpp
  cli/commands/matmul.cpp
  cli/commands/multiply.cpp
  cli/commands/network.cpp
  cli/commands/quantize.cpp
  cli/commands/requantize.cpp
  cli/invocation.cpp
  cli/io/external_data.cpp
  cli/io/files.cpp
  cli/io/network_spec.cpp
  cli/io/values.cpp
  cli/main.cpp
  cli/options/calibration_options.cpp
  cli/options/common_options.cpp
  cli/options/layer_options.cpp
  cli/options/model_options.cpp
  cli/options/params_options.cpp
  cli/options/printout.cpp
  cli/report/audit_text.cpp
  cli/report/json_report.cpp
  cli/report/json_values.cpp
  cli/report/layout.cpp
  cli/report/model_json.cpp
  cli/report/model_text.cpp
  cli/report/step_text.cpp
  cli/report/text_report.cpp
  cli/report/text_values.cpp
)
set_target_properties(zeropoint_cli PROPERTIES OUTPUT_NAME zeropoint)
target_include_directories(zeropoint_cli PRIVATE cli)
target_compile_definitions(zeropoint_cli PRIVATE ZEROPOINT_VERSION="${PROJECT_VERSION}")
target_link_libraries(zeropoint_cli PRIVATE zeropoint::formats deps::cli11 deps::json)
zeropoint_configure_target(zeropoint_cli)
zeropoint_compile_by_folder(zeropoint_cli)
