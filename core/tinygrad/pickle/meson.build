sources = files('pickle.c', 'py_value.c', 'uop.c')
