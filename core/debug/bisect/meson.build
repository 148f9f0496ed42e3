sources = files('alone.c', 'bisect.c', 'chain.c', 'final.c', 'locate.c')
