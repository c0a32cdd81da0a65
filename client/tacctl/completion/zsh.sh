#compdef tacctl
# Completion of tacctl for zsh. Where tacctl offers nothing, files are completed.
_tacctl() {
  local -a found
  found=(${(f)"$($words[1] complete -- "${(@)words[2,CURRENT]}" 2>/dev/null)"})
  if (($#found)); then compadd -- $found; else _files; fi
}
# The file is either loaded from fpath, as the function's body, or sourced.
if [[ $funcstack[1] == _tacctl ]]; then _tacctl; else compdef _tacctl tacctl; fi
