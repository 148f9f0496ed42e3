sources = files(
  'argument.c',
  'difference.c',
  'format/chunk.c',
  'format/reader.c',
  'format/writer.c',
  'listing.c',
  'node_table.c',
  'replay.c',
  'resolver.c',
  'trace.c',
  'walk.c',
)
needs = [dependency('libzstd')]
