sources = files(
  'examples.c',
  'formula.c',
  'guard_formula.c',
  'lemmas.c',
  'prove.c',
  'rounding.c',
  'rule_solver.c',
  'search.c',
  'solve.c',
  'trial.c',
  'witness.c',
)
