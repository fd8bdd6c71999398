include(CudaProvision)
cuda_provision(${SECOND_PIN})
message(STATUS "the library has ${CUDA_PROVISION_VERSION}")
