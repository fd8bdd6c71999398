#compdef cuda-provision
local offered='@COMMANDS@'
if ((CURRENT > 2)); then
  case $words[2] in
    @CASES@
  esac
  [[ $PREFIX == -* ]] || { _files; return }
fi
compadd -- ${=offered}
