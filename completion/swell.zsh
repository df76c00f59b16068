#compdef swell
# The program lists its commands, options and choices. Where it has none, files are offered.

local -a offers
offers=(${(f)"$(${~words[1]} complete "${(@)words[2,CURRENT]}" 2>/dev/null)"})
if (( $#offers )); then compadd -a offers; else _files; fi
