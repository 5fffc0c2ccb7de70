# The Python package, which is put together in python/zeropoint of the build folder.
find_package(Python 3.11 REQUIRED COMPONENTS Interpreter Development.Module
  OPTIONAL_COMPONENTS Development.SABIModule)
execute_process(COMMAND ${Python_EXECUTABLE} -m nanobind --cmake_dir
  OUTPUT_VARIABLE nanobind_ROOT OUTPUT_STRIP_TRAILING_WHITESPACE COMMAND_ERROR_IS_FATAL ANY)
find_package(nanobind CONFIG REQUIRED)

set(package ${PROJECT_BINARY_DIR}/python/zeropoint)

file(GLOB sources CONFIGURE_DEPENDS bindings/*.cpp)
# nanobind leaves the stable ABI out before Python 3.12.
nanobind_add_module(zeropoint_native STABLE_ABI NOMINSIZE NB_SUPPRESS_WARNINGS NB_DOMAIN zeropoint
  ${sources})
set_target_properties(zeropoint_native PROPERTIES
  OUTPUT_NAME _native LIBRARY_OUTPUT_DIRECTORY $<1:${package}>)
target_compile_definitions(zeropoint_native PRIVATE ZEROPOINT_VERSION="${PROJECT_VERSION}")
target_link_libraries(zeropoint_native PRIVATE zeropoint::formats zeropoint_fields)
# PyTorch and the other runtimes bring libraries of their own, whose symbols must not meet ours.
target_link_options(zeropoint_native PRIVATE $<$<PLATFORM_ID:Linux>:LINKER:--exclude-libs,ALL>)
zeropoint_configure_target(zeropoint_native)
zeropoint_compile_by_folder(zeropoint_native)

add_executable(zeropoint_python_types types/main.cpp)
zeropoint_configure_target(zeropoint_python_types)
target_compile_options(zeropoint_python_types PRIVATE -O0)
target_include_directories(zeropoint_python_types PRIVATE bindings)
target_link_libraries(zeropoint_python_types PRIVATE zeropoint::formats zeropoint_fields)

file(GLOB headers CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/core/include/zeropoint/*.hpp)
add_custom_command(OUTPUT ${package}/_fields.py
  COMMAND zeropoint_python_types ${package}/_fields.py ${headers}
  DEPENDS zeropoint_python_types ${headers}
)
nanobind_add_stub(zeropoint_python_stub
  MODULE _native
  OUTPUT ${package}/_native.pyi
  MARKER_FILE ${package}/py.typed
  PYTHON_PATH ${package}
  PATTERN_FILE ${CMAKE_CURRENT_SOURCE_DIR}/types/stub_prefix.txt
  DEPENDS zeropoint_native types/stub_prefix.txt
)

file(GLOB modules CONFIGURE_DEPENDS zeropoint/*.py)
file(MAKE_DIRECTORY ${package})
add_custom_target(zeropoint_python ALL
  COMMAND ${CMAKE_COMMAND} -E copy_if_different ${modules} ${package}
  DEPENDS ${package}/_fields.py
)
add_dependencies(zeropoint_python zeropoint_native zeropoint_python_stub)

if(SKBUILD)
  install(TARGETS zeropoint_native LIBRARY DESTINATION zeropoint)
  install(FILES ${package}/_fields.py ${package}/_native.pyi ${package}/py.typed
    DESTINATION zeropoint)
  install(TARGETS zeropoint_cli RUNTIME DESTINATION ${SKBUILD_SCRIPTS_DIR})
endif()
