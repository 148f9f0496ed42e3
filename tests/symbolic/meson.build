sources = files(
  'generator.c',
  'harness.c',
  'test_formula.c',
  'test_graphs.c',
  'test_properties.c',
  'test_prove.c',
  'test_simplify.c',
)
