sources = files('query.c')
needs = [dependency('z3')]
