sources = files(
  'check.c',
  'device.c',
  'estimate.c',
  'heat.c',
  'host.c',
  'listing.c',
  'measure.c',
  'profiler.c',
  'system.c',
  'thread_pool.c',
  'timeline.c',
)
needs = [dependency('dl')]
