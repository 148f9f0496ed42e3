sources = files(
  'arguments.c',
  'estimates.c',
  'nodes.c',
  'ops.c',
  'passes.c',
  'profile.c',
  'repr.c',
  'rules.c',
  'run.c',
  'source_tree.c',
  'tinygrad.c',
  'written_rules.c',
)
sources += gnome.compile_resources('hook-resource', 'hook.gresource.xml', c_name: 'hook')
