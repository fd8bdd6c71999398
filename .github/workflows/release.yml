# Builds the released helpers, as the artifact `helpers`. This workflow is untried.
name: release
on:
  push:
    tags: ["v*"]
  workflow_dispatch:
  workflow_call:
    inputs:
      targets:
        description: The arguments of scripts/release; empty for all.
        type: string
        default: ""
permissions:
  contents: read
jobs:
  build:
    runs-on: ubuntu-24.04
    container: debian:12
    steps:
      - run: apt-get update && apt-get install --yes --no-install-recommends ca-certificates git
      - uses: actions/checkout@v4
      - uses: mamba-org/setup-micromamba@v2
        with:
          init-shell: none
          generate-run-shell: false
      - shell: bash
        env:
          TARGETS: ${{ inputs.targets }}
        run: |
          read -ra targets <<<"$TARGETS"
          scripts/release build/files "${targets[@]}"
      - uses: actions/upload-artifact@v4
        with:
          name: helpers
          path: build/files
