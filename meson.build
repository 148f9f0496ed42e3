project(
  'uopviz',
  'c',
  version: '0.1.0',
  license: 'MIT',
  meson_version: '>= 1.0.0',
  default_options: ['c_std=c11', 'warning_level=2', 'buildtype=debugoptimized', 'b_pie=true'],
)

cc = meson.get_compiler('c')
gnome = import('gnome')

add_project_arguments(
  cc.get_supported_arguments(
    '-Wshadow',
    '-Wstrict-prototypes',
    '-Wmissing-prototypes',
    '-Wformat=2',
    '-Wvla',
    '-Wno-unused-parameter',
    '-Wno-missing-field-initializers',
    '-fvisibility=hidden',
    # Folding and the evaluator must round each operation by itself.
    '-ffp-contract=off',
  ),
  '-D_GNU_SOURCE',
  '-DGLIB_VERSION_MIN_REQUIRED=GLIB_VERSION_2_74',
  '-DGLIB_VERSION_MAX_ALLOWED=GLIB_VERSION_2_74',
  '-DG_LOG_DOMAIN="uopviz"',
  '-DUOPVIZ_VERSION="@0@"'.format(meson.project_version()),
  language: 'c',
)

root_include = include_directories('.')
gio = dependency('gio-2.0', version: '>= 2.74', include_type: 'system')
json_glib = dependency('json-glib-1.0', include_type: 'system')

# Each library may use only those before it: core, then backends and viz, then app.
subdir('data')
subdir('core')
subdir('backends')
subdir('viz')
subdir('app')
if get_option('tests')
  subdir('tests')
endif
