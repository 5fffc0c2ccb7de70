add_library(zeropoint_core
  src/affine/calibration.cpp
  src/affine/choose_params.cpp
  src/affine/dynamic.cpp
  src/affine/groups.cpp
  src/affine/params.cpp
  src/affine/quantize.cpp
  src/affine/quantized_tensor.cpp
  src/affine/range_search.cpp
  src/affine/rules.cpp
  src/affine/statistics.cpp
  src/affine/streaming_histogram.cpp
  src/affine/transforms.cpp
  src/base/context.cpp
  src/base/dtype.cpp
  src/base/numbers.cpp
  src/base/tensor.cpp
  src/base/thread_pool.cpp
  src/explain/calibration_steps.cpp
  src/explain/diagnose_layers.cpp
  src/explain/diagnose_values.cpp
  src/explain/layer_steps.cpp
  src/explain/rescale_steps.cpp
  src/explain/search.cpp
  src/explain/slips.cpp
  src/explain/step_builder.cpp
  src/explain/sum_steps.cpp
  src/explain/value_steps.cpp
  src/gemm/driver.cpp
  src/gemm/matmul.cpp
  src/gemm/packing.cpp
  src/gemm/reference_sum.cpp
  src/kernels/dispatch.cpp
  src/kernels/scalar/scalar.cpp
  src/layers/constants.cpp
  src/layers/convolution.cpp
  src/layers/dynamic_linear.cpp
  src/layers/faults.cpp
  src/layers/float_layers.cpp
  src/layers/layer.cpp
  src/layers/layer_weights.cpp
  src/layers/network.cpp
  src/layers/network_accuracy.cpp
  src/layers/network_weights.cpp
  src/layers/refusals.cpp
  src/layers/requantize.cpp
  src/layers/rescale_plan.cpp
  src/layers/sigmoid.cpp
  src/layers/shapes.cpp
)
add_library(zeropoint::core ALIAS zeropoint_core)
set_target_properties(zeropoint_core PROPERTIES EXPORT_NAME core)
zeropoint_configure_target(zeropoint_core)
target_include_directories(zeropoint_core
  PUBLIC $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include>
  PRIVATE src
)

zeropoint_prefer_small_wasm(-Oz
  src/explain/calibration_steps.cpp
  src/explain/rescale_steps.cpp
  src/explain/step_builder.cpp
  src/explain/value_steps.cpp
)
zeropoint_prefer_small_wasm(-Os
  src/affine/rules.cpp
  src/explain/diagnose_layers.cpp
  src/explain/diagnose_values.cpp
  src/explain/layer_steps.cpp
  src/explain/search.cpp
  src/explain/sum_steps.cpp
  src/layers/refusals.cpp
  src/layers/shapes.cpp
)

if(NOT EMSCRIPTEN)
  set_target_properties(zeropoint_core PROPERTIES POSITION_INDEPENDENT_CODE ON)
  find_package(Threads REQUIRED)
  target_link_libraries(zeropoint_core PRIVATE Threads::Threads)
endif()

include(src/kernels/Kernels.cmake)
zeropoint_compile_by_folder(zeropoint_core)
