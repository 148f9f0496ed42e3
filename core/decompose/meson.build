core_sources += files('helpers.c')
