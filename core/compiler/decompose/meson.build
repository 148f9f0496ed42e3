sources = files('exponential.c', 'helpers.c', 'integers.c', 'lanes.c', 'sine.c', 'small_floats.c')
helper_files += sources
