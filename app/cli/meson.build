sources = files('arguments.c', 'ask.c', 'console.c', 'destination.c', 'export.c', 'usage.c')
