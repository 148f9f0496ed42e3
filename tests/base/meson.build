sources = files(
  'file.c',
  'id_map.c',
  'worker.c',
)
