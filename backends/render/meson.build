sources = files('c.c', 'expression.c', 'glsl.c', 'opencl.c', 'writer.c')
