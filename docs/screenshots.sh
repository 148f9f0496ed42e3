#!/usr/bin/env bash
# Makes the pictures in docs/images from the real window. Run `./dev build` first.
# Needs Xvfb, xdotool and ImageMagick.
set -euo pipefail

root=$(cd "$(dirname "$0")/.." && pwd)
readonly root width=1360 height=820
scratch=$(mktemp -d)
server='' window=''
trap 'kill $window $server 2>/dev/null; rm -rf "$scratch"' EXIT
cd "$scratch"

mkfifo display
Xvfb -displayfd 3 -screen 0 "${width}x${height}x24" -nolisten tcp 3>display 2>/dev/null &
server=$!
DISPLAY=:$(head -n 1 display)
export DISPLAY XDG_CONFIG_HOME=$scratch GDK_BACKEND=x11 GTK_A11Y=none GSK_RENDERER=cairo \
  GDK_DEBUG=gl-disable

# open STYLE ARGUMENTS...
open() {
  mkdir -p uopviz
  printf '[window]\nwidth=%d\nheight=%d\nstyle=%s\nsplit=true\n' "$width" "$height" "$1" >uopviz/window.ini
  "$root/build/app/uopviz" "${@:2}" &
  window=$!
  timeout 60 xdotool search --sync --onlyvisible --name 'step [0-9]+/' windowfocus sleep 1
}

# Waits until the screen has stopped changing, keeps it, and closes the window.
keep() {
  local before=none now=''
  xdotool mousemove 400 20
  while [[ $now != "$before" ]]; do
    sleep 3
    import -window root shot.png
    before=$now now=$(identify -format '%#' shot.png)
  done
  mkdir -p "$root/docs/images"
  convert shot.png -shave 5x5 +repage -strip +dither -colors 255 "$root/docs/images/$1.png"
  kill "$window"
  wait "$window" || true
}

open light example:conv
xdotool key ctrl+r sleep 5 key ctrl+j ctrl+f sleep 1 type 'pass:expander op:LOAD'
xdotool key Return sleep 1 key Escape
keep window

cat >halve.uop <<'END'
x = Variable("x", -20, 20).bind(5)
out = (x * 4 + 6) // 4
END
cat >halve.rules <<'END'
# Divide each term by itself.
split_division: ((x:index) * C1 + C2) // C1 => x + cdiv(C2 + C1 - 1, C1)
END
open light halve.uop --rules halve.rules
xdotool key ctrl+b sleep 3
keep bisect

open dark halve.uop --rules halve.rules --step 1
xdotool key ctrl+6 sleep 1 mousemove 800 500 click 1 key ctrl+End BackSpace
xdotool key --repeat 21 BackSpace
xdotool type 'C2 // C1'
xdotool key Escape sleep 3
keep what-if
