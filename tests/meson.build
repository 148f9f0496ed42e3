subdir('support')

# These spend their time in Z3, a browser or other compilers, where the sanitizers see nothing, or
# repeat for hundreds of steps what other tests do for a few.
unsanitized = [
  '/prove/no-built-in-rule-is-refuted',
  '/backends/ptx/examples-assemble',
  '/backends/ptx/every-tensor-core-assembles',
  '/backends/ptx/every-op-assembles',
  '/backends/ptx/a-full-block-fits-its-registers',
  '/viz/page/no-changed-node-is-out-of-view',
  '/gui/explaining/no-changed-node-is-out-of-view',
]
# The slowest start first, so that both cores are busy to the end.
priorities = {'gui': 3, 'eval': 2, 'symbolic': 2, 'rewrite': 2, 'backends': 1, 'cli': 1, 'viz': 1}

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
      priority: priorities.get(area, 0),
      timeout: 1200,
    )
  endif
endforeach

subdir('bench')
