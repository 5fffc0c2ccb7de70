# Reads recorded cases and runs them: shared by the suite and by the live comparison.
add_library(zeropoint_conformance STATIC
  conformance/case_reader.cpp
  conformance/check_layers.cpp
  conformance/check_tensors.cpp
  conformance/suite.cpp
)
zeropoint_configure_target(zeropoint_conformance)
zeropoint_compile_by_folder(zeropoint_conformance)
target_include_directories(zeropoint_conformance PUBLIC .)
target_link_libraries(zeropoint_conformance PUBLIC zeropoint::core PRIVATE deps::json)

if(CMAKE_CXX_COMPILER_ID MATCHES "GNU|Clang")
  target_compile_options(zeropoint_conformance PRIVATE -O1)
endif()

# Adds the tests that match the patterns, as one unit: doctest's header is most of a file's time.
function(zeropoint_add_tests target)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${ARGN})
  add_library(${target} OBJECT ${sources})
  zeropoint_configure_target(${target})
  set_target_properties(${target} PROPERTIES
    UNITY_BUILD ${ZEROPOINT_UNITY_BUILD} UNITY_BUILD_BATCH_SIZE 0)
  target_link_libraries(${target} PUBLIC zeropoint_conformance PRIVATE deps::doctest deps::json)
  target_compile_definitions(${target} PRIVATE DOCTEST_CONFIG_SUPER_FAST_ASSERTS)
  if(EMSCRIPTEN)
    target_compile_definitions(${target} PRIVATE
      DOCTEST_CONFIG_NO_POSIX_SIGNALS DOCTEST_CONFIG_NO_MULTITHREADING)
  endif()
  target_compile_options(${target} PRIVATE
    # The code under test is optimised. Optimising the tests as well would only slow the build.
    $<$<CXX_COMPILER_ID:GNU,Clang>:-O0>
    $<$<CXX_COMPILER_ID:GNU>:-Wno-subobject-linkage>
    # Under Clang, doctest includes <ciso646>, which newer libstdc++ warns about.
    $<$<CXX_COMPILER_ID:Clang>:-Wno-cpp>
  )
endfunction()

zeropoint_add_tests(zeropoint_test_main support/main.cpp)
target_compile_definitions(zeropoint_test_main PRIVATE
  ZEROPOINT_FIXTURES="${CMAKE_CURRENT_SOURCE_DIR}/fixtures")

set(core_folders affine base conformance explain gemm kernels ops runtime)
list(TRANSFORM core_folders APPEND /*_test.cpp)
zeropoint_add_tests(zeropoint_core_cases ${core_folders} support/graph_builder.cpp support/helpers.cpp)
if(ZEROPOINT_SANITIZE)
  target_compile_definitions(zeropoint_core_cases PRIVATE ZEROPOINT_SANITIZED)
endif()

zeropoint_add_tests(zeropoint_formats_cases
  io/*_test.cpp model/*_test.cpp numbers/*_test.cpp support/model_exercise.cpp support/zip_builder.cpp)
target_link_libraries(zeropoint_formats_cases PUBLIC zeropoint::formats)

add_executable(zeropoint_tests)
zeropoint_configure_target(zeropoint_tests)
target_link_libraries(zeropoint_tests PRIVATE
  zeropoint_test_main zeropoint_core_cases zeropoint_formats_cases)

# The part without the readers, for builds that vary only the kernels or the threads.
add_executable(zeropoint_core_tests EXCLUDE_FROM_ALL)
zeropoint_configure_target(zeropoint_core_tests)
target_link_libraries(zeropoint_core_tests PRIVATE zeropoint_test_main zeropoint_core_cases)

add_executable(zeropoint_compare EXCLUDE_FROM_ALL conformance/compare.cpp)
zeropoint_configure_target(zeropoint_compare)
target_link_libraries(zeropoint_compare PRIVATE zeropoint_conformance)

if(EMSCRIPTEN)
  # Node 20 runs these with --experimental-wasm-relaxed-simd.
  foreach(target zeropoint_tests zeropoint_compare)
    target_link_libraries(${target} PRIVATE $<TARGET_NAME_IF_EXISTS:zeropoint_relaxed_simd>)
    zeropoint_run_under_node(${target})
  endforeach()
endif()

add_test(NAME zeropoint_tests COMMAND zeropoint_tests)

if(ZEROPOINT_BUILD_FUZZERS)
  add_subdirectory(fuzz)
endif()
