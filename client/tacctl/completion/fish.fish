# Completion of tacctl for fish, which adds files by itself.
function __tacctl_complete
    set -l words (commandline -opc)
    set -l word (commandline -ct)
    $words[1] complete -- $words[2..] "$word" 2>/dev/null
end
complete -c tacctl -a '(__tacctl_complete)'
