"""The completion scripts. Each asks `skiff __complete`, and treats its answer as text.

That answer's first line is `words` or `files`; each further line is a candidate, a tab and a description.
"""

BASH = r"""# skiff's completion for bash
_skiff() {
  local kind='' line
  COMPREPLY=()
  {
    IFS= read -r kind
    while IFS= read -r line; do COMPREPLY+=("$line"); done
  } < <(SKIFF_BASH_PIECE="$2" command skiff __complete -- "${COMP_LINE:0:COMP_POINT}" 2>/dev/null)
  [[ $kind == files ]] || compopt +o default 2>/dev/null
  return 0
}
complete -o default -F _skiff skiff
"""

ZSH = r"""#compdef skiff
_skiff() {
  local -a lines described
  local line value
  lines=("${(@f)$(command skiff __complete -- "${(@Q)words[2,CURRENT-1]}" "${(Q)PREFIX}" 2>/dev/null)}")
  if [[ $lines[1] == files ]]; then
    compset -P 1 '--*='
    _files
    return
  fi
  for line in "${(@)lines[2,-1]}"; do
    value=${${${line%%$'\t'*}//\\/\\\\}//:/\\:}
    [[ $line == *$'\t'?* ]] && value+=":${line#*$'\t'}"
    described+=("$value")
  done
  _describe skiff described
}
if [[ $funcstack[1] == _skiff ]]; then
  _skiff "$@"
else
  (( $+functions[compdef] )) || { autoload -Uz compinit && compinit -i; }
  compdef _skiff skiff
fi
"""

FISH = r"""# skiff's completion for fish
function __skiff_complete
    set -l before (commandline -opc)
    set -e before[1]
    set -l token (commandline -ct)
    set -l current (string unescape -- "$token")
    set -l lines (command skiff __complete -- $before "$current" 2>/dev/null)
    if test "$lines[1]" = files
        complete -C "__skiff_any_file $token"
    else if set -q lines[2]
        printf '%s\n' $lines[2..-1]
    end
end
complete -c skiff -e
complete -c skiff -f -a '(__skiff_complete)'
"""

SCRIPTS = {"bash": BASH, "zsh": ZSH, "fish": FISH}
