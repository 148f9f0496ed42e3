sources = files('escape.c', 'loops.c', 'motion.c', 'scene.c', 'subject.c', 'theme.c')
needs = [dependency('pangocairo', include_type: 'system')]
