sources = files('dialect.c', 'own.c')
