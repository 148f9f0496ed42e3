sources = files('commands.c', 'cut.c', 'file.c', 'history.c', 'infix.c', 'json.c', 'profile.c', 'replay.c', 'sample.c')
