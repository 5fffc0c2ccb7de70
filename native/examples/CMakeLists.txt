# A project of its own, which uses an installed zeropoint:
#   cmake -S native/examples -B examples -DCMAKE_PREFIX_PATH=PREFIX && cmake --build examples
cmake_minimum_required(VERSION 3.21)
project(zeropoint_examples LANGUAGES CXX)

find_package(zeropoint REQUIRED COMPONENTS core formats)

add_executable(run_layer run_layer.cpp)
target_link_libraries(run_layer PRIVATE zeropoint::core)

add_executable(export_model export_model.cpp)
target_link_libraries(export_model PRIVATE zeropoint::formats)
