gui_driver = declare_dependency(
  dependencies: gui,
  link_with: static_library(
    'gui-driver',
    files('driver.c', 'screen.c'),
    c_args: [
      '-DUOPVIZ_PROGRAM="@0@"'.format(uopviz.full_path()),
      '-DSCHEMA_FOLDER="@0@"'.format(meson.project_build_root() / 'data/desktop'),
      '-DSCRATCH_FOLDER="@0@"'.format(meson.current_build_dir() / 'scratch'),
    ],
    dependencies: gui,
  ),
)

sources = files(
  '../tinygrad/pickler.c',
  'debugger_test.c',
  'desk.c',
  'editing_test.c',
  'editor_test.c',
  'explaining_test.c',
  'files_test.c',
  'graph_test.c',
  'map_test.c',
  'model_test.c',
  'navigation_test.c',
  'profile_test.c',
  'reloading_test.c',
  'report_test.c',
  'rule_pane_test.c',
  'tinygrad.c',
  'tinygrad_test.c',
  'tools_test.c',
  # From the last test of this file on, they use GTK's file chooser: see that test's comment.
  'speed_test.c',
  'diff_test.c',
  'saving_test.c',
)
needs = [gui_driver]

executable('bench-window', files('bench/bench.c', 'bench/traces.c'), dependencies: gui_driver)
