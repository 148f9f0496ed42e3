# shellcheck shell=bash
# Bash completion for uopviz. The words come from the program itself, so they cannot go stale.

_uopviz_names() {
  "$1" --list "$2" 2>/dev/null | awk '/^[a-z]/ { print $1 }'
}

_uopviz() {
  local program=$1 current=$2 previous=$3 words
  case $previous in
  --emit) words='source uops linear llvm asm c opencl ptx glsl nir' ;;
  --format) words='uoptrace json txt html chrome dot svg png pdf' ;;
  --list) words='kernels rules passes targets backends examples' ;;
  --opt) words='auto none search' ;;
  --backend) words="$(_uopviz_names "$program" backends) all" ;;
  --target) words=$(_uopviz_names "$program" targets) ;;
  --stop-after) words=$(_uopviz_names "$program" passes) ;;
  --disable | --why-not) words=$(_uopviz_names "$program" rules) ;;
  *)
    [[ $current == -* ]] || return
    words=$("$program" --help | grep -oE -- '^ +(-[a-z], )?--[a-z-]+' | grep -oE -- '--.*')
    ;;
  esac
  mapfile -t COMPREPLY < <(compgen -W "$words" -- "$current")
}

complete -o default -F _uopviz uopviz
