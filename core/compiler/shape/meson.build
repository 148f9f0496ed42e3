sources = files('dim.c', 'indexing.c', 'merge.c', 'tracker.c', 'view.c')
