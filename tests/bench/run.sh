#!/usr/bin/env bash
# run.sh BUILD [opening|bisect|rewriter|kernels|files|editing|loads|scaling|window]...: the benchmarks, or the named parts of them.
set -euo pipefail
build=$1
shift

# Where these are set, they hold OpenBLAS to an older and slower kernel.
unset OPENBLAS_CORETYPE OPENBLAS_L2_SIZE

grep -m1 'model name' /proc/cpuinfo || true
"$build/tests/bench/bench-compiler" "$@"
if (($# == 0)) || [[ " $* " == *" window "* ]]; then
  "$(find "$build/tests" -name bench-window -type f)"
fi
