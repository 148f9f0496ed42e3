core_sources += files(
  'bisect.c',
  'compare.c',
  'counterexample.c',
  'final.c',
  'judge.c',
  'locate.c',
  'reference.c',
  'region.c',
  'sampler.c',
  'solver.c',
)
