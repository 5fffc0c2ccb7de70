add_executable(zeropoint_bench elementwise.cpp gemm.cpp main.cpp)
zeropoint_configure_target(zeropoint_bench)
target_link_libraries(zeropoint_bench PRIVATE zeropoint::core deps::benchmark)

# Convolutions and whole models for bench/peers. It needs the readers, which that build leaves out.
if(TARGET zeropoint::formats)
  add_library(zeropoint_networks MODULE EXCLUDE_FROM_ALL networks.cpp)
  zeropoint_configure_target(zeropoint_networks)
  set_target_properties(zeropoint_networks PROPERTIES PREFIX "" OUTPUT_NAME networks)
  target_link_libraries(zeropoint_networks PRIVATE zeropoint::formats)
endif()

if(ZEROPOINT_ONEDNN AND ZEROPOINT_TORCH)
  add_subdirectory(peers)
endif()
