/* Names, origins, and the graph as written. */
#include "core/base/error.h"
#include "core/compiler/frontend/frontend.h"
#include "core/ir/graph.h"
#include "tests/support/test.h"

static Program *parse(const char *kernel) {
  g_autoptr(GError) error = NULL;
  g_autoptr(Source) source = source_new("k", kernel);
  Program *program = frontend_parse(source, &error);
  g_assert_no_error(error);
  return program;
}

TEST("/frontend/as_written") {
  g_autoptr(Program) program = parse("a = Tensor.empty(4)\n(a * 1 / a).maximum(0)");
  Node *result = program->graph->src[0];
  g_autoptr(GPtrArray) nodes = graph_toposort(result);
  const Op expected[] = {OP_BUFFER, OP_CONST, OP_MUL, OP_FDIV, OP_CONST, OP_MAX};
  g_assert_cmpuint(nodes->len, ==, G_N_ELEMENTS(expected));
  for (guint i = 0; i < nodes->len; i++) {
    g_assert_cmpint(nodes_at(nodes, i)->op, ==, expected[i]);
    g_assert_cmpint(node_scalar(nodes_at(nodes, i)), ==, TYPE_FLOAT32);
  }
}

TEST("/frontend/origins") {
  g_autoptr(Program) program = parse("é = Tensor.empty(4); b = é + é\nb.softmax()");
  g_assert_cmpuint(program->origins->len, ==, store_size(program->store));
  for (guint i = 0; i < program->origins->len; i++) {
    const NodeOrigin *entry = &g_array_index(program->origins, NodeOrigin, i);
    if (entry->node->op == OP_ADD && entry->node->src[0] == entry->node->src[1])
      g_assert_cmpmem(&entry->origin, sizeof(TraceOrigin), &((TraceOrigin){1, 28, 1}),
                      sizeof(TraceOrigin));
    if (entry->node->op == OP_EXP2)
      g_assert_cmpmem(&entry->origin, sizeof(TraceOrigin), &((TraceOrigin){2, 3, 7}),
                      sizeof(TraceOrigin));
  }
}

TEST("/frontend/input_names") {
  g_autoptr(Program) program = parse("x, w = Tensor.empty(2), Tensor.empty(4).reshape(2, 2)\n"
                                     "y = x; x = Tensor.empty(2); x @ w + y + Tensor.empty(2)");
  const char *const expected[] = {"x", "w", "x_2", "input", "out"};
  g_assert_cmpuint(program->buffers->len, ==, G_N_ELEMENTS(expected));
  for (guint slot = 0; slot < program->buffers->len; slot++)
    g_assert_cmpstr(program_buffer(program, slot)->name, ==, expected[slot]);
}

TEST("/frontend/inputs are named inside functions") {
  g_autoptr(Program) program = parse("def make(): return Tensor.empty(2)\n"
                                     "def layer(x):\n  w = Tensor.empty(2)\n  return x * w\n"
                                     "x = make(); y = layer(layer(x)) + make()");
  const char *const expected[] = {"x", "w", "w_2", "y", "out"};
  g_assert_cmpuint(program->buffers->len, ==, G_N_ELEMENTS(expected));
  for (guint slot = 0; slot < program->buffers->len; slot++)
    g_assert_cmpstr(program_buffer(program, slot)->name, ==, expected[slot]);
}

TEST("/frontend/a refusal gives the command that records the script") {
  g_autoptr(GError) error = NULL;
  g_autoptr(Source) source = source_new("my bug.py", "x = 1\nclass A: pass");
  g_assert_null(frontend_parse(source, &error));
  g_assert_error(error, UOPVIZ_ERROR, ERROR_NEEDS_PYTHON);
  assert_contains(error->message, "my bug.py:2:1: ");
  assert_contains(error->message, "uopviz --record -- python3 'my bug.py'\n");
}

/* The library is read lazily, so a mistake in it would otherwise wait for a user. */
static void load_names(const char *prefix, guint depth) {
  g_autoptr(GPtrArray) names = global_names(prefix);
  for (guint i = 0; i < names->len; i++) {
    g_autofree char *kernel = g_strconcat(prefix, names->pdata[i], "\nout = 1", NULL);
    g_autofree char *inner = g_strconcat(prefix, names->pdata[i], ".", NULL);
    program_free(parse(kernel));
    if (depth > 0)
      load_names(inner, depth - 1);
  }
}

TEST("/frontend/every name of the library loads") {
  load_names("", 2);
  g_autofree char *signature = global_signature("Tensor.flatten");
  g_assert_cmpstr(signature, ==, "(self, start_dim=0, end_dim=-1)");
  g_assert_null(global_signature("Tensor.T"));
}

TEST("/frontend/long_expression") {
  g_autoptr(GString) kernel = g_string_new("a = Tensor.empty(4); a");
  for (guint i = 0; i < 4900; i++)
    g_string_append(kernel, " + a");
  g_autoptr(Program) program = parse(kernel->str);
  g_assert_cmpuint(program->graph->height, ==, 4901);
}
