sources = files('formula.c', 'map.c', 'repeats.c')
