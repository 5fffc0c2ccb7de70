target_sources(zeropoint_formats PRIVATE
  arrays.cpp
  c_header_writer.cpp
  csv_writer.cpp
  export_model.cpp
  formula.cpp
  hex_writer.cpp
  json_text.cpp
  json_writer.cpp
  layout.cpp
  names.cpp
  npz_writer.cpp
  safetensors_writer.cpp
  selection.cpp
  stored_arrays.cpp
  test_bench.cpp
)
