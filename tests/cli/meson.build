sources = files(
  'commands.c',
  'manual.c',
  'old_traces.c',
  'outputs.c',
  'usage.c',
)
