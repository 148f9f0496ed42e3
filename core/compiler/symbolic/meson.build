sources = files(
  'arrange.c',
  'compare.c',
  'division.c',
  'effects.c',
  'fold.c',
  'gate.c',
  'gated.c',
  'linear.c',
  'loops.c',
  'print.c',
  'products.c',
  'sums.c',
  'vectors.c',
)
helper_files = sources
