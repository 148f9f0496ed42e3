sources = files('bisect.c', 'cells.c', 'commands.c', 'graphs.c', 'kernels.c', 'mutants.c', 'mutation.c', 'tensors.c')
# mutants.c spoils what helpers return.
needs = [backends, declare_dependency(link_args: '-Wl,--wrap=rewriter_call')]
