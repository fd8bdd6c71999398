#!/bin/sh
# Stands for this Clang on PATH. In a pinned environment, the guard runs it.
if [ -x "${_CUDA_PROVISION_GUARD:-}" ]; then exec "$_CUDA_PROVISION_GUARD" run @CLANG@ "$@@"; fi
exec @CLANG@ "$@@"
