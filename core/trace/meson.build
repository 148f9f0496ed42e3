sources = files(
  'argument.c',
  'cut.c',
  'difference.c',
  'format/chunk.c',
  'format/profile.c',
  'format/reader.c',
  'format/writer.c',
  'listing.c',
  'node_table.c',
  'profile.c',
  'profile_builder.c',
  'replay.c',
  'resolver.c',
  'trace.c',
  'walk.c',
)
needs = [dependency('libzstd')]
