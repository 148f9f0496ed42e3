sources = files(
  'compile.c',
  'declarations.c',
  'index_range.c',
  'options.c',
  'program_text.c',
  'rules.c',
)
