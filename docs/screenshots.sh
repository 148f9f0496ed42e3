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
export DISPLAY XDG_CONFIG_HOME=$scratch XDG_CACHE_HOME=$scratch GDK_BACKEND=x11 GTK_A11Y=none \
  GSK_RENDERER=cairo GDK_DEBUG=gl-disable

# open STYLE ARGUMENTS...
open() {
  mkdir -p uopviz
  printf "[window]\nwidth=%d\nheight=%d\nstyle='%s'\n" "$width" "$height" "$1" >uopviz/window.ini
  "$root/build/app/uopviz" "${@:2}" &
  window=$!
  timeout 60 xdotool search --sync --onlyvisible --name 'step [0-9]+/' windowfocus mousemove 480 20 sleep 2
}

# Waits until the screen has stopped changing, keeps it, and closes the window.
keep() {
  local before=none now=''
  xdotool mousemove 480 20
  while [[ $now != "$before" ]]; do
    sleep 2
    import -window root shot.png
    before=$now now=$(identify -format '%#' shot.png)
  done
  mkdir -p "$root/docs/images"
  convert shot.png -shave 5x5 +repage -strip +dither -colors 255 "$root/docs/images/$1.png"
  kill "$window"
  wait "$window" || true
}

open light example:conv
xdotool key ctrl+r sleep 5 key ctrl+j ctrl+backslash ctrl+l ctrl+shift+f sleep 1 type 'pass:symbolic'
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
xdotool key ctrl+backslash ctrl+6 sleep 1 mousemove 800 500 click 1 key ctrl+End BackSpace
xdotool key --repeat 21 BackSpace
xdotool type 'C2 // C1'
xdotool key Escape sleep 3
keep what-if

open light example:attention
xdotool key ctrl+r sleep 5 key ctrl+k sleep 2 mousemove 972 265 click 1
keep map

open light example:transformer
xdotool key ctrl+r sleep 9 key ctrl+p sleep 2
xdotool mousemove 380 62 mousedown 1 sleep 0.5 mousemove 600 62 mousemove 860 62 sleep 0.5 mouseup 1
keep profile

open light example:attention
xdotool key ctrl+r sleep 5 mousemove 300 618 click 1
keep speed

cat >product.uop <<'END'
a = Tensor.empty(64, 64)
b = Tensor.empty(64, 128)
out = a @ b
END
open light product.uop
xdotool key ctrl+r sleep 5 mousemove 650 534 click 1 type upcast:1:128,upcast:0:8
xdotool key Return sleep 8 key Escape ctrl+j F9 sleep 1 mousemove 1065 800 click 1 sleep 4
keep versions
