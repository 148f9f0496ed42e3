sources = files('dialect.c', 'infix.c', 'infix_change.c', 'kernel_scan.c', 'maker.c', 'own.c', 'own_likeness.c', 'own_schedule.c', 'schedule.c', 'own_shapes.c', 'shapes.c', 'sizes.c', 'traits.c')
