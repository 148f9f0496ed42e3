sources = files(
  'decode.c',
  'expression.c',
  'layout.c',
  'lexer.c',
  'literal.c',
  'notebook.c',
  'operator.c',
  'parser.c',
  'paste.c',
  'source.c',
  'statement.c',
  'strings.c',
)
needs = [json_glib]
