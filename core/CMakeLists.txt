# zeropoint::core, which needs the standard library alone.
file(GLOB sources CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR}
  src/affine/*.cpp src/base/*.cpp src/explain/*.cpp src/gemm/*.cpp src/graph/*.cpp
  src/ops/*.cpp src/runtime/*.cpp src/steps/*.cpp src/kernels/*.cpp src/kernels/scalar/*.cpp
)

# A page downloads the wasm before it shows anything. There the kernels alone are built for speed, the
# code around them with -Os, which still inlines and vectorizes, and these with -Oz, which does not.
set(small_objects "")
if(EMSCRIPTEN)
  set(cold ${sources})
  list(FILTER cold INCLUDE REGEX "/(explain|graph|steps)/|/ops/(layer|refusals|shapes)\\.cpp|/affine/rules")
  list(REMOVE_ITEM sources ${cold})
  add_library(zeropoint_core_cold OBJECT ${cold})
  zeropoint_configure_target(zeropoint_core_cold)
  target_include_directories(zeropoint_core_cold PRIVATE include src)
  target_compile_options(zeropoint_core_cold PRIVATE $<$<CONFIG:Release>:-Oz>)
  zeropoint_compile_by_folder(zeropoint_core_cold)
  set(small_objects $<TARGET_OBJECTS:zeropoint_core_cold>)
endif()

add_library(zeropoint_core ${sources})
add_library(zeropoint::core ALIAS zeropoint_core)
set_target_properties(zeropoint_core PROPERTIES EXPORT_NAME core)
zeropoint_configure_target(zeropoint_core)
target_include_directories(zeropoint_core
  PUBLIC $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include>
  PRIVATE src
)

if(EMSCRIPTEN)
  target_compile_options(zeropoint_core PRIVATE $<$<CONFIG:Release>:-Os>)
else()
  set_target_properties(zeropoint_core PROPERTIES POSITION_INDEPENDENT_CODE ON)
  find_package(Threads REQUIRED)
  target_link_libraries(zeropoint_core PRIVATE Threads::Threads)
endif()

include(src/kernels/Kernels.cmake)
zeropoint_compile_by_folder(zeropoint_core)
target_sources(zeropoint_core PRIVATE ${small_objects})

# The tables of fields, which the front ends share and which are not installed.
add_library(zeropoint_fields INTERFACE)
target_include_directories(zeropoint_fields INTERFACE ${CMAKE_CURRENT_SOURCE_DIR})
