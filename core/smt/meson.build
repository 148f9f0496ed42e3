sources = files('formula.c', 'guard_formula.c', 'lemmas.c', 'query.c')
needs = [dependency('z3')]
