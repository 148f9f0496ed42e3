sources = files('pattern_search.c', 'why_not.c')
