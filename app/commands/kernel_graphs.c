#include "app/commands/kernel_graphs.h"

/* Keeps each kernel's graph from the last pass before its options are applied. */
static void note_graph(const Program *program, const Kernel *kernel, const char *pass, Node *graph,
                       gpointer data) {
  GPtrArray *graphs = data;
  guint number = 0;
  if (kernel == NULL || kernel->options != NULL ||
      !g_ptr_array_find(program->kernels, kernel, &number))
    return;
  g_ptr_array_set_size(graphs, (gint)MAX(graphs->len, number + 1));
  graphs->pdata[number] = (gpointer)graph;
}

Compilation *compile_keeping_graphs(const Recipe *recipe, GPtrArray *graphs, GError **error) {
  return compile(recipe, &(CompileHooks){.on_pass = note_graph, .data = graphs}, error);
}
