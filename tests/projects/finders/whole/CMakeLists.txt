cmake_minimum_required(VERSION 3.24)
project(whole LANGUAGES CUDA)
file(WRITE "${CMAKE_BINARY_DIR}/compiler" "${CMAKE_CUDA_COMPILER}")
