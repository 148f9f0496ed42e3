core_sources += files(
  'examples.c',
  'formula.c',
  'guard_formula.c',
  'instance.c',
  'prove.c',
  'search.c',
  'solve.c',
  'trial.c',
)
