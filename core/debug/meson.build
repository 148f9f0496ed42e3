sources = files('dialects.c')
