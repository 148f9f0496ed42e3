sources = files(
  'buffer.c',
  'buffers.c',
  'indices.c',
  'kernels.c',
  'passes.c',
  'splitting.c',
  'views.c',
)
