sources = files(
  'diff.c',
  'pattern_search.c',
  'recorded.c',
  'source_diff.c',
  'stages.c',
  'why_not.c',
)
