// The smoke test program. It uses only C++11 and the calls that CUDA 9 and cuDNN 7 have.
//
//     smoke load|brief|full [LIBRARY...]
//
// It prints tab-separated lines, which gpu/smoke_report.cpp parses.

#include <cuda_runtime.h>
#ifdef SMOKE_CUBLAS
#include <cublas_v2.h>
#endif
#ifdef SMOKE_CUDNN
#include <cudnn.h>
#endif
#ifdef _WIN32
#include <windows.h>
#else
#include <dlfcn.h>
#include <link.h>
#endif

#include <stdio.h>
#include <string.h>

// Defined in host/trial.cu. That leaves this file as plain C++, which compiles quickly.
void* smoke_kernel();

namespace {

struct Failure {
  const char* kind;  // "error" when a call fails, "wrong" when a result does
  const char* what;
  int code;
};

void check(cudaError_t code) {
  if (code != cudaSuccess) throw Failure{"error", cudaGetErrorString(code), code};
}

// Small whole numbers, so that every result is exact at any precision the GPU chooses.
const int side = 16;
const int cells = side * side;
float cell(int i) { return static_cast<float>(i * 7 % 5 + 1); }

struct Buffer {
  Buffer() {
    float values[cells];
    for (int i = 0; i < cells; ++i) values[i] = cell(i);
    check(cudaMalloc(&data, sizeof values));
    check(cudaMemcpy(data, values, sizeof values, cudaMemcpyHostToDevice));
  }
  ~Buffer() { cudaFree(data); }

  void expect(int count, float (*expected)(int)) const {
    float values[cells];
    check(cudaDeviceSynchronize());
    check(cudaMemcpy(values, data, sizeof values, cudaMemcpyDeviceToHost));
    for (int i = 0; i < count; ++i) {
      if (values[i] != expected(i)) throw Failure{"wrong", "it differs from the CPU's result", 0};
    }
  }

  float* data;
};

void test_kernel(int) {
  Buffer in, out;
  int count = cells;
  void* arguments[] = {&in.data, &out.data, &count};
  check(cudaLaunchKernel(smoke_kernel(), dim3(4), dim3(cells / 4), arguments, 0, 0));
  out.expect(cells, [](int i) { return cell(i) * cell(i) + 1; });
}

void test_copies(int gpu) {
  const size_t bytes = 32 << 20;
  const int rounds = 8;
  void *host, *first, *second;
  cudaEvent_t start = 0, stop = 0;
  check(cudaMallocHost(&host, bytes));
  check(cudaMalloc(&first, bytes));
  check(cudaMalloc(&second, bytes));
  check(cudaEventCreate(&start));
  check(cudaEventCreate(&stop));
  const struct {
    const char* name;
    void *to, *from;
    cudaMemcpyKind kind;
  } copies[] = {{"host to device", first, host, cudaMemcpyHostToDevice},
                {"device to device", second, first, cudaMemcpyDeviceToDevice},
                {"device to host", host, second, cudaMemcpyDeviceToHost}};
  memset(host, 0x5A, bytes);
  for (const auto& copy : copies) {
    if (copy.to == host) memset(host, 0, bytes);
    check(cudaEventRecord(start, 0));
    for (int i = 0; i < rounds; ++i)
      check(cudaMemcpyAsync(copy.to, copy.from, bytes, copy.kind, 0));
    check(cudaEventRecord(stop, 0));
    check(cudaEventSynchronize(stop));
    float milliseconds = 0;
    check(cudaEventElapsedTime(&milliseconds, start, stop));
    printf("property\t%d\t%s\t%.1f GB/s\n", gpu, copy.name, rounds * (bytes / 1e6) / milliseconds);
  }
  const char* back = static_cast<char*>(host);
  if (back[0] != 0x5A || memcmp(back, back + 1, bytes - 1) != 0)
    throw Failure{"wrong", "the bytes changed on their way", 0};
  cudaFreeHost(host);
  cudaFree(first);
  cudaFree(second);
}

#ifdef SMOKE_CUBLAS
void check(cublasStatus_t code) {
  if (code != CUBLAS_STATUS_SUCCESS) throw Failure{"error", "a cuBLAS call failed", code};
}

void test_cublas(int) {
  Buffer in, out;
  cublasHandle_t handle = 0;
  const float one = 1, zero = 0;
  check(cublasCreate(&handle));
  check(cublasSgemm(handle, CUBLAS_OP_N, CUBLAS_OP_N, side, side, side, &one, in.data, side,
                    in.data, side, &zero, out.data, side));
  out.expect(cells, [](int i) {
    float sum = 0;
    for (int k = 0; k < side; ++k) sum += cell(k * side + i % side) * cell(i / side * side + k);
    return sum;
  });
  cublasDestroy(handle);
}
#endif

#ifdef SMOKE_CUDNN
void check(cudnnStatus_t code) {
  if (code != CUDNN_STATUS_SUCCESS) throw Failure{"error", cudnnGetErrorString(code), code};
}

const int out_side = side - 2;

void test_cudnn(int) {
  Buffer in, out;
  cudnnHandle_t handle = 0;
  cudnnTensorDescriptor_t image = 0, result = 0;
  cudnnFilterDescriptor_t filter = 0;
  cudnnConvolutionDescriptor_t convolution = 0;
  check(cudnnCreate(&handle));
  check(cudnnCreateTensorDescriptor(&image));
  check(cudnnCreateTensorDescriptor(&result));
  check(cudnnCreateFilterDescriptor(&filter));
  check(cudnnCreateConvolutionDescriptor(&convolution));
  check(cudnnSetTensor4dDescriptor(image, CUDNN_TENSOR_NCHW, CUDNN_DATA_FLOAT, 1, 1, side, side));
  check(cudnnSetTensor4dDescriptor(result, CUDNN_TENSOR_NCHW, CUDNN_DATA_FLOAT, 1, 1, out_side,
                                   out_side));
  check(cudnnSetFilter4dDescriptor(filter, CUDNN_DATA_FLOAT, CUDNN_TENSOR_NCHW, 1, 1, 3, 3));
  check(cudnnSetConvolution2dDescriptor(convolution, 0, 0, 1, 1, 1, 1, CUDNN_CROSS_CORRELATION,
                                        CUDNN_DATA_FLOAT));
  const cudnnConvolutionFwdAlgo_t algorithm = CUDNN_CONVOLUTION_FWD_ALGO_IMPLICIT_GEMM;
  size_t bytes = 0;
  void* workspace;
  check(cudnnGetConvolutionForwardWorkspaceSize(handle, image, filter, convolution, result,
                                                algorithm, &bytes));
  check(cudaMalloc(&workspace, bytes + 1));
  const float one = 1, zero = 0;
  check(cudnnConvolutionForward(handle, &one, image, in.data, filter, in.data, convolution,
                                algorithm, workspace, bytes, &zero, result, out.data));
  out.expect(out_side * out_side, [](int i) {
    float sum = 0;
    for (int k = 0; k < 9; ++k)
      sum += cell((i / out_side + k / 3) * side + i % out_side + k % 3) * cell(k);
    return sum;
  });
  cudaFree(workspace);
  cudnnDestroy(handle);
}
#endif

void test_start(int gpu) {
  check(cudaSetDevice(gpu));
  check(cudaFree(0));
  cudaDeviceProp properties;
  check(cudaGetDeviceProperties(&properties, gpu));
  printf("property\t%d\tname\t%s\n", gpu, properties.name);
  printf("property\t%d\tcapability\t%d.%d\n", gpu, properties.major, properties.minor);
  printf("property\t%d\tmemory\t%d MiB\n", gpu, static_cast<int>(properties.totalGlobalMem >> 20));
  printf("property\t%d\tmultiprocessors\t%d\n", gpu, properties.multiProcessorCount);
}

bool run(int gpu, const char* name, void (*test)(int)) {
  try {
    test(gpu);
    printf("check\t%d\t%s\tpass\n", gpu, name);
    return true;
  } catch (const Failure& failure) {
    printf("check\t%d\t%s\t%s\t%s (error %d)\n", gpu, name, failure.kind, failure.what,
           failure.code);
    return false;
  }
}

void test_gpu(int gpu, bool full) {
  if (!run(gpu, "start", test_start) || !run(gpu, "kernel", test_kernel)) return;
  if (full) run(gpu, "copies", test_copies);
#ifdef SMOKE_CUBLAS
  if (full) run(gpu, "cuBLAS product", test_cublas);
#endif
#ifdef SMOKE_CUDNN
  run(gpu, "cuDNN convolution", test_cudnn);
#endif
}

void print_versions() {
  int runtime = 0;
  if (cudaRuntimeGetVersion(&runtime) == cudaSuccess) {
    printf("version\tCUDA runtime\t%d.%d\t%d.%d\n", CUDART_VERSION / 1000,
           CUDART_VERSION % 1000 / 10, runtime / 1000, runtime % 1000 / 10);
  }
#if defined(SMOKE_CUBLAS) && defined(CUBLAS_VER_MAJOR)
  int major = 0, minor = 0;
  cublasGetProperty(MAJOR_VERSION, &major);
  cublasGetProperty(MINOR_VERSION, &minor);
  printf("version\tcuBLAS\t%d.%d\t%d.%d\n", CUBLAS_VER_MAJOR, CUBLAS_VER_MINOR, major, minor);
#endif
#ifdef SMOKE_CUDNN
  const int number = static_cast<int>(cudnnGetVersion());
  const int unit = number >= 90000 ? 10000 : 1000;
  printf("version\tcuDNN\t%d.%d.%d\t%d.%d.%d\n", CUDNN_MAJOR, CUDNN_MINOR, CUDNN_PATCHLEVEL,
         number / unit, number % unit / 100, number % 100);
#endif
}

#ifdef _WIN32
void load(const char* name) {
  static wchar_t wide[32768];
  static char path[3 * 32768];
  const HMODULE module = LoadLibraryA(name);
  // The helper reads UTF-8, whatever this machine's code page is.
  if (module && GetModuleFileNameW(module, wide, 32768) &&
      WideCharToMultiByte(CP_UTF8, 0, wide, -1, path, sizeof path, 0, 0)) {
    printf("library\t%s\n", path);
  } else {
    printf("unloadable\t%s\tWindows error %lu\n", name, GetLastError());
  }
}
void print_libraries() {}
#else
void load(const char* name) {
  if (!dlopen(name, RTLD_LAZY)) printf("unloadable\t%s\t%s\n", name, dlerror());
}
void print_libraries() {
  dl_iterate_phdr(
      [](dl_phdr_info* info, size_t, void*) {
        if (info->dlpi_name[0] != 0) printf("library\t%s\n", info->dlpi_name);
        return 0;
      },
      0);
}
#endif

}  // namespace

int main(int count, char** words) {
  if (count < 2) return 2;
  setvbuf(stdout, 0, _IONBF, 0);
  for (int i = 2; i < count; ++i) load(words[i]);
  if (strcmp(words[1], "load") != 0) {
    const bool full = strcmp(words[1], "full") == 0;
    int gpus = 0;
    cudaGetDeviceCount(&gpus);  // if this fails, starting the first GPU reports why
    for (int gpu = 0; gpu == 0 || (full && gpu < gpus); ++gpu) test_gpu(gpu, full);
  }
  print_versions();
  print_libraries();
  printf("end\n");
  return 0;
}
