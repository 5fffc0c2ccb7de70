add_library(zeropoint_formats
  arrays/numpy_readers.cpp
  arrays/safetensors_reader.cpp
  audit/audit.cpp
  audit/engine_evidence.cpp
  audit/layer_facts.cpp
  audit/range_evidence.cpp
  audit/verdicts.cpp
  encoding.cpp
  model/container.cpp
  model/contents.cpp
  model/elements.cpp
  model/layers_by_name.cpp
  model/model.cpp
  model/model_file.cpp
  model/names.cpp
  model/open_model.cpp
  model/unrecognised.cpp
  nested_reader.cpp
  npy_header.cpp
  npy_reader.cpp
  number_text.cpp
  preamble.cpp
  printed_params.cpp
  read_tensor.cpp
  run/axes.cpp
  run/example_input.cpp
  run/layer_parts.cpp
  run/layer_run.cpp
  run/operand_types.cpp
  run/recipe.cpp
  scanner.cpp
  split_decimals.cpp
  stated_dtype.cpp
  table.cpp
  table_labels.cpp
  table_reader.cpp
  text.cpp
  write_file.cpp
  write_tensor.cpp
  zip/crc32.cpp
  zip/inflate.cpp
  zip/zip_archive.cpp
  zip/zip_directory.cpp
)
add_library(zeropoint::formats ALIAS zeropoint_formats)
set_target_properties(zeropoint_formats PROPERTIES EXPORT_NAME formats)
target_link_libraries(zeropoint_formats
  PUBLIC zeropoint::core
  PRIVATE $<BUILD_INTERFACE:deps::fast_float> $<BUILD_INTERFACE:deps::flatbuffers>
    $<BUILD_INTERFACE:deps::json>
)
zeropoint_configure_target(zeropoint_formats)
target_include_directories(zeropoint_formats PRIVATE ..)
if(TARGET deps::zlib)
  target_link_libraries(zeropoint_formats PRIVATE ZLIB::ZLIB)
  target_compile_definitions(zeropoint_formats PUBLIC ZEROPOINT_HAS_ZLIB)
endif()

add_subdirectory(export)
add_subdirectory(onnx)
add_subdirectory(pytorch)
add_subdirectory(tflite)
zeropoint_compile_by_folder(zeropoint_formats)
