sources = files(
  'arith.c',
  'bounds.c',
  'text.c',
)
