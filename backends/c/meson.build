sources = files('c.c')
