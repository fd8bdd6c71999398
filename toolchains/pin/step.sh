# shellcheck shell=sh
# Read before each custom command. A launcher would reach only its first word, and would break
# `cd` and `NAME=value`; this pins the whole shell, and judges the output when the shell ends.
_cuda_provision_step() {
  _cuda_provision_guard=$1
  shift
  # Ninja runs all the lines of one command in one shell, and the first has seen to the output.
  if [ -n "${_cuda_provision_code:-}" ]; then set --; fi
  _cuda_provision_code=$("$_cuda_provision_guard" commands "$@") && eval "$_cuda_provision_code"
}
