cmake_minimum_required(VERSION 3.24)
project(late_call LANGUAGES CUDA)
include(CudaProvision)
cuda_provision(${PIN})
