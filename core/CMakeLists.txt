# zeropoint::core, which needs the standard library alone.
file(GLOB sources CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR}
  src/affine/*.cpp src/base/*.cpp src/explain/*.cpp src/gemm/*.cpp src/graph/*.cpp src/numbers/*.cpp
  src/ops/*.cpp src/runtime/*.cpp src/steps/*.cpp src/kernels/*.cpp src/kernels/scalar/*.cpp
)

add_library(zeropoint_core ${sources})
add_library(zeropoint::core ALIAS zeropoint_core)
set_target_properties(zeropoint_core PROPERTIES EXPORT_NAME core)
zeropoint_configure_target(zeropoint_core)
target_include_directories(zeropoint_core
  PUBLIC $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include>
  PRIVATE src
)

if(EMSCRIPTEN)
  set(cold
    "/(explain|graph|steps)/"
    "/affine/(choose_params|dynamic|params|rules)"
    "/gemm/matmul"
    "/ops/(constants|dynamic_linear|layer|patch_terms|refusals|run_layer|shapes)[.]"
    "/runtime/(engines|network|program|schedule|single_operator)"
  )
  list(JOIN cold "|" cold)
  zeropoint_build_small_wasm(zeropoint_core "${cold}")
else()
  set_target_properties(zeropoint_core PROPERTIES POSITION_INDEPENDENT_CODE ON)
  find_package(Threads REQUIRED)
  target_link_libraries(zeropoint_core PRIVATE Threads::Threads)
endif()

include(src/kernels/Kernels.cmake)
zeropoint_compile_by_folder(zeropoint_core)

# The tables of fields, which the front ends share and which are not installed.
add_library(zeropoint_fields INTERFACE)
target_include_directories(zeropoint_fields INTERFACE ${CMAKE_CURRENT_SOURCE_DIR})
