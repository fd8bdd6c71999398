# Each ROUTE is a way in which projects reach for the toolkit in OTHER.
cmake_minimum_required(VERSION 3.24)
include(CudaProvision)
cuda_provision(${PIN})
project(routes LANGUAGES CXX)

find_package(CUDAToolkit REQUIRED)
include(routes.cmake)
