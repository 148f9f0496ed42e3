# The rules and examples, and the window's templates, style, icon and highlighting, are compiled in.
data_resource = gnome.compile_resources('data', 'data.gresource.xml', c_name: 'data')
ui_resource = gnome.compile_resources('ui', 'ui/ui.gresource.xml', c_name: 'ui', source_dir: 'ui')

subdir('desktop')
subdir('package')
