#!/bin/sh
# GCC looks for its compiler proper and its linker in COMPILER_PATH first, and finds this script. So
# the guard runs them, by whatever name or path GCC was called.
real=$(COMPILER_PATH=/nonexistent "$COLLECT_GCC" "-print-prog-name=${0##*/}")
if [ -x "${_CUDA_PROVISION_GUARD:-}" ]; then exec "$_CUDA_PROVISION_GUARD" run "$real" "$@@"; fi
exec "$real" "$@@"
