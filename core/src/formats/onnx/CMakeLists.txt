target_sources(zeropoint_formats PRIVATE
  float_operators.cpp
  graph.cpp
  graph_reader.cpp
  integer_operators.cpp
  layer_reader.cpp
  listed_operators.cpp
  onnx_container.cpp
  onnx_reader.cpp
  operands.cpp
  tensor_proto.cpp
  value_info.cpp
  weighted.cpp
  wire.cpp
)
