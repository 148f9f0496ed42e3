sources = files('judging.c', 'names.c', 'pickler.c', 'reading.c', 'recorded.c', 'formulas.c', 'map.c', 'shapes.c', 'traces.c')
