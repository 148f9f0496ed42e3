sources = files('cuda.c')
