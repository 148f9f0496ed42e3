sources = files('commands.c', 'file.c', 'history.c', 'infix.c', 'replay.c', 'sample.c')
