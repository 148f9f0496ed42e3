core_sources += files(
  'compile.c',
  'declarations.c',
  'options.c',
  'program_text.c',
  'rules.c',
)
