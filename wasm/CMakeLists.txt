add_executable(zeropoint_wasm
  bindings/from_js.cpp
  bindings/layers.cpp
  bindings/tensors.cpp
  bindings/to_js.cpp
)
zeropoint_configure_target(zeropoint_wasm)
target_link_libraries(zeropoint_wasm PRIVATE zeropoint::core zeropoint::formats)
set_target_properties(zeropoint_wasm PROPERTIES
  OUTPUT_NAME zeropoint
  RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/js
)

# src/module.ts reads and compiles the wasm itself, so the glue needs no code for Node or for files.
target_link_options(zeropoint_wasm PRIVATE
  --bind
  --no-entry
  -sMODULARIZE=1
  -sEXPORT_ES6=1
  -sENVIRONMENT=web
  -sFILESYSTEM=0
  -sALLOW_MEMORY_GROWTH=1
  -sDYNAMIC_EXECUTION=0
  -sINCOMING_MODULE_JS_API=instantiateWasm,locateFile
  -sTOTAL_STACK=1MB
)
