sources = files(
  'arithmetic.c',
  'control.c',
  'support.c',
  'thread_pool.c',
  'trust.c',
  'work_groups.c',
)
needs = [backends]
