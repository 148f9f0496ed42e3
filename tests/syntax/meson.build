sources = files('parser.c', 'source.c')
