#include <thrust/version.h>

#include "report.hpp"

int main() {
  printf("thrust %d\n", THRUST_VERSION);
  report();
}
