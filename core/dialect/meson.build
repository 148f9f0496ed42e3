sources = files('dialect.c', 'infix.c', 'own.c', 'traits.c')
