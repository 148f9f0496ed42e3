sources = files('dialect.c', 'infix.c', 'infix_change.c', 'own.c', 'own_shapes.c', 'shapes.c', 'sizes.c', 'traits.c')
