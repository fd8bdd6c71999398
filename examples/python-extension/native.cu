#include <Python.h>
#include <cuda_runtime.h>

namespace {

__global__ void square_in_place(double* value) { *value *= *value; }

PyObject* square(PyObject* /*module*/, PyObject* number) {
  double value = PyFloat_AsDouble(number);
  if (PyErr_Occurred() != nullptr) return nullptr;
  double* cell = nullptr;
  cudaError_t status = cudaMalloc(&cell, sizeof value);
  if (status == cudaSuccess) {
    cudaMemcpy(cell, &value, sizeof value, cudaMemcpyHostToDevice);
    square_in_place<<<1, 1>>>(cell);
    cudaMemcpy(&value, cell, sizeof value, cudaMemcpyDeviceToHost);
    status = cudaGetLastError();
    cudaFree(cell);
  }
  if (status != cudaSuccess)
    return PyErr_Format(PyExc_RuntimeError, "%s", cudaGetErrorString(status));
  return PyFloat_FromDouble(value);
}

PyObject* cuda_version(PyObject* /*module*/, PyObject* /*unused*/) {
  return PyLong_FromLong(CUDART_VERSION);
}

PyMethodDef methods[] = {{"square", square, METH_O, "Squares a number on the GPU."},
                         {"cuda_version", cuda_version, METH_NOARGS, "The CUDA it was built with."},
                         {}};
PyModuleDef definition = {PyModuleDef_HEAD_INIT, "_native", nullptr, 0, methods};

}  // namespace

PyMODINIT_FUNC PyInit__native() { return PyModule_Create(&definition); }
