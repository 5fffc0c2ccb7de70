# The baseline for the wasm kernel: the same compiler and flags, in a module of its own.
add_executable(zeropoint_plain_loop EXCLUDE_FROM_ALL plain_loop.cpp)
zeropoint_configure_target(zeropoint_plain_loop)
set_target_properties(zeropoint_plain_loop PROPERTIES SUFFIX .wasm)
target_link_options(zeropoint_plain_loop PRIVATE --no-entry)
