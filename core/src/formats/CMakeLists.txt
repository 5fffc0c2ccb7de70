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
