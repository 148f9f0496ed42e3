sources = files(
  'decode.c',
  'expression.c',
  'layout.c',
  'lexer.c',
  'literal.c',
  'operator.c',
  'parser.c',
  'source.c',
  'statement.c',
  'strings.c',
)
