# Makes clangd read the CUDA that cuda-provision has pinned. Each configure points .cuda/clangd at
# that toolkit, here and in the build folders, so this file stays as it is when the pin changes.
CompileFlags:
  Add:
    - -isystem.cuda/clangd/toolkit/include
    - -isystem.cuda/clangd/fillers
    - -isystem.cuda/clangd/absent
  Remove: [-I/usr/local/cuda*]
---
If:
  PathMatch: [.*\.cu, .*\.cuh]
CompileFlags:
  Compiler: clang++
  Add:
    - -xcuda
    - --cuda-path=.cuda/clangd/toolkit
    - --include=nvcc_macros.h
    - --cuda-gpu-arch=sm_80
    - --no-cuda-version-check
    - -Wno-unknown-cuda-version
    - -Wno-unknown-warning-option
  # What only nvcc understands. Clang takes an unknown flag for an error.
  Remove: [-x, -ccbin*, --compiler-*, -forward-unknown*, --forward-unknown*, --generate-*, -gencode*,
           -arch*, --gpu-*, -code*, -rdc*, --relocatable*, -dc, -dlto, -G, -lineinfo, -src-in-ptx,
           -X*, --expt-*, -expt-*, --extended-lambda, -extended-lambda, --use_fast_math,
           -use_fast_math, --diag-*, -diag-*, --threads*, --options-file*, --ptxas-*, -maxrregcount*,
           --maxrregcount*, --default-stream*, -default-stream*, -compress-mode*, --compress-mode*,
           --fmad*, -fmad*, --ftz*, -ftz*, --prec-*, -prec-*, --Werror*, --Wno-*, --Wext-*,
           --allow-unsupported*, -allow-unsupported*, --cudart*, -cudart*, --keep*, --split-compile*]
Diagnostics:
  Suppress: [drv_unknown_argument, drv_unknown_argument_with_suggestion, drv_unsupported_opt]
