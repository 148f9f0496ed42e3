viz_sources = files(
  'escape.c',
  'export/dot.c',
  'export/export.c',
  'export/json.c',
  'export/picture.c',
  'export/text.c',
  'layout_worker.c',
  'subject.c',
  'theme.c',
)

viz_libraries = [core, dependency('pangocairo', include_type: 'system')]
viz = declare_dependency(
  dependencies: viz_libraries,
  link_with: static_library(
    'viz',
    viz_sources,
    dependencies: [viz_libraries, dependency('libgvc', include_type: 'system')],
  ),
)
