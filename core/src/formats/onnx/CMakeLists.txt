target_sources(zeropoint_formats PRIVATE
  onnx_reader.cpp
)
