# Only the parsers report their coverage, which would slow the kernels' tests in the same build.
target_compile_options(zeropoint_formats PRIVATE -fsanitize=fuzzer-no-link)

add_library(zeropoint_fuzzing STATIC ../support/model_exercise.cpp ../support/zip_builder.cpp)
zeropoint_configure_target(zeropoint_fuzzing)
target_include_directories(zeropoint_fuzzing PUBLIC ..)
target_link_libraries(zeropoint_fuzzing PUBLIC zeropoint::formats)

# Makes bin/fuzz_NAME. The model readers share two programs, and differ in their seeds.
add_custom_target(zeropoint_fuzzers)
foreach(name tensor model archive)
  add_executable(fuzz_${name} ${name}.cpp)
  zeropoint_configure_target(fuzz_${name})
  target_link_libraries(fuzz_${name} PRIVATE zeropoint_fuzzing)
  target_link_options(fuzz_${name} PRIVATE -fsanitize=fuzzer)
  add_dependencies(zeropoint_fuzzers fuzz_${name})
endforeach()
