subdir('support')

add_test_setup(
  'sanitized',
  env: {
    'G_SLICE': 'always-malloc',
    'ASAN_OPTIONS': 'allocator_may_return_null=1:detect_odr_violation=0',
    'LSAN_OPTIONS': 'print_suppressions=0:suppressions=' + meson.current_source_dir() / 'support/leaks.supp',
    'UBSAN_OPTIONS': 'print_stacktrace=1',
  },
)

# Each folder builds one test program. It sets `sources`, and `needs` if it links more than core.
foreach area : [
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
  'eval',
  'tinygrad',
  'debug',
  'backends',
  'viz',
  'fuzz',
  'cli',
  'gui',
]
  sources = []
  needs = []
  subdir(area)
  if sources.length() > 0
    test(
      area,
      executable('test-' + area, sources, dependencies: [core, test_support, needs]),
      depends: uopviz,
      protocol: 'tap',
      timeout: 600,
    )
  endif
endforeach

subdir('bench')
