sources = files('chains.c', 'dims.c', 'model.c', 'views.c')
