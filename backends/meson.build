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

backend_options = []
if 'NVPTX' in run_command(llvm_config, '--targets-built', check: true).stdout().split()
  backend_options += '-DHAVE_NVPTX'
endif

backend_sources = files(
  'c/c.c',
  'check.c',
  'code/access.c',
  'code/arithmetic.c',
  'code/buffers.c',
  'code/builder.c',
  'code/code.c',
  'cuda/cuda.c',
  'device.c',
  'estimate.c',
  'host/host.c',
  'host/thread_pool.c',
  'interp/access.c',
  'interp/interp.c',
  'interp/load.c',
  'interp/report.c',
  'interp/warp.c',
  'launch.c',
  'listing.c',
  'llvm/arithmetic.c',
  'llvm/function.c',
  'llvm/jit.c',
  'llvm/machine.c',
  'llvm/memory.c',
  'llvm/nvptx.c',
  'llvm/shuffle.c',
  'llvm/text.c',
  'measure.c',
  'registry.c',
  'source/c.c',
  'source/expression.c',
  'source/glsl.c',
  'source/opencl.c',
  'source/writer.c',
  'system.c',
)

# Only their headers are needed: the libraries are loaded when they are asked for.
has_opencl = cc.has_header('CL/cl.h', required: get_option('opencl'))
has_vulkan = cc.has_header('vulkan/vulkan.h', required: get_option('vulkan'))
backend_sources += files(
  has_opencl ? 'opencl/opencl.c' : 'opencl/absent.c',
  has_vulkan ? 'nir/nir.c' : 'nir/absent.c',
)

backends = declare_dependency(
  dependencies: core,
  link_with: static_library(
    'backends',
    backend_sources,
    c_args: backend_options,
    dependencies: [core, llvm, dependency('dl')],
  ),
)
