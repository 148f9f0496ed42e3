sources = files('registry.c', 'roofline.c')
