sources = files('decode.c', 'lexer.c', 'literal.c', 'operator.c', 'parser.c', 'source.c')
