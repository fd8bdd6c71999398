// The child process that loads the driver. It needs no toolkit, because it declares the few driver
// calls itself.

#include <array>
#include <cstdio>
#include <cstdlib>

#include "gpu/driver.hpp"

namespace provision {
namespace {

constexpr int missing_function = 500;  // CUDA_ERROR_NOT_FOUND

template <typename... Arguments>
int call_driver(const os::Library& library, const char* name, Arguments... arguments) {
  auto* function = reinterpret_cast<int (*)(Arguments...)>(library.symbol(name));
  return function == nullptr ? missing_function : function(arguments...);
}

void print_step(const Json& step) {
  std::puts(step.dump(-1, ' ', false, Json::error_handler_t::replace).c_str());
  std::fflush(stdout);
}

os::Library load_driver_library(const char* windows_name, const std::string& linux_name) {
  const os::Library library(os::windows ? windows_name : linux_name);
  // WSL keeps the driver in a folder that the loader's cache may not list.
  return library.loaded() || os::windows ? library : os::Library("/usr/lib/wsl/lib/" + linux_name);
}

// On Linux the library's real file name ends in the version. On Windows and WSL only NVML reports
// it.
std::string driver_version(const Path& file, bool may_ask_nvml) {
  std::error_code gone;
  std::string in_name =
      text_after(fs::canonical(file, gone).filename().string(), "libcuda.so.", "");
  if (Version::leading(in_name).part(0) > 1) return in_name;
  if (!may_ask_nvml) return {};
  const os::Library nvml = load_driver_library("nvml.dll", "libnvidia-ml.so.1");
  std::array<char, 96> text{};
  if (nvml.loaded() && call_driver(nvml, "nvmlInit_v2") == 0) {
    call_driver(nvml, "nvmlSystemGetDriverVersion", text.data(), unsigned{text.size() - 1});
  }
  return text.data();
}

Json describe_gpu(const os::Library& cuda, int index) {
  constexpr int capability_major = 75;
  constexpr int capability_minor = 76;
  int device = index;
  int major = 0;
  int minor = 0;
  size_t memory = 0;
  std::array<char, 256> name{};
  call_driver(cuda, "cuDeviceGet", &device, index);
  call_driver(cuda, "cuDeviceGetName", name.data(), int{name.size() - 1}, device);
  call_driver(cuda, "cuDeviceGetAttribute", &major, capability_major, device);
  call_driver(cuda, "cuDeviceGetAttribute", &minor, capability_minor, device);
  call_driver(cuda, "cuDeviceTotalMem_v2", &memory, device);
  return {{"name", name.data()}, {"capability", major * 10 + minor}, {"memory", memory}};
}

}  // namespace

int run_probe_child() {
  const os::Library cuda = load_driver_library("nvcuda.dll", "libcuda.so.1");
  if (!cuda.loaded()) return 0;
  print_step({{"library", cuda.file().string()}, {"version", driver_version(cuda.file(), false)}});
  int highest = 0;
  call_driver(cuda, "cuDriverGetVersion", &highest);
  print_step({{"highest_cuda", highest}});

  int count = 0;
  int code = call_driver(cuda, "cuInit", 0U);
  if (code == 0) code = call_driver(cuda, "cuDeviceGetCount", &count);
  Json gpus = Json::array();
  for (int index = 0; index < count; ++index) gpus.push_back(describe_gpu(cuda, index));
  print_step({{"code", code}, {"gpus", gpus}});
  print_step({{"version", driver_version(cuda.file(), code != 34)}});
  // Skip the driver's own clean-up, which is slow and can hang.
  std::_Exit(0);
}

}  // namespace provision
