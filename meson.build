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

subdir('data')

# Each folder in .layers sets `sources`, and `needs` if it uses another library from outside.
# `layers[folder]` then links that folder and all that lie under it.
layers = {}
libraries = []
outside = []
foreach folder : import('fs').read('.layers').strip().split('\n')
  if folder.startswith('#')
    continue
  endif
  sources = []
  needs = []
  subdir(folder)
  outside += needs
  if sources.length() > 0
    libraries += static_library(
      folder.underscorify(),
      sources,
      include_directories: root_include,
      dependencies: outside,
    )
  endif
  layers += {
    folder: declare_dependency(
      include_directories: root_include,
      dependencies: outside,
      link_with: libraries,
    ),
  }
endforeach

core = layers['core/debug/prove']
backends = layers['backends']
viz = layers['viz/export']
gui = layers['app/gui']

if get_option('tests')
  subdir('tests')
endif
