sources = files('evidence.c', 'history.c', 'names.c')
