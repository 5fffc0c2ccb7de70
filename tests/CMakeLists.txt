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

# The code under test is optimised. Optimising the tests as well would only slow the build.
function(zeropoint_configure_tests target)
  zeropoint_configure_target(${target})
  zeropoint_compile_by_folder(${target})
  target_link_libraries(${target} PRIVATE zeropoint_conformance deps::doctest deps::json)
  target_compile_definitions(${target} PRIVATE
    ZEROPOINT_FIXTURES="${CMAKE_CURRENT_SOURCE_DIR}/fixtures"
    ZEROPOINT_MODELS="${CMAKE_CURRENT_SOURCE_DIR}/models/fixtures"
    DOCTEST_CONFIG_SUPER_FAST_ASSERTS
  )
  if(CMAKE_CXX_COMPILER_ID MATCHES "GNU|Clang")
    target_compile_options(${target} PRIVATE -O0)
  endif()
  # Under Clang, doctest includes <ciso646>, which newer libstdc++ warns about.
  target_compile_options(${target} PRIVATE "$<$<CXX_COMPILER_ID:Clang>:-Wno-cpp>")
endfunction()

if(CMAKE_CXX_COMPILER_ID MATCHES "GNU|Clang")
  target_compile_options(zeropoint_conformance PRIVATE -O1)
endif()

file(GLOB sources CONFIGURE_DEPENDS core/*.cpp formats/*.cpp models/*.cpp support/*.cpp)
add_executable(zeropoint_tests ${sources})
zeropoint_configure_tests(zeropoint_tests)
target_link_libraries(zeropoint_tests PRIVATE zeropoint::formats)

# The part without the readers, for builds that vary only the kernels or the threads.
file(GLOB core_sources CONFIGURE_DEPENDS core/*.cpp)
add_executable(zeropoint_core_tests EXCLUDE_FROM_ALL ${core_sources} support/helpers.cpp support/main.cpp)
zeropoint_configure_tests(zeropoint_core_tests)

add_executable(zeropoint_compare EXCLUDE_FROM_ALL conformance/compare.cpp)
zeropoint_configure_target(zeropoint_compare)
target_link_libraries(zeropoint_compare PRIVATE zeropoint_conformance)

if(EMSCRIPTEN)
  target_compile_definitions(zeropoint_tests PRIVATE
    DOCTEST_CONFIG_NO_POSIX_SIGNALS
    DOCTEST_CONFIG_NO_MULTITHREADING
  )
  # Node takes .js for an ES module within this package, and the glue is not one.
  file(WRITE ${CMAKE_RUNTIME_OUTPUT_DIRECTORY}/package.json "{ \"type\": \"commonjs\" }\n")
  # Node 20 runs these with --experimental-wasm-relaxed-simd.
  foreach(target zeropoint_tests zeropoint_compare)
    target_link_libraries(${target} PRIVATE $<TARGET_NAME_IF_EXISTS:zeropoint_relaxed_simd>)
    target_link_options(${target} PRIVATE
      -O1
      -sNODERAWFS=1
      -sENVIRONMENT=node
      -sEXIT_RUNTIME=1
      -sALLOW_MEMORY_GROWTH=1
      -sTOTAL_STACK=4MB
      # Emscripten 3 would otherwise try to fetch() a file path under Node 18 and later.
      -sWASM_ASYNC_COMPILATION=0
    )
  endforeach()
endif()

add_test(NAME zeropoint_tests COMMAND zeropoint_tests)

if(ZEROPOINT_BUILD_FUZZERS)
  add_subdirectory(fuzz)
endif()
