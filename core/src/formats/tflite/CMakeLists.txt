target_sources(zeropoint_formats PRIVATE
  flat_table.cpp
  operators.cpp
  schema.cpp
  tensors.cpp
  tflite_reader.cpp
  weighted.cpp
)
