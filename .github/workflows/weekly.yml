# Holds the catalog and our assumptions against NVIDIA's server. This workflow is untried.
name: weekly
on:
  schedule:
    - cron: "17 4 * * 1"
  workflow_dispatch:
permissions:
  contents: read
defaults:
  run:
    shell: bash
jobs:
  catalog:
    runs-on: ubuntu-24.04
    steps:
      - uses: actions/checkout@v4
      - run: scripts/update-catalog https://developer.download.nvidia.com
      - name: Fail if there is news, with the patch to apply
        run: git diff --exit-code | tee catalog.patch
      - if: failure()
        uses: actions/upload-artifact@v4
        with:
          name: catalog-patch
          path: catalog.patch
  live:
    runs-on: ubuntu-24.04
    timeout-minutes: 240
    steps:
      - uses: actions/checkout@v4
      - run: scripts/test -R unit
      - name: Make room for the old installers
        run: sudo rm -rf /usr/local/lib/android /usr/share/dotnet
      - run: scripts/test-live | tee -a "$GITHUB_STEP_SUMMARY"
