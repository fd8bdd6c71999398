_cuda_provision() {
  local offered='@COMMANDS@'
  if ((COMP_CWORD > 1)); then
    case "${COMP_WORDS[1]}" in
    @CASES@
    esac
    [[ ${COMP_WORDS[COMP_CWORD]} == -* ]] || return 0
  fi
  mapfile -t COMPREPLY < <(compgen -W "$offered" -- "${COMP_WORDS[COMP_CWORD]}")
}
complete -o default -F _cuda_provision cuda-provision
