cmake_minimum_required(VERSION 3.24)
project(fetched LANGUAGES CXX)
include(FetchContent)
FetchContent_Declare(dependency SOURCE_DIR "${PROJECT_SOURCE_DIR}/dependency")
FetchContent_MakeAvailable(dependency)

add_executable(app host.cpp)
target_link_libraries(app PRIVATE kernels)
