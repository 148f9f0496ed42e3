sources = files('chrome.c', 'dot.c', 'export.c', 'folders.c', 'html.c', 'json.c', 'page_data.c', 'picture.c', 'text.c')
sources += gnome.compile_resources(
  'page-resource',
  'page/page.gresource.xml',
  c_name: 'page',
  source_dir: 'page',
)
