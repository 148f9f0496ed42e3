/* The outputs of the pipeline. Each shows one side of the kernels, so that a case changes only when
 * what it is about does. */
#include <string.h>

#include "core/ir/arg.h"
#include "core/ir/graph.h"
#include "core/ir/text.h"
#include "tests/cases/runner/outputs.h"
#include "tests/support/oracle.h"

enum { MAX_CLAUSES = 64 };

typedef struct {
  const Program *program;
  GPtrArray *nodes; /* of every kernel; those of a LINEAR in its order */
  const Array *result;
  const char *const *words;
} Kernels;

static void show_ir(const Kernels *kernels, GString *out) {
  for (guint i = 0; i < kernels->program->kernels->len; i++)
    ir_text_append(out, program_kernel(kernels->program, i)->graph);
}

static void show_values(const Kernels *kernels, GString *out) {
  const Array *result = kernels->result;
  g_autofree char *shape = array_shape_text(result->rank, result->shape);
  g_string_append_printf(out, "%s %s", scalar_name(result->type), shape);
  for (gsize i = 0; i < result->count; i++)
    value_append(g_string_append_c(out, ' '), result->type,
                 value_load(result->type, result->data, i));
  g_string_append_c(out, '\n');
}

static void show_kernels(const Kernels *kernels, GString *out) {
  g_string_append_printf(out, "%u\n", kernels->program->kernels->len);
}

static void show_options(const Kernels *kernels, GString *out) {
  for (guint i = 0; i < kernels->program->kernels->len; i++)
    g_string_append_printf(out, "%s\n", program_kernel(kernels->program, i)->options);
}

static void show_loops(const Kernels *kernels, GString *out) {
  for (guint i = 0; i < kernels->nodes->len; i++) {
    Node *node = nodes_at(kernels->nodes, i);
    if (node->op == OP_RANGE)
      g_string_append_printf(out, "%s%c%" G_GINT64_FORMAT, out->len > 0 ? " " : "",
                             axis_info(range_axis(node))->letter, (gint64)node->src[0]->bounds.max);
  }
  g_string_append(out, out->len > 0 ? "\n" : "none\n");
}

static void show_types(const Kernels *kernels, GString *out) {
  guint64 used = 0;
  for (guint i = 0; i < kernels->nodes->len; i++)
    used |= G_GUINT64_CONSTANT(1) << node_scalar(nodes_at(kernels->nodes, i));
  for (guint type = 0; used != 0; type++, used >>= 1)
    if (used & 1)
      g_string_append_printf(out, "%s%c", scalar_name((ScalarType)type), used > 1 ? ' ' : '\n');
}

static void show_image_gates(const Kernels *kernels, GString *out) {
  guint total = 0;
  for (guint i = 0; i < kernels->nodes->len; i++) {
    Node *node = nodes_at(kernels->nodes, i);
    Node *clauses[MAX_CLAUSES];
    guint count = 0;
    if (node->op == OP_INDEX && node->dtype.space == SPACE_IMAGE && node->n_src > 2)
      g_assert_true(graph_split(node->src[2], OP_AND, clauses, MAX_CLAUSES, &count));
    total += count;
  }
  g_string_append_printf(out, "%u %s\n", total, total == 1 ? "clause" : "clauses");
}

/* Its type, and where a load reads or which core a product uses. */
static char *kind_of(Node *node) {
  GString *kind = g_string_new(NULL);
  dtype_append(kind, node->dtype);
  if (node->op == OP_LOAD)
    dtype_append(g_string_append(kind, " from "), node->src[0]->dtype);
  if (node->op == OP_WMMA)
    g_string_append_printf(kind, " %s", node->name);
  return g_string_free(kind, FALSE);
}

static gint compare_texts(gconstpointer a, gconstpointer b) {
  return strcmp(*(const char *const *)a, *(const char *const *)b);
}

static void count_op(const Kernels *kernels, Op op, GString *out) {
  g_autoptr(GPtrArray) kinds = g_ptr_array_new_with_free_func(g_free);
  for (guint i = 0; i < kernels->nodes->len; i++)
    if (nodes_at(kernels->nodes, i)->op == op)
      g_ptr_array_add(kinds, kind_of(nodes_at(kernels->nodes, i)));
  g_ptr_array_sort(kinds, compare_texts);
  if (kinds->len == 0)
    g_string_append_printf(out, "0 %s\n", op_name(op));
  for (guint first = 0, end = 0; first < kinds->len; first = end) {
    while (end < kinds->len && g_str_equal(kinds->pdata[end], kinds->pdata[first]))
      end++;
    g_string_append_printf(out, "%u %s : %s\n", end - first, op_name(op),
                           (const char *)kinds->pdata[first]);
  }
}

static void show_count(const Kernels *kernels, GString *out) {
  Op op;
  for (const char *const *word = kernels->words; *word != NULL; word++)
    if (op_from_name(*word, &op))
      count_op(kernels, op, out);
}

typedef struct {
  const char *name;
  void (*show)(const Kernels *kernels, GString *out);
} Shown;

static const Shown SHOWN[] = {
    {"ir", show_ir},           {"values", show_values},
    {"count", show_count},     {"loops", show_loops},
    {"types", show_types},     {"kernels", show_kernels},
    {"options", show_options}, {"image-gates", show_image_gates},
};

static const Shown *find_shown(const char *name) {
  for (gsize i = 0; i < G_N_ELEMENTS(SHOWN); i++)
    if (g_strcmp0(SHOWN[i].name, name) == 0)
      return &SHOWN[i];
  return NULL;
}

static GPtrArray *nodes_of(const Program *program) {
  GPtrArray *nodes = g_ptr_array_new();
  for (guint i = 0; i < program->kernels->len; i++)
    g_ptr_array_extend_and_steal(nodes, graph_toposort(program_kernel(program, i)->graph));
  return nodes;
}

gboolean output_passes(const Check *check, const Recipe *recipe, GString *out, GError **error) {
  const char *const *words = (const char *const *)check->words;
  const Shown *shown = find_shown(words[0]);
  if (shown == NULL)
    return case_fail(error, "there is no such output; see tests/cases/README.md");
  Op op;
  for (const char *const *word = words + 1; *word != NULL; word++)
    if (!g_str_equal(*word, "large") && !(shown->show == show_count && op_from_name(*word, &op)))
      return case_fail(error, "%s does not take '%s'", words[0], *word);
  g_autoptr(Lowered) lowered = lowered_new(recipe, error);
  if (lowered == NULL)
    return FALSE;
  g_autoptr(GError) wrong = NULL;
  if (!lowered_check(lowered, !g_strv_contains(words, "large"), &wrong))
    return case_fail(error, "%s", wrong->message);
  g_autoptr(GPtrArray) nodes = nodes_of(lowered->compilation->program);
  shown->show(&(Kernels){lowered->compilation->program, nodes, lowered->result, words + 1}, out);
  return out->len > 0 || case_fail(error, "this check shows nothing");
}
