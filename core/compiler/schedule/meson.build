sources = files(
  'buffer.c',
  'buffers.c',
  'indices.c',
  'kernels.c',
  'padding.c',
  'reuse.c',
  'rows.c',
  'splitting.c',
  'views.c',
)
helper_files += sources
