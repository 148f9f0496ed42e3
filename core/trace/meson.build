core_sources += files('id_map.c', 'node_table.c', 'replay.c', 'resolver.c', 'trace.c')
