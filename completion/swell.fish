# The program lists its commands, options and choices. Files are offered too.

function __swell_offers
    set -l words (commandline --current-process --cut-at-cursor --tokenize)
    set -l unfinished (commandline --current-token --cut-at-cursor)
    $words[1] complete $words[2..] "$unfinished" 2>/dev/null
end
complete --command swell --arguments '(__swell_offers)'
