sources = files(
  'arena.c',
  'cache.c',
  'error.c',
  'file.c',
  'id_map.c',
  'out_of_memory.c',
  'spelling.c',
  'tasks.c',
  'wide.c',
  'worker.c',
)
sources += data_resource
needs = [gio, cc.find_library('m')]
