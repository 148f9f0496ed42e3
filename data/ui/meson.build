# Templates, style, icon and highlighting, compiled in under the application's id.
ui_files = [
  'backends-tool.ui',
  'banner.ui',
  'bisect-tool.ui',
  'bookmark-row.ui',
  'breakpoint-row.ui',
  'breakpoints-pane.ui',
  'code-pane.ui',
  'diff-tool.ui',
  'editor.ui',
  'graph-pane.ui',
  'heat-map.ui',
  'icons/scalable/apps/org.uopviz.Uopviz.svg',
  'languages/uopviz-asm.lang',
  'languages/uopviz-ir.lang',
  'languages/uopviz-kernel.lang',
  'languages/uopviz-nir.lang',
  'languages/uopviz-ptx.lang',
  'languages/uopviz-rules.lang',
  'node-pane.ui',
  'notes-pane.ui',
  'outline-pane.ui',
  'progress.ui',
  'prove-tool.ui',
  'reduce-tool.ui',
  'rule-pane.ui',
  'run-tool.ui',
  'search-bar.ui',
  'stats-tool.ui',
  'style.css',
  'tab.ui',
  'text-pane.ui',
  'timeline.ui',
  'tool.ui',
  'transport.ui',
  'tune-tool.ui',
  'values-bar.ui',
  'welcome-card.ui',
  'welcome.ui',
  'what-if-bar.ui',
  'why-not-tool.ui',
  'window.ui',
]

ui_entries = []
foreach name : ui_files
  ui_entries += '<file>@0@</file>'.format(name)
endforeach

ui_resource = gnome.compile_resources(
  'ui',
  configure_file(
    input: 'ui.gresource.xml.in',
    output: 'ui.gresource.xml',
    configuration: {'FILES': '\n    '.join(ui_entries)},
  ),
  c_name: 'ui',
  source_dir: '.',
)
