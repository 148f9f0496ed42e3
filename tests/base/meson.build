sources = files(
  'file.c',
  'worker.c',
)
