subdir('support')

# These spend their time in Z3 or in other compilers, where the sanitizers see nothing.
unsanitized = [
  '/prove/no-built-in-rule-is-refuted',
  '/backends/ptx/examples-assemble',
  '/backends/ptx/every-tensor-core-assembles',
  '/backends/ptx/every-op-assembles',
  '/backends/ptx/a-full-block-fits-its-registers',
]
slowest = ['gui', 'backends', 'symbolic', 'rewrite', 'eval', 'cli', 'cases']

add_test_setup(
  'sanitized',
  env: {
    'UOPVIZ_TEST_SKIP': ':'.join(unsanitized),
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
  'cases',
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
      args: '--keep-going',
      depends: uopviz,
      protocol: 'tap',
      # Meson's default has every allocation filled, which the sanitized run does better.
      env: {'MALLOC_PERTURB_': '0'},
      priority: area in slowest ? 1 : 0,
      timeout: 1200,
    )
  endif
endforeach

subdir('bench')
