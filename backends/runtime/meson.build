sources = files(
  'check.c',
  'device.c',
  'estimate.c',
  'host.c',
  'listing.c',
  'measure.c',
  'system.c',
  'thread_pool.c',
  'timeline.c',
)
needs = [dependency('dl')]
