test_support = declare_dependency(
  link_with: static_library(
    'test-support',
    files('kernel.c', 'leaks.c', 'oracle.c', 'reference.c', 'sandbox.c', 'test.c'),
    c_args: [
      '-DSOURCE_ROOT="@0@"'.format(meson.project_source_root()),
      '-DBUILD_ROOT="@0@"'.format(meson.project_build_root()),
    ],
    dependencies: [core, json_glib],
  ),
  dependencies: json_glib,
)
