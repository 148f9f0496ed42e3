sources = files(
  '../tinygrad/pickler.c',
  'arithmetic.c',
  'check.c',
  'commands.c',
  'control.c',
  'files.c',
  'languages.c',
  'leaks.c',
  'speed.c',
  'staging.c',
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
  llvm,
  declare_dependency(
    compile_args: '-DLLVM_AS="@0@"'.format(
      run_command(llvm_config, '--bindir', check: true).stdout().strip() / 'llvm-as',
    ),
  ),
  declare_dependency(
    compile_args: '-DMOCK_CUDA_FOLDER="@0@"'.format(meson.current_build_dir()),
    sources: custom_target(
      input: mock_cuda,
      output: 'mock_cuda_is_built.h',
      command: ['touch', '@OUTPUT@'],
    ),
  ),
]

if has_opencl and cc.has_header('CL/cl_layer.h', args: '-DCL_TARGET_OPENCL_VERSION=300')
  mock_opencl = shared_module('mock-opencl', 'mock_opencl.c', dependencies: gio)
  needs += declare_dependency(
    compile_args: '-DMOCK_OPENCL="@0@"'.format(mock_opencl.full_path()),
    sources: custom_target(
      input: mock_opencl,
      output: 'mock_opencl_is_built.h',
      command: ['touch', '@OUTPUT@'],
    ),
  )
endif
