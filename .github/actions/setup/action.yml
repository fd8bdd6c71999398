# This action is untried.
name: Set up cuda-provision
description: Puts the released helper on PATH, and caches the store by the hash of the lock.
inputs:
  archive:
    description: A released .tar.gz or .zip. By default it is taken from this action's release.
    default: ""
  lock-file:
    description: The project's lock.
    default: cuda-provision.lock
  cache-key:
    description: Tells apart the jobs that use different entries of one lock.
    default: ""
runs:
  using: composite
  steps:
    - shell: bash
      env:
        ARCHIVE: ${{ inputs.archive }}
        GH_TOKEN: ${{ github.token }}
        GH_REPO: ${{ github.action_repository }}
      run: |
        version=$(tr -d '\r' <"$GITHUB_ACTION_PATH/../../../VERSION")
        name=cuda-provision-$version-linux-$(uname -m) ending=tar.gz
        if [[ $RUNNER_OS == Windows ]]; then name=cuda-provision-$version-windows-x86_64 ending=zip; fi
        if [[ -n $ARCHIVE ]]; then
          cp "$ARCHIVE" "$RUNNER_TEMP/$name.$ending"
        else
          gh release download "v$version" --pattern "$name.$ending" --dir "$RUNNER_TEMP"
        fi
        cmake -E chdir "$RUNNER_TEMP" cmake -E tar xf "$name.$ending"
        echo "$RUNNER_TEMP/$name/bin" >>"$GITHUB_PATH"
        echo "CUDA_PROVISION_CACHE=$RUNNER_TEMP/cuda-provision-store" >>"$GITHUB_ENV"
    - uses: actions/cache@v4
      with:
        path: ${{ runner.temp }}/cuda-provision-store
        key: cuda-provision-${{ runner.os }}-${{ runner.arch }}-${{ inputs.cache-key }}-${{ hashFiles(inputs.lock-file) }}
