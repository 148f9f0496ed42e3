sources = files('argument_text.c', 'compose.c', 'focus.c', 'folding.c', 'label.c', 'loader.c', 'map_scene.c', 'trace_cache.c')
