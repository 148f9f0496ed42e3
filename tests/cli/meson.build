sources = files(
  'commands.c',
  'manual.c',
  'old_traces.c',
  'outputs.c',
  'recording.c',
  'records.c',
  'runs.c',
  'usage.c',
)
needs = [layers['app/document']]
