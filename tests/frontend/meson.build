sources = files('language.c', 'run.c', 'schedule.c', 'values.c')
needs = [backends]
