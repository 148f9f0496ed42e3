sources = files(
  'arguments.c',
  'nodes.c', 'ops.c',
  'passes.c',
  'repr.c',
  'rules.c',
  'source_tree.c',
  'tinygrad.c',
)
