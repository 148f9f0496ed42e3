core_sources = []
foreach part : [
  'base',
  'syntax',
  'ir',
  'trace',
  'rewrite',
  'program',
  'symbolic',
  'shape',
  'frontend',
  'decompose',
  'lower',
  'compile',
  'eval',
  'dialect',
  'tinygrad',
  'debug',
]
  subdir(part)
endforeach

core_libraries = [gio, dependency('libzstd'), dependency('z3'), cc.find_library('m')]
core = declare_dependency(
  include_directories: root_include,
  dependencies: core_libraries,
  link_with: static_library(
    'core',
    core_sources,
    data_resource,
    include_directories: root_include,
    dependencies: core_libraries,
  ),
)
