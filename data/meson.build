# Each folder lists its files, which are compiled in under /org/uopviz.
data_files = []
foreach folder : ['rules/front', 'rules/symbolic', 'rules/decompose', 'rules/lower', 'examples']
  subdir(folder)
  foreach name : folder_files
    data_files += '<file>@0@/@1@</file>'.format(folder, name)
  endforeach
endforeach

data_resource = gnome.compile_resources(
  'data',
  configure_file(
    input: 'data.gresource.xml.in',
    output: 'data.gresource.xml',
    configuration: {'FILES': '\n    '.join(data_files)},
  ),
  c_name: 'data',
  source_dir: '.',
)

subdir('ui')
subdir('desktop')
subdir('package')
