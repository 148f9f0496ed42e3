#!/usr/bin/env bash
# Fails if a file includes one from a later layer than its own, or lies in no layer. A file's layer
# is the nearest of its folders that .layers lists. Also fails if any code knows a producer
# other than through its dialect.
set -euo pipefail
cd "$(dirname "${BASH_SOURCE[0]}")/.."

grep -rn --include='*.[ch]' '^#include ".*/' app backends core viz | awk -F '[:"]' '
  function layer(path) {
    while (sub(/\/[^\/]*$/, "", path))
      if (path in rank) return path
  }
  function refuse(reason) { print $1 ":" $2 ": " reason; failed = 1 }

  NR == FNR { rank[$0] = FNR; next }
  layer($1) == "" { refuse("this folder is not in .layers"); next }
  rank[layer($4)] > rank[layer($1)] { refuse(layer($1) " may not include " $4) }
  END { exit failed }
' .layers -

# Comments may say whose behaviour something follows.
if grep -rni --include='*.[ch]' tinygrad app backends core viz |
  grep -v -e '^core/tinygrad/' -e '^core/debug/dialects.c:' |
  sed -E 's,/\*.*,,; s,^([^:]*:[0-9]+:) +\* .*,\1,' | grep -i tinygrad; then
  echo "only core/debug/dialects.c may name that producer: ask the trace's dialect" >&2
  exit 1
fi
