sources = files(
  'examples.c',
  'fired_rule.c',
  'formula.c',
  'guard_formula.c',
  'lemmas.c',
  'prove.c',
  'rounding.c',
  'rule_solver.c',
  'satisfy.c',
  'search.c',
  'solve.c',
)
