sources = files(
  'arithmetic.c',
  'commands.c',
  'control.c',
  'languages.c',
  'support.c',
  'thread_pool.c',
  'trust.c',
  'work_groups.c',
)

mock_cuda = shared_library(
  'cuda',
  'mock_cuda.c',
  soversion: '1',
  include_directories: root_include,
  dependencies: gio,
)
needs = [
  backends,
  declare_dependency(
    compile_args: '-DMOCK_CUDA_FOLDER="@0@"'.format(meson.current_build_dir()),
    sources: custom_target(
      input: mock_cuda,
      output: 'mock_cuda_is_built.h',
      command: ['touch', '@OUTPUT@'],
    ),
  ),
]
