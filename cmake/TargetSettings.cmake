# Gives one of our targets the language level, warnings and floating-point rules of the project.
function(zeropoint_configure_target target)
  target_compile_features(${target} PUBLIC cxx_std_20)
  if(NOT CMAKE_CXX_COMPILER_ID MATCHES "GNU|Clang")
    return()
  endif()

  # A multiply and an add that the compiler fuses round once, not twice, and change the codes.
  if(MSVC)
    target_compile_options(${target} PRIVATE /clang:-ffp-contract=off)
    return()
  endif()
  target_compile_options(${target} PRIVATE -ffp-contract=off)
  target_compile_options(${target} PRIVATE -Wall -Wextra -Wconversion -Wno-sign-conversion)
  if(CMAKE_CXX_COMPILER_ID STREQUAL "GNU" AND CMAKE_CXX_COMPILER_VERSION VERSION_LESS 13)
    # GCC 12 sees overlapping copies in ordinary std::string code (its bug 105329).
    target_compile_options(${target} PRIVATE -Wno-restrict)
  endif()
  # On AArch64, GCC notes that it passes a pair of floats otherwise than GCC 9 did.
  target_compile_options(${target} PRIVATE $<$<CXX_COMPILER_ID:GNU>:-Wno-psabi>)
  # __FILE__ then says the same in every checkout, as a compiler cache needs.
  target_compile_options(${target} PRIVATE -fmacro-prefix-map=${PROJECT_SOURCE_DIR}/=)
  if(ZEROPOINT_WARNINGS_AS_ERRORS)
    target_compile_options(${target} PRIVATE -Werror)
  endif()

  if(ZEROPOINT_SANITIZE)
    set(sanitize -fsanitize=${ZEROPOINT_SANITIZE} -fno-sanitize-recover=all)
    target_compile_options(${target} PRIVATE ${sanitize} -fno-omit-frame-pointer)
    target_link_options(${target} PRIVATE ${sanitize})
  endif()

  if(EMSCRIPTEN)
    target_compile_options(${target} PRIVATE -msimd128 -fwasm-exceptions)
    target_link_options(${target} PRIVATE -msimd128 -fwasm-exceptions -Wno-version-check)
  endif()
endfunction()

# Links a wasm program for the command line: Node runs it, and it sees the real files.
function(zeropoint_run_under_node target)
  # Node takes .js for an ES module within this package, and the glue is not one.
  file(WRITE ${PROJECT_BINARY_DIR}/bin/package.json "{ \"type\": \"commonjs\" }\n")
  set_target_properties(${target} PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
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
endfunction()

# A page downloads the wasm before it shows anything, so there only the kernels are built for speed.
# The rest of `target` gets -Os, which still inlines and vectorizes. Its sources that match `cold`
# have no hot loop, and get -Oz, which does neither.
function(zeropoint_build_small_wasm target cold)
  get_target_property(sources ${target} SOURCES)
  set(cold_sources ${sources})
  list(FILTER cold_sources INCLUDE REGEX "${cold}")
  list(REMOVE_ITEM sources ${cold_sources})
  add_library(${target}_cold OBJECT ${cold_sources})
  zeropoint_configure_target(${target}_cold)
  target_include_directories(${target}_cold PRIVATE $<TARGET_PROPERTY:${target},INCLUDE_DIRECTORIES>)
  target_compile_definitions(${target}_cold PRIVATE $<TARGET_PROPERTY:${target},COMPILE_DEFINITIONS>)
  target_compile_options(${target}_cold PRIVATE $<$<CONFIG:Release>:-Oz>)
  zeropoint_compile_by_folder(${target}_cold)
  set_target_properties(${target} PROPERTIES SOURCES "${sources};$<TARGET_OBJECTS:${target}_cold>")
  target_compile_options(${target} PRIVATE $<$<CONFIG:Release>:-Os>)
endfunction()
