sources = files(
  'commands.c',
  'manual.c',
  'old_traces.c',
  'outputs.c',
  'records.c',
  'usage.c',
)
needs = [layers['app/document']]
