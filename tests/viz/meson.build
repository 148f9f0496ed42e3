sources = files('export.c', 'fixtures.c', 'folding.c', 'layout.c')
needs = [viz, dependency('libcgraph', include_type: 'system')]
