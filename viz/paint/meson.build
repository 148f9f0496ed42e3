sources = files('box.c', 'legend.c', 'overview.c', 'paint.c', 'pen.c')
