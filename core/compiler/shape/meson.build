sources = files('dim.c', 'indexing.c', 'merge.c', 'monomial.c', 'tracker.c', 'view.c')
