# The core needs no library. Every other part is built only where its libraries are found.

# Defines deps::NAME for a header-only library. Only the library's own folder is put on the include
# path, through a link, because a cross compiler must not see the host's other headers.
function(zeropoint_find_headers name header)
  string(TOUPPER ZEROPOINT_${name}_INCLUDE_DIR found)
  find_path(${found} ${header} PATHS /usr/local/include /usr/include NO_CMAKE_FIND_ROOT_PATH)
  if(NOT ${found})
    return()
  endif()
  get_filename_component(folder ${header} DIRECTORY)
  set(links ${PROJECT_BINARY_DIR}/dependencies/${name})
  file(MAKE_DIRECTORY ${links})
  file(CREATE_LINK ${${found}}/${folder} ${links}/${folder} SYMBOLIC)
  add_library(deps::${name} INTERFACE IMPORTED)
  target_include_directories(deps::${name} SYSTEM INTERFACE ${links})
endfunction()

if(ZEROPOINT_BUILD_TOOLS)
  zeropoint_find_headers(fast_float fast_float/fast_float.h)
  zeropoint_find_headers(cli11 CLI/CLI.hpp)
  zeropoint_find_headers(json nlohmann/json.hpp)
  zeropoint_find_headers(doctest doctest/doctest.h)
endif()

if(ZEROPOINT_EMULATE_X86)
  zeropoint_find_headers(simde simde/simde-common.h)
endif()

if(ZEROPOINT_BUILD_BENCHMARKS AND NOT CMAKE_CROSSCOMPILING)
  find_package(benchmark QUIET)
  if(benchmark_FOUND)
    add_library(deps::benchmark INTERFACE IMPORTED)
    target_link_libraries(deps::benchmark INTERFACE benchmark::benchmark)
  endif()
endif()

# Adds a folder to the build, or says which library it lacks.
function(zeropoint_add_part folder)
  cmake_parse_arguments(PARSE_ARGV 1 part "" "" NEEDS)
  if(NOT EXISTS ${PROJECT_SOURCE_DIR}/${folder}/CMakeLists.txt) # TEMPORARY
    return() # TEMPORARY
  endif() # TEMPORARY
  foreach(library IN LISTS part_NEEDS)
    if(NOT TARGET deps::${library})
      if(ZEROPOINT_REQUIRE_DEPENDENCIES)
        message(FATAL_ERROR "${folder} needs ${library}, which was not found.")
      endif()
      message(STATUS "Skipping ${folder}: ${library} was not found. './run build' installs it.")
      return()
    endif()
  endforeach()
  add_subdirectory(${folder})
endfunction()
