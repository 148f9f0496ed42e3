sources = files('language.c', 'run.c', 'schedule.c', 'values.c', 'writes.c')
needs = [backends]
