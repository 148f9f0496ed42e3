sources = files(
  'browser.c',
  'export.c',
  'fixtures.c',
  'folding.c',
  'layout.c',
  'loader.c',
  'page.c',
  'report.c',
)
needs = [viz, dependency('libcgraph', include_type: 'system')]
