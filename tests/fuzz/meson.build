sources = files('corpus.c', 'readers.c')

if get_option('fuzzers')
  foreach reader : ['kernel', 'rules', 'ir', 'trace', 'pickle', 'json', 'profile', 'npy']
    executable(
      'fuzz-' + reader,
      files('libfuzzer.c', 'readers.c'),
      c_args: '-DFUZZED_READER="@0@"'.format(reader),
      link_args: '-fsanitize=fuzzer',
      dependencies: core,
    )
  endforeach
endif
