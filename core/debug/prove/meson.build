sources = files(
  'examples.c',
  'fired_rule.c',
  'kernels.c',
  'prove.c',
  'restated.c',
  'rounding.c',
  'rule_solver.c',
  'satisfy.c',
  'search.c',
  'solve.c',
  'variants.c',
)
