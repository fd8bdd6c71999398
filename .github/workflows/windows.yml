# Builds the examples with real MSVC and both generators. This workflow is untried.
name: windows
on:
  pull_request:
  workflow_dispatch:
permissions:
  contents: read
jobs:
  helper:
    uses: ./.github/workflows/release.yml
    with:
      targets: windows
  examples:
    needs: helper
    runs-on: windows-2022
    strategy:
      fail-fast: false
      matrix:
        cuda: ["11.8", "12.9", "13.0"]
        generator: [Ninja, Visual Studio 17 2022]
    defaults:
      run:
        shell: bash
    steps:
      - uses: actions/checkout@v4
      - uses: actions/download-artifact@v4
        with:
          name: helpers
          path: build/files
      - run: mv build/files/*.zip build/helper.zip
      - uses: ./.github/actions/setup
        with:
          archive: build/helper.zip
          cache-key: ${{ matrix.cuda }}
      - run: cmake -DVERSIONS=${{ matrix.cuda }} "-DGENERATORS=${{ matrix.generator }}" -P tests/windows/try.cmake
