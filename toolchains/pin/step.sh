# shellcheck shell=sh
# Sourced before each custom command. A launcher would wrap only the first word of the command, and
# would break `cd` and `NAME=value`. This sets up the whole shell, and checks the output at its exit.
_cuda_provision_step() {
  _cuda_provision_guard=$1
  shift
  # Ninja runs all the lines of one command in one shell, and the first line has already set up the
  # check.
  if [ -n "${_cuda_provision_code:-}" ]; then set --; fi
  _cuda_provision_code=$("$_cuda_provision_guard" commands "$@") && eval "$_cuda_provision_code"
}
