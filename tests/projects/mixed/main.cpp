#include <thrust/version.h>

#include <filesystem>
#include <string>

#include "report.hpp"

float twice_on_gpu(float value);
std::string checksum(const std::string& text);
bool sizes_agree(const std::filesystem::path& file);

int main() {
  printf("crc %s, twice 21 is %g\n", checksum("abc").c_str(), twice_on_gpu(21));
  report();
  return sizes_agree("/proc/self/exe") ? 0 : 1;
}
