# zeropoint::core, which needs the standard library alone.
file(GLOB sources CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR}
  src/affine/*.cpp src/base/*.cpp src/explain/*.cpp src/gemm/*.cpp src/graph/*.cpp
  src/ops/*.cpp src/runtime/*.cpp src/steps/*.cpp src/kernels/*.cpp src/kernels/scalar/*.cpp
)

# A page downloads the wasm before it shows anything, so sources with no hot loop are built small.
# `level` is Os, which still inlines and vectorizes, or Oz, which does neither.
macro(zeropoint_prefer_small_wasm level)
  list(REMOVE_ITEM sources ${ARGN})
  list(APPEND small_objects $<TARGET_OBJECTS:zeropoint_core_${level}>)
  add_library(zeropoint_core_${level} OBJECT ${ARGN})
  zeropoint_configure_target(zeropoint_core_${level})
  target_include_directories(zeropoint_core_${level} PRIVATE include src)
  target_compile_options(zeropoint_core_${level} PRIVATE $<$<CONFIG:Release>:-${level}>)
  zeropoint_compile_by_folder(zeropoint_core_${level})
endmacro()

set(small_objects "")
if(EMSCRIPTEN)
  zeropoint_prefer_small_wasm(Oz
    src/explain/calibration_steps.cpp
    src/explain/rescale_steps.cpp
    src/steps/step_builder.cpp
    src/explain/value_steps.cpp
  )
  zeropoint_prefer_small_wasm(Os
    src/explain/diagnose_layers.cpp
    src/explain/diagnose_values.cpp
    src/explain/layer_steps.cpp
    src/explain/search.cpp
    src/explain/sum_steps.cpp
    src/ops/refusals.cpp
    src/ops/shapes.cpp
  )
endif()

add_library(zeropoint_core ${sources})
add_library(zeropoint::core ALIAS zeropoint_core)
set_target_properties(zeropoint_core PROPERTIES EXPORT_NAME core)
zeropoint_configure_target(zeropoint_core)
target_include_directories(zeropoint_core
  PUBLIC $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include>
  PRIVATE src
)

if(NOT EMSCRIPTEN)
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
