# The readers and the number formats: a second module, which a page loads on demand.
set(sources
  campaigns.cpp
  host.cpp
  model.cpp
  number_formats.cpp
  runs.cpp
  sessions.cpp
  ../bindings/from_js.cpp
  ../bindings/keys.cpp
  ../bindings/to_js.cpp
)
add_library(zeropoint_model_bindings OBJECT ${sources})
target_compile_options(zeropoint_model_bindings PRIVATE $<$<CONFIG:Release>:-Oz>)
zeropoint_compile_by_folder(zeropoint_model_bindings)
zeropoint_configure_target(zeropoint_model_bindings)
target_include_directories(zeropoint_model_bindings PRIVATE ../bindings)
target_link_libraries(zeropoint_model_bindings PUBLIC zeropoint::formats zeropoint_fields)

# Linking at -O1 leaves out Binaryen's passes, which are most of the time that a link takes. The
# readers recurse as deep as a file may nest.
zeropoint_add_modules(zeropoint-models zeropoint_model_bindings -O1 -sTOTAL_STACK=4MB)
