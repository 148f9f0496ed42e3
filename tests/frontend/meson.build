sources = files('language.c', 'run.c', 'schedule.c', 'values.c', 'variants.c', 'writes.c')
needs = [backends]
