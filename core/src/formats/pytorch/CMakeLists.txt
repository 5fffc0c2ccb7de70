target_sources(zeropoint_formats PRIVATE
  pytorch_reader.cpp
)
