core_sources += files('trace_ir.c')
subdir('bisect')
subdir('history')
subdir('prove')
