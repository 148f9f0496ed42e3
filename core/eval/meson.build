core_sources += files(
  'cell.c',
  'cell_map.c',
  'check.c',
  'compute.c',
  'eval.c',
  'evaluator.c',
  'inspection.c',
  'plan.c',
  'tensor.c',
  'thread.c',
  'wmma.c',
  'world.c',
)
