add_library(zeropoint_formats
  encoding.cpp
  nested_reader.cpp
  npy_header.cpp
  npy_reader.cpp
  number_text.cpp
  preamble.cpp
  read_tensor.cpp
  scanner.cpp
  table.cpp
  table_labels.cpp
  table_reader.cpp
  text.cpp
  write_tensor.cpp
)
add_library(zeropoint::formats ALIAS zeropoint_formats)
set_target_properties(zeropoint_formats PROPERTIES EXPORT_NAME formats)
target_link_libraries(zeropoint_formats
  PUBLIC zeropoint::core
  PRIVATE $<BUILD_INTERFACE:deps::fast_float>
)
zeropoint_configure_target(zeropoint_formats)
