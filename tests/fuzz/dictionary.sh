#!/usr/bin/env bash
# Prints a libFuzzer dictionary for a reader, from the words in the sources that define its input.
set -euo pipefail
cd "$(dirname "${BASH_SOURCE[0]}")/../.."

# The short strings of C files.
strings_in() {
  grep -ohE '"[[:alnum:]_=<>|.:-]{2,24}"' "$@" | tr -d '"'
}

op_names() {
  grep -ohE '\b[A-Z][A-Z0-9_]+\b' core/ir/ops.def
}

words() {
  printf '%s\n' 0 -1 255 16384 65536 2147483647 -2147483648 4294967296 9223372036854775807 \
    -9223372036854775808 18446744073709551615 1e308 -0.0 nan inf None True
  case $1 in
  kernel)
    grep -ohE '^def [[:alpha:]][[:alnum:]_]*\(|^[[:alpha:]][[:alnum:]_.]* =|[a-z_]+=' core/compiler/frontend/library/*.uop |
      sed -E 's/^def (.*)/\1\n.\1/; s/ =$//'
    strings_in core/syntax/{parser,expression,statement}.c core/compiler/frontend/exceptions.c
    printf '%s\n' ':\x0a  ' '\x0a  ' '\x0a    ' ' for i in ' ' if ' ' else ' 'lambda x: ' "f'{" '!r:' '**' '>>> ' 'In [1]: ' \
      '%env ' "python -c '" '```'
    strings_in core/ir/dtype.c core/compiler/lower/opt/option.c core/program/target.c
    ;;
  rules)
    grep -hvE '^ *(#|@example|@given|[a-z_0-9]+:$)' data/rules/*/*.rules |
      grep -oE '[@.:[]?[[:alnum:]_]+[](]|[@.:][[:alnum:]_]+'
    op_names
    ;;
  ir | trace)
    strings_in core/ir/*.c core/compiler/pipeline/program_text.c core/{lower,frontend}/passes.c
    op_names
    ;;
  pickle) strings_in -r core/tinygrad && op_names ;;
  npy) strings_in core/program/npy.c ;;
  json) strings_in core/trace/format/json_reader.c && op_names ;;
  profile) strings_in core/tinygrad/import/profile.c ;;
  esac
}

words "$1" | LC_ALL=C sort -u | sed 's/.*/"&"/'
