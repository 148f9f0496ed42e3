sources = files(
  'commands.c',
  'manual.c',
)
