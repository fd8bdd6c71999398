# Copy to .github/workflows/. Its commands are tested; the workflow itself is untried.
on: [push, pull_request]
jobs:
  build:
    runs-on: ubuntu-24.04
    strategy:
      matrix:
        preset: [cuda-11.8, cuda-12.9, cuda-13.0]
    env:
      CUDA_PROVISION_LOCKED: 1
    steps:
      - uses: actions/checkout@v4
      - uses: actions/cache@v4
        with:
          path: ~/.cache/cuda-provision
          key: ${{ runner.os }}-${{ matrix.preset }}-${{ hashFiles('cuda-provision.lock') }}
      - run: cmake --preset ${{ matrix.preset }}
      - run: cmake --build build/${{ matrix.preset }}
      - run: ctest --test-dir build/${{ matrix.preset }}
