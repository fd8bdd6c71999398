#!/bin/sh
# Stands for the compiler of this name on PATH. In a pinned environment, the guard runs it.
name=${0##*/}
if [ -x "${_CUDA_PROVISION_GUARD:-}" ]; then exec "$_CUDA_PROVISION_GUARD" run "$name" "$@@"; fi
set -f
IFS=:
for folder in $PATH; do
  case $folder in */.state/shims) continue ;; esac
  if [ -x "$folder/$name" ]; then exec "$folder/$name" "$@@"; fi
done
echo "$name: not found on PATH" >&2
exit 127
