gui_sources += files('graph_view.c', 'input.c', 'loader.c', 'render.c')
