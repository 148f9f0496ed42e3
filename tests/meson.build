subdir('support')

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
