sources = files(
  'runner/case_file.c',
  'runner/expressions.c',
  'runner/passes.c',
  'runner/runner.c',
  'runner/self_test.c',
)
needs = [backends]
