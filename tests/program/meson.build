sources = files('memory.c', 'npy.c')
