#include <thrust/version.h>

#include <string>

#include "report.hpp"

float twice_on_gpu(float value);
std::string checksum(const std::string& text);

int main() {
  printf("crc %s, twice 21 is %g\n", checksum("abc").c_str(), twice_on_gpu(21));
  report();
}
