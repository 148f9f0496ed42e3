sources = files('escape.c', 'loops.c', 'motion.c', 'numbers.c', 'scene.c', 'subject.c', 'theme.c', 'units.c')
needs = [dependency('pangocairo', include_type: 'system')]
