uopviz = executable('uopviz', 'main.c', dependencies: layers['app/cli'], install: true)
