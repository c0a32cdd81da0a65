# Completion of tacctl for bash. Where tacctl offers nothing, files are completed.
_tacctl() {
  local words=() word
  # Bash splits --flag=value into three words.
  for word in "${COMP_WORDS[@]:1:COMP_CWORD-1}"; do
    [[ $word == = ]] || words+=("$word")
  done
  mapfile -t COMPREPLY < <("$1" complete -- "${words[@]}" "$2" 2>/dev/null)
}
complete -o default -F _tacctl tacctl
