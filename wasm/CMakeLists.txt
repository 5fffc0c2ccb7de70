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

# Writes js/NAME.wasm and its glue, js/NAME.js, with the link options that follow, and the same as
# NAME-relaxed with that kernel. An older Emscripten makes the second without it, so the package has
# the same files.
function(zeropoint_add_modules name bindings)
  foreach(module ${name} ${name}-relaxed)
    set(target zeropoint_module_${module})
    add_executable(${target})
    zeropoint_configure_target(${target})
    target_link_libraries(${target} PRIVATE ${bindings})
    set_target_properties(${target} PROPERTIES
      OUTPUT_NAME ${module}
      RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/js
    )
    target_link_options(${target} PRIVATE ${module_options} ${ARGN})
    add_dependencies(zeropoint_wasm ${target})
  endforeach()
  target_link_libraries(${target} PRIVATE $<TARGET_NAME_IF_EXISTS:zeropoint_relaxed_simd>)
endfunction()

zeropoint_add_modules(zeropoint zeropoint_bindings -sTOTAL_STACK=1MB)

add_subdirectory(models)
add_subdirectory(typescript)
