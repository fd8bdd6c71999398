#!/bin/sh
# Like Kokkos's, it looks for nvcc when it runs, and compiles C++ files with it.
[ "$FROM_LAUNCHER" = 1 ] || exit 1
shift
exec nvcc -x cu "$@"
