sources = files('graphs.c', 'kernels.c', 'tensors.c')
