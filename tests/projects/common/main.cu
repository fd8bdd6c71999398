#include "report.hpp"

float twice_on_gpu(float value);

int main() {
  printf("twice 21 is %g\n", twice_on_gpu(21));
  report();
}
