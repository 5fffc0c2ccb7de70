file(GLOB bindings CONFIGURE_DEPENDS bindings/*.cpp)
add_library(zeropoint_bindings OBJECT ${bindings})
zeropoint_configure_target(zeropoint_bindings)
target_compile_options(zeropoint_bindings PRIVATE $<$<CONFIG:Release>:-Oz>)
zeropoint_compile_by_folder(zeropoint_bindings)
target_link_libraries(zeropoint_bindings PUBLIC zeropoint::formats zeropoint_fields)

add_custom_target(zeropoint_wasm ALL)

# src/module.ts reads and compiles the wasm itself, so the glue needs no code for Node or files.
set(module_options
  --bind
  --no-entry
  -sMODULARIZE=1
  -sEXPORT_ES6=1
  -sENVIRONMENT=web
  -sFILESYSTEM=0
  -sALLOW_MEMORY_GROWTH=1
  -sDYNAMIC_EXECUTION=0
  -sINCOMING_MODULE_JS_API=instantiateWasm,locateFile
)

# Writes js/NAME.wasm and its glue, js/NAME.js, with the kernels that follow linked in.
function(zeropoint_add_module name)
  set(target zeropoint_module_${name})
  add_executable(${target})
  zeropoint_configure_target(${target})
  target_link_libraries(${target} PRIVATE zeropoint_bindings ${ARGN})
  set_target_properties(${target} PROPERTIES
    OUTPUT_NAME ${name}
    RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/js
  )
  target_link_options(${target} PRIVATE ${module_options} -sTOTAL_STACK=1MB)
  add_dependencies(zeropoint_wasm ${target})
endfunction()

zeropoint_add_module(zeropoint)

# An older Emscripten makes the second module without that kernel, so the package has the same files.
zeropoint_add_module(zeropoint-relaxed $<TARGET_NAME_IF_EXISTS:zeropoint_relaxed_simd>)

add_subdirectory(models)
add_subdirectory(typescript)
