core_sources += files('arena.c', 'error.c', 'file.c', 'spelling.c', 'wide.c', 'worker.c')
