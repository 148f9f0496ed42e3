sources = files(
  'builtin.c',
  'driver.c',
  'language.c',
  'passes.c',
)
