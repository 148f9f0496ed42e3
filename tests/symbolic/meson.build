sources = files(
  'generator.c',
  'harness.c',
  'test_faults.c',
  'test_kernels.c',
  'test_properties.c',
  'test_prove.c',
  'test_simplify.c',
)
