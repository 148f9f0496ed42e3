sources = files(
  'commands.c',
  'editing.c',
  'manual.c',
  'old_traces.c',
  'outputs.c',
  'recording.c',
  'records.c',
  'runs.c',
  'usage.c',
)
needs = [
  layers['app/commands'],
  declare_dependency(link_args: ['-Wl,--wrap=main', '-Wl,--wrap=pass_run']),
]
