gui_sources += files(
  'camera.c',
  'frame_memory.c',
  'graph_view.c',
  'input.c',
  'render.c',
)
