// The stand-in driver. STANDIN_INIT is what cuInit returns, or crash or hang; STANDIN_HIGHEST is
// its CUDA, as 12020; STANDIN_GPUS are capabilities, as 61,86; STANDIN_NAME is how their names
// start. Built with COMPAT_HIGHEST it is that of compat, whose cuInit returns STANDIN_COMPAT_INIT.
#include <unistd.h>

#include <cstdio>
#include <cstdlib>
#include <cstring>

namespace {

const char* setting(const char* name) {
  const char* value = std::getenv(name);
  return value == nullptr ? "" : value;
}

int number(const char* text) { return static_cast<int>(std::strtol(text, nullptr, 10)); }

int capability_of(int device) {
  const char* gpus = setting("STANDIN_GPUS");
  const char* second = std::strchr(gpus, ',');
  return device == 0 ? number(gpus) : second == nullptr ? 0 : number(second + 1);
}

}  // namespace

extern "C" {

int cuInit(unsigned /*flags*/) {
  if (std::strcmp(setting("STANDIN_INIT"), "crash") == 0) std::abort();
  if (std::strcmp(setting("STANDIN_INIT"), "hang") == 0) ::pause();
#ifdef COMPAT_HIGHEST
  return number(setting("STANDIN_COMPAT_INIT"));
#else
  return number(setting("STANDIN_INIT"));
#endif
}

int cuDriverGetVersion(int* version) {
#ifdef COMPAT_HIGHEST
  *version = COMPAT_HIGHEST;
#else
  *version = number(setting("STANDIN_HIGHEST"));
#endif
  return 0;
}

int cuDeviceGetCount(int* count) {
  *count = capability_of(0) == 0 ? 0 : capability_of(1) == 0 ? 1 : 2;
  return 0;
}

int cuDeviceGetName(char* name, int size, int device) {
  std::snprintf(name, static_cast<size_t>(size), "%sStand-in %d", setting("STANDIN_NAME"),
                capability_of(device));
  return 0;
}

int cuDeviceGetAttribute(int* value, int attribute, int device) {
  *value = attribute == 75 ? capability_of(device) / 10 : capability_of(device) % 10;
  return 0;
}
}
