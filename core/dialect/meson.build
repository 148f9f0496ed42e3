core_sources += files('dialect.c', 'own.c')
