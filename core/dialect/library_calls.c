/* The patterns are not written here. The front end builds each function of a buffer, once, and the
 * buffer then stands for any node. So they follow the library whenever it changes. */
#include "core/dialect/library_calls.h"

#include "core/compiler/frontend/frontend.h"
#include "core/ir/arg.h"
#include "core/ir/graph.h"

/* One that is built on another comes before it. */
static const char *const FUNCTIONS[] = {"gelu", "silu",  "sigmoid", "tanh",  "sinh", "cosh",
                                        "erf",  "asinh", "acosh",   "atanh", "asin", "acos",
                                        "atan", "tan",   "cos",     "exp",   "log"};
static const char *const TYPES[] = {"float32", "float64"};

enum { N_FUNCTIONS = G_N_ELEMENTS(FUNCTIONS), MAX_PATTERN_NODES = 256, MAX_PATTERN_SOURCES = 3 };

typedef struct {
  const char *op; /* NULL for the argument */
  char *arg;
  guint32 n_src, src[MAX_PATTERN_SOURCES];
} Part;

typedef struct {
  const char *name, *dtype;
  GArray *parts; /* Part, sources first */
} Pattern;

static void add_pattern(GArray *patterns, const char *name, const char *dtype, Node *root) {
  g_autoptr(GPtrArray) nodes = graph_toposort(root);
  if (nodes->len > MAX_PATTERN_NODES)
    return;
  Pattern pattern = {name, dtype, g_array_new(FALSE, FALSE, sizeof(Part))};
  for (guint i = 0; i < nodes->len; i++) {
    Node *node = nodes_at(nodes, i);
    GString *arg = g_string_new(NULL);
    arg_append(arg, node);
    Part part = {node->op != OP_BUFFER ? op_name(node->op) : NULL,
                 g_string_free(arg, arg->len == 0), MIN(node->n_src, MAX_PATTERN_SOURCES)};
    for (guint32 j = 0; j < part.n_src; j++)
      g_ptr_array_find(nodes, node->src[j], &part.src[j]);
    g_array_append_val(pattern.parts, part);
  }
  g_array_append_val(patterns, pattern);
}

/* One kernel holds them all, as `max(max(x, f(x)), g(x))` and so on. */
static void add_patterns(GArray *patterns, const char *dtype) {
  g_autoptr(GString) text = g_string_new(NULL);
  g_string_printf(text, "x = Tensor.empty(2, dtype=dtypes.%s)\nout = x", dtype);
  for (guint i = N_FUNCTIONS; i-- > 0;)
    g_string_append_printf(text, ".maximum(x.%s())", FUNCTIONS[i]);
  g_autoptr(Source) source = source_new("library", text->str);
  g_autoptr(Program) program = frontend_parse(source, NULL);
  Node *rest = program->graph->src[0];
  for (guint i = 0; i < N_FUNCTIONS; i++, rest = rest->src[0])
    add_pattern(patterns, FUNCTIONS[i], dtype, rest->src[1]);
}

static const GArray *all_patterns(void) {
  static GArray *patterns;
  if (g_once_init_enter(&patterns)) {
    GArray *made = g_array_new(FALSE, FALSE, sizeof(Pattern));
    for (guint i = 0; i < G_N_ELEMENTS(TYPES); i++)
      add_patterns(made, TYPES[i]);
    g_once_init_leave(&patterns, made);
  }
  return patterns;
}

/* From the root down, each part has been given its node by one of its users. */
static TraceId match(const Trace *trace, const GArray *parts, TraceId root) {
  TraceId nodes[MAX_PATTERN_NODES], argument = TRACE_NONE;
  memset(nodes, 0xff, parts->len * sizeof *nodes);
  nodes[parts->len - 1] = root;
  for (guint i = parts->len; i-- > 0;) {
    const Part *part = &g_array_index(parts, Part, i);
    const TraceNode *node = trace_node(trace, nodes[i]);
    if (part->op == NULL) {
      argument = nodes[i];
      continue;
    }
    if (node->n_src != part->n_src || !g_str_equal(node->op, part->op) ||
        g_strcmp0(node->arg, part->arg) != 0)
      return TRACE_NONE;
    for (guint32 j = 0; j < part->n_src; j++) {
      if (nodes[part->src[j]] != TRACE_NONE && nodes[part->src[j]] != node->src[j])
        return TRACE_NONE;
      nodes[part->src[j]] = node->src[j];
    }
  }
  return argument;
}

const char *library_call(const Trace *trace, TraceId id, TraceId *argument) {
  const TraceNode *node = trace_node(trace, id);
  const GArray *patterns = node->n_src > 0 && *node->dtype == 'f' ? all_patterns() : NULL;
  for (guint i = 0; patterns != NULL && i < patterns->len; i++) {
    const Pattern *pattern = &g_array_index(patterns, Pattern, i);
    if (g_str_has_prefix(node->dtype, pattern->dtype) &&
        (*argument = match(trace, pattern->parts, id)) != TRACE_NONE)
      return pattern->name;
  }
  return NULL;
}
