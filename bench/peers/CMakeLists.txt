# One module for each library, which bench/peers/native.py loads. They stay apart because PyTorch
# carries its own, older oneDNN under the same symbol names.
add_custom_target(zeropoint_peers)

function(zeropoint_add_contender name)
  add_library(contender_${name} MODULE ${name}.cpp)
  zeropoint_configure_target(contender_${name})
  set_target_properties(contender_${name} PROPERTIES PREFIX "" OUTPUT_NAME ${name})
  target_link_libraries(contender_${name} PRIVATE ${ARGN})
  add_dependencies(zeropoint_peers contender_${name})
endfunction()

zeropoint_add_contender(ours zeropoint::core)
zeropoint_add_contender(peak)

zeropoint_add_contender(onednn ${ZEROPOINT_ONEDNN}/lib/libdnnl.so)
target_include_directories(contender_onednn SYSTEM PRIVATE ${ZEROPOINT_ONEDNN}/include)

file(GLOB torch_headers ${ZEROPOINT_TORCH}/lib/python3.??/site-packages/torch/include)
zeropoint_add_contender(fbgemm ${ZEROPOINT_TORCH}/lib/libtorch_cpu.so)
target_include_directories(contender_fbgemm SYSTEM PRIVATE ${torch_headers})
