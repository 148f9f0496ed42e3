# dependency('llvm') needs a C++ compiler, and finds only the distribution's default version.
llvm_config = find_program(
  'llvm-config-19',
  'llvm-config-20',
  'llvm-config-21',
  'llvm-config-22',
  'llvm-config-23',
  'llvm-config',
  version: '>= 19',
)
llvm_folder = run_command(llvm_config, '--libdir', check: true).stdout().strip()
llvm = declare_dependency(
  compile_args: ['-isystem', run_command(llvm_config, '--includedir', check: true).stdout().strip()],
  link_args: ['-L' + llvm_folder]
  + run_command(llvm_config, '--link-shared', '--libs', check: true).stdout().split(),
)

sources = files(
  'arithmetic.c',
  'each_kernel.c',
  'function.c',
  'jit.c',
  'machine.c',
  'memory.c',
  'nvptx.c',
  'order.c',
  'parts.c',
  'probe.c',
  'sampling.c',
  'shuffle.c',
  'text.c',
)
needs = [llvm]
if 'NVPTX' in run_command(llvm_config, '--targets-built', check: true).stdout().split()
  needs += declare_dependency(compile_args: '-DHAVE_NVPTX')
endif
