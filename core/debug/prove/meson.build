core_sources += files(
  'examples.c',
  'formula.c',
  'guard_formula.c',
  'instance.c',
  'lemmas.c',
  'prove.c',
  'query.c',
  'search.c',
  'solve.c',
  'trial.c',
)
