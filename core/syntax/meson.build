sources = files('decode.c', 'lexer.c', 'literal.c', 'parser.c', 'source.c')
