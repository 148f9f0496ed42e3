sources = files(
  'arguments.c',
  'nodes.c',
  'passes.c',
  'repr.c',
  'rules.c',
  'source_tree.c',
  'tinygrad.c',
)
