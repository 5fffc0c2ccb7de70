target_sources(zeropoint_formats PRIVATE
  tflite_reader.cpp
)
