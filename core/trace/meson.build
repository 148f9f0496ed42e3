sources = files(
  'difference.c',
  'format/chunk.c',
  'format/reader.c',
  'format/writer.c',
  'id_map.c',
  'infix.c',
  'listing.c',
  'node_table.c',
  'replay.c',
  'resolver.c',
  'trace.c',
  'walk.c',
)
needs = [dependency('libzstd')]
