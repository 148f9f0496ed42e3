sources = files('access.c', 'emulator.c', 'load.c', 'report.c', 'warp.c')
