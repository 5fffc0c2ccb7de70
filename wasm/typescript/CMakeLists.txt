# Writes js/fields.ts, the TypeScript form of the tables of fields.
add_executable(zeropoint_typescript main.cpp)
zeropoint_configure_target(zeropoint_typescript)
zeropoint_run_under_node(zeropoint_typescript)
target_compile_options(zeropoint_typescript PRIVATE -O0)
target_include_directories(zeropoint_typescript PRIVATE ../bindings)
target_link_libraries(zeropoint_typescript PRIVATE zeropoint::formats zeropoint_fields)

file(GLOB headers CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/core/include/zeropoint/*.hpp)
set(output ${PROJECT_BINARY_DIR}/js/fields.ts)
# As its emulator, Emscripten 3.1.6 gives Node a flag that newer ones refuse.
find_program(ZEROPOINT_NODE node REQUIRED NO_CMAKE_FIND_ROOT_PATH)
add_custom_command(OUTPUT ${output}
  COMMAND ${ZEROPOINT_NODE} $<TARGET_FILE:zeropoint_typescript> ${output} ${headers}
  DEPENDS zeropoint_typescript ${headers}
)
add_custom_target(zeropoint_fields_ts DEPENDS ${output})
add_dependencies(zeropoint_wasm zeropoint_fields_ts)
