sources = files(
  'ahead.c',
  'compile.c',
  'declarations.c',
  'facts.c',
  'helper_source.c',
  'index_range.c',
  'options.c',
  'pass_descriptions.c',
  'passes.c',
  'program_text.c',
  'rules.c',
)
sources += custom_target(
  input: [files('list_helpers.awk'), helper_files],
  output: 'helper_list.c',
  command: [find_program('awk'), '-f', '@INPUT@'],
  capture: true,
)
