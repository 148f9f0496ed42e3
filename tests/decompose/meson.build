sources = files('functions.c', 'harness.c', 'integers.c', 'small_floats.c')
needs = [backends]
