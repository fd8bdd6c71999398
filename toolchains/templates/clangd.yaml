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
  Remove: [--*, -x, -X*, -ccbin*, -forward-unknown*, -gencode*, -arch*, -code*, -rdc*, -dc, -dlto, -G,
           -lineinfo, -src-in-ptx, -expt-*, -extended-lambda, -use_fast_math, -diag-*, -maxrregcount*,
           -default-stream*, -compress-mode*, -fmad*, -ftz*, -prec-*, -allow-unsupported*, -cudart*,
           -keep*, -Werror, -split-compile*, -restrict, -res-usage, -static-global-template-stub*]
