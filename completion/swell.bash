# shellcheck shell=bash
# The program lists its commands, options and choices. Where it has none, files are offered.

_swell() {
  mapfile -t COMPREPLY < <("${1/#\~\//$HOME/}" complete "${COMP_WORDS[@]:1:COMP_CWORD}" 2>/dev/null)
}
complete -o default -F _swell swell
