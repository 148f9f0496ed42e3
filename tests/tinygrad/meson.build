sources = files(
  'formulas.c',
  'judging.c',
  'loops.c',
  'map.c',
  'names.c',
  'patterns.c',
  'pickler.c',
  'reading.c',
  'recorded.c',
  'shapes.c',
  'traces.c',
  'whole.c',
)
