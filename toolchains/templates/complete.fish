complete -c cuda-provision -f -n __fish_use_subcommand -a '@COMMANDS@'
@CASES@
