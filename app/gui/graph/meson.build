gui_sources += files('frame_memory.c', 'graph_view.c', 'input.c', 'loader.c', 'render.c')
