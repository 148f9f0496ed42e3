core_sources += files('pattern_search.c', 'trace_ir.c', 'why_not.c')
subdir('bisect')
subdir('history')
subdir('prove')
