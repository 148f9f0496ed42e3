sources = files('geometry.c', 'layers.c', 'layout.c', 'layout_worker.c', 'pack_ranks.c', 'quick_layout.c')
needs = [dependency('libgvc', include_type: 'system')]
