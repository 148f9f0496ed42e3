sources = files(
  'cache.c',
  'file.c',
  'id_map.c',
  'worker.c',
)
