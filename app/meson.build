# The document and its commands know nothing of GTK; the command line and the window sit on them.
document_libraries = [core, backends, viz, json_glib]
document = declare_dependency(
  dependencies: document_libraries,
  link_with: static_library(
    'document',
    files(
      'commands/bindings.c',
      'commands/bisect.c',
      'commands/compare.c',
      'commands/diff.c',
      'commands/emit.c',
      'commands/extract.c',
      'commands/find.c',
      'commands/history.c',
      'commands/list.c',
      'commands/prove.c',
      'commands/reduce.c',
      'commands/report.c',
      'commands/run.c',
      'commands/search.c',
      'commands/simplify.c',
      'commands/stats.c',
      'commands/table.c',
      'commands/uops.c',
      'commands/values.c',
      'commands/why_not.c',
      'document/compile_worker.c',
      'document/document.c',
      'document/jobs.c',
      'document/outputs.c',
    ),
    dependencies: document_libraries,
  ),
)

if import('fs').exists('gui/meson.build')
  subdir('gui')
  gui = declare_dependency(
    sources: ui_resource,
    dependencies: [document, gui_libraries],
    link_with: static_library('gui', gui_sources, dependencies: [document, gui_libraries]),
  )
else
  gui = declare_dependency(dependencies: document, link_args: '-Wl,--defsym=gui_main=main')
endif

uopviz = executable(
  'uopviz',
  files(
    'cli/arguments.c',
    'cli/ask.c',
    'cli/console.c',
    'cli/destination.c',
    'cli/export.c',
    'cli/usage.c',
    'main.c',
  ),
  dependencies: gui,
  install: true,
)
