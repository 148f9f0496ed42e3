executable(
  'bench-compiler',
  files('main.c', 'peers.c', 'rewriter.c', 'running.c'),
  c_args: '-DTINYGRAD_SCRIPT="@0@"'.format(meson.current_source_dir() / 'time_tinygrad.py'),
  dependencies: [core, backends],
)
