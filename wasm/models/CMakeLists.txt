# The readers: a second module, which a page loads on demand.
set(sources
  host.cpp
  model.cpp
  runs.cpp
  sessions.cpp
  ../bindings/from_js.cpp
  ../bindings/keys.cpp
  ../bindings/to_js.cpp
)
add_executable(zeropoint_module_models ${sources})
target_compile_options(zeropoint_module_models PRIVATE $<$<CONFIG:Release>:-Oz>)
zeropoint_compile_by_folder(zeropoint_module_models)
zeropoint_configure_target(zeropoint_module_models)
target_include_directories(zeropoint_module_models PRIVATE ../bindings)
target_link_libraries(zeropoint_module_models PRIVATE zeropoint::formats zeropoint_fields)
set_target_properties(zeropoint_module_models PROPERTIES
  OUTPUT_NAME zeropoint-models
  RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/js
)

# Linking at -O1 leaves out Binaryen's passes, which are most of the time that a link takes.
target_link_options(zeropoint_module_models PRIVATE
  -O1
  ${module_options}
  # The readers recurse as deep as a file may nest.
  -sTOTAL_STACK=4MB
)
add_dependencies(zeropoint_wasm zeropoint_module_models)
