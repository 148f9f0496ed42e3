uopviz = executable('uopviz', 'main.c', dependencies: layers['app/cli'], install: true)

help2man = find_program('help2man', required: false)
if help2man.found()
  custom_target(
    input: '../data/package/manual.h2m',
    output: 'uopviz.1',
    command: [help2man, '-N', '-LC.UTF-8', '-i', '@INPUT@', '-o', '@OUTPUT@', uopviz],
    install: true,
    install_dir: get_option('mandir') / 'man1',
  )
endif
