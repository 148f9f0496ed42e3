viz_sources = files(
  'argument_text.c',
  'compose.c',
  'escape.c',
  'export/dot.c',
  'export/export.c',
  'export/html.c',
  'export/json.c',
  'export/page_data.c',
  'export/picture.c',
  'export/text.c',
  'focus.c',
  'folding.c',
  'geometry.c',
  'label.c',
  'layers.c',
  'layout.c',
  'layout_worker.c',
  'loader.c',
  'loops.c',
  'motion.c',
  'paint/box.c',
  'paint/legend.c',
  'paint/overview.c',
  'paint/paint.c',
  'paint/pen.c',
  'quick_layout.c',
  'scene.c',
  'subject.c',
  'theme.c',
)

viz_sources += gnome.compile_resources(
  'page-resource',
  'page/page.gresource.xml',
  c_name: 'page',
  source_dir: 'page',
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
