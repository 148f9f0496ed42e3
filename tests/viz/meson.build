sources = files('export.c', 'fixtures.c', 'folding.c', 'layout.c', 'loader.c')
needs = [viz, dependency('libcgraph', include_type: 'system')]
