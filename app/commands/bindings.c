/* bindings: what the names of a step's rule stood for. Argument: step (u). The rule's pattern is
 * matched again, from the text in the trace. No helper runs.
 *
 * facts: what is known of one node. Argument: node (u). */
#include "app/commands/command.h"
#include "app/commands/results/node.h"
#include "core/base/error.h"
#include "core/compiler/pipeline/compile.h"
#include "core/debug/dialects.h"
#include "core/ir/text.h"

enum { TEXT_LIMIT = 80, MOST_SEARCHED = 4096 };

/* The trace's id for a node that a pattern bound, which lies not far below `root`. */
static TraceId find_below(Trace *trace, Translator *ir, TraceId root, Node *sought) {
  g_autoptr(GArray) queue = g_array_new(FALSE, FALSE, sizeof(TraceId));
  g_array_append_val(queue, root);
  for (guint at = 0; at < MIN(queue->len, MOST_SEARCHED); at++) {
    TraceId id = g_array_index(queue, TraceId, at);
    Node *node = translate_node(ir, id, NULL);
    if (node == sought)
      return id;
    if (node->height > sought->height)
      g_array_append_vals(queue, trace_node(trace, id)->src, trace_node(trace, id)->n_src);
  }
  return TRACE_NONE;
}

gboolean command_bindings(const Request *request, Report *report, GError **error) {
  BindingsResult *result = REPORT_SET(report, BindingsResult, 0);
  Trace *trace = request->trace;
  guint32 step = 0;
  g_variant_dict_lookup(request->arguments, "step", "u", &step);
  if (step == 0 || step > trace_n_steps(trace) || dialect_of(trace)->rule_language != NULL)
    return TRUE;
  const TraceFiring *firing = trace_firing(trace, step);
  const TraceRule *recorded = trace_rule(trace, firing->rule);
  g_autoptr(RuleBook) book = compiler_rule_book_new();
  g_autoptr(Translator) ir = translator_for(trace);
  Node *before = translate_node(ir, firing->before, NULL);
  if (before == NULL || !rule_book_load(book, recorded->file, recorded->text, TRUE, NULL) ||
      rule_book_size(book) != 1)
    return TRUE;
  const Rule *rule = rule_book_rule(book, 0);
  Node *bindings[MAX_BINDINGS];
  if (attempt_rule(&(Attempt){rule, .bindings = bindings}, before) == NULL)
    return TRUE;
  for (guint i = ROOT_BINDING + 1; i < rule->n_bindings; i++) {
    if (bindings[i] == NULL || rule->bindings[i].kind == BOUND_REST)
      continue;
    TraceId node = find_below(trace, ir, firing->before, bindings[i]);
    if (node == TRACE_NONE)
      continue;
    g_autofree char *text = trace_infix(trace, node, TEXT_LIMIT);
    REPORT_ADD(report, result->bindings, BoundName, rule->bindings[i].name, text, node);
  }
  return TRUE;
}

static const char *number_text(Report *report, Wide number) {
  g_autoptr(GString) text = g_string_new(NULL);
  wide_append(text, number);
  return report_keep(report, text->str);
}

static const char *shape_of(Report *report, const Shape *shape) {
  g_autoptr(GString) text = g_string_new("(");
  for (guint axis = 0; axis < shape->rank; axis++) {
    Dim dim = shape->dims[axis];
    g_autofree char *size = dim.node != NULL ? node_describe(dim.node)
                                             : g_strdup_printf("%" G_GINT64_FORMAT, dim.value);
    g_string_append_printf(text, "%s%s", axis > 0 ? ", " : "", size);
  }
  return report_keep(report, g_string_append_c(text, ')')->str);
}

gboolean command_facts(const Request *request, Report *report, GError **error) {
  FactsResult *result = REPORT_SET(report, FactsResult, 0);
  TraceId id = 0;
  g_variant_dict_lookup(request->arguments, "node", "u", &id);
  if (!request_check_node(request, id, error))
    return FALSE;
  g_autoptr(Translator) ir = translator_for(request->trace);
  Node *node = translate_node(ir, id, NULL);
  if (node == NULL)
    return TRUE;
  if (g_str_equal(op_name(node->op), trace_node(request->trace, id)->op))
    result->summary = op_info(node->op)->summary;
  if (node->shape->rank > 0)
    result->shape = shape_of(report, node->shape);
  if (node->bounds.max < UNBOUNDED) {
    result->min = number_text(report, node->bounds.min);
    result->max = number_text(report, node->bounds.max);
  }
  return TRUE;
}
