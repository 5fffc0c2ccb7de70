add_executable(zeropoint_bench elementwise.cpp gemm.cpp main.cpp)
zeropoint_configure_target(zeropoint_bench)
target_link_libraries(zeropoint_bench PRIVATE zeropoint::core deps::benchmark)

if(ZEROPOINT_ONEDNN AND ZEROPOINT_TORCH)
  add_subdirectory(peers)
endif()
