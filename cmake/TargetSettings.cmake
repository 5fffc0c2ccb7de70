# Gives one of our targets the language level, warnings and floating-point rules of the project.
function(zeropoint_configure_target target)
  target_compile_features(${target} PUBLIC cxx_std_20)
  if(NOT CMAKE_CXX_COMPILER_ID MATCHES "GNU|Clang")
    return()
  endif()

  # A multiply and an add that the compiler fuses round once, not twice, and change the codes.
  target_compile_options(${target} PRIVATE -ffp-contract=off)
  target_compile_options(${target} PRIVATE -Wall -Wextra -Wconversion -Wno-sign-conversion)
  if(CMAKE_CXX_COMPILER_ID STREQUAL "GNU" AND CMAKE_CXX_COMPILER_VERSION VERSION_LESS 13)
    # GCC 12 sees overlapping copies in ordinary std::string code (its bug 105329).
    target_compile_options(${target} PRIVATE -Wno-restrict)
  endif()
  # On AArch64, GCC notes that it passes a pair of floats otherwise than GCC 9 did.
  target_compile_options(${target} PRIVATE $<$<CXX_COMPILER_ID:GNU>:-Wno-psabi>)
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
