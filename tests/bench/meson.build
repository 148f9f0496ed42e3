executable(
  'bench-compiler',
  files(
    'bisecting.c',
    'editing.c',
    'loads.c',
    'main.c',
    'opening.c',
    'peers.c',
    'pytorch.c',
    'rewriter.c',
    'running.c',
  ),
  c_args: [
    '-DTINYGRAD_SCRIPT="@0@"'.format(meson.current_source_dir() / 'time_tinygrad.py'),
    '-DPYTORCH_SCRIPT="@0@"'.format(meson.current_source_dir() / 'time_pytorch.py'),
    '-DUOPVIZ_PROGRAM="@0@"'.format(uopviz.full_path()),
  ],
  dependencies: [core, backends, layers['app/commands']],
)
