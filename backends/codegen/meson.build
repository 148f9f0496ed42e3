sources = files('access.c', 'arithmetic.c', 'buffers.c', 'builder.c', 'code.c', 'launch.c')
