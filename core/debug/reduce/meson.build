sources = files('graph_variants.c', 'kernel_variants.c', 'scalar_kernel.c', 'shrink.c')
