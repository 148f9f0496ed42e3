sources = files('language.c', 'run.c', 'schedule.c', 'scripts.c', 'values.c', 'writes.c')
needs = [backends]
