# Files that are installed for the desktop.
application_id = 'org.uopviz.Uopviz'
shared_data = get_option('datadir')
desktop_entry = files(application_id + '.desktop')
metainfo = files(application_id + '.metainfo.xml')
schema = files(application_id + '.gschema.xml')
# For the program to find when it runs from the build folder.
compiled_schema = gnome.compile_schemas(depend_files: schema)

# Likewise the manual, which the window looks for where an installation has it.
run_command(
  'sh',
  '-c', 'mkdir -p "$0" && ln -sf "$1/README.md" "$1/docs" "$0"',
  meson.project_build_root() / 'share/doc/uopviz',
  meson.project_source_root(),
  check: true,
)

install_data(schema, install_dir: shared_data / 'glib-2.0/schemas')
install_data(desktop_entry, install_dir: shared_data / 'applications')
install_data(metainfo, install_dir: shared_data / 'metainfo')
install_data(application_id + '.xml', install_dir: shared_data / 'mime/packages')
install_data(
  '../ui/icons/scalable/apps' / application_id + '.svg',
  install_dir: shared_data / 'icons/hicolor/scalable/apps',
)
# So that other editors highlight both languages too.
install_data(
  '../ui/languages/uopviz-kernel.lang',
  '../ui/languages/uopviz-rules.lang',
  install_dir: shared_data / 'gtksourceview-5/language-specs',
)

# Each cache is refreshed if its tool is there. Meson skips this for a staged install.
gnome.post_install(
  glib_compile_schemas: true,
  gtk_update_icon_cache: find_program('gtk4-update-icon-cache', required: false).found(),
  update_desktop_database: find_program('update-desktop-database', required: false).found(),
  update_mime_database: find_program('update-mime-database', required: false).found(),
)

desktop_validator = find_program('desktop-file-validate', required: false, disabler: true)
test('desktop-entry', desktop_validator, args: desktop_entry)
appstream_validator = find_program('appstreamcli', required: false, disabler: true)
test('metainfo', appstream_validator, args: ['validate', '--no-net', metainfo])
