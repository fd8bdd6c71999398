# Makes clangd read the CUDA that cuda-provision has pinned. Each configure points .cuda/clangd at
# that toolkit, here and in the build folders, so this file stays as it is when the pin changes.
CompileFlags:
  Add:
    - -isystem.cuda/clangd/toolkit/include
    - -isystem.cuda/clangd/fillers
    - -isystem.cuda/clangd/absent
    - --cuda-path=.cuda/clangd/toolkit
    - --cuda-gpu-arch=sm_80
    - --no-cuda-version-check
    - -Wno-unknown-cuda-version
    - -Wno-unknown-warning-option
    - -Qunused-arguments
  # Another toolkit, and what only nvcc understands. A header may borrow the command of a .cu file.
  Remove: [-I/usr/local/cuda*, --cuda-path*, --cuda-gpu-arch*, --offload-arch*, -ccbin*, --compiler-*,
           -forward-unknown*, --forward-unknown*, --generate-*, -gencode*, -arch*, --gpu-*, -code*,
           -rdc*, --relocatable*, -dc, -dlto, -ewp, -G*, --device-*, -lineinfo, -src-in-ptx, --source-in*,
           -Xcompiler*, -Xptxas*, -Xcudafe*, -Xfatbin*, -Xnvlink*, --ptxas-*, --linker-*, --nvlink-*,
           -expt-*, --expt-*, -extended-*, --extended-*, -use_fast*, --use_fast*, -diag-*, --diag*,
           --display*, --threads*, -t0, -t1, -t2, -t4, -t8, -t16, --options-file*, -maxrreg*, --maxrreg*,
           -default-stream*, --default-stream*, -compress-*, --compress*, -fmad*, --fmad*, -ftz*, --ftz*,
           -prec-*, --prec-*, --W*, -allow-unsupported*, --allow-unsupported*, -cudart*, --cudart*,
           -keep*, --keep*, -split-compile*, --split-compile*, -restrict, --restrict, -res-usage,
           --resource-usage, -static-global*, --static-global*, --extra-*, --disable-warnings]
---
If:
  PathMatch: [.*\.cu, .*\.cuh]
CompileFlags:
  Compiler: clang++
  Add: [-xcuda, --include=nvcc_macros.h]
  Remove: [-Werror]
