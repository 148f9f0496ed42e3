/* bindings: what the names of a step's rule stood for, or what is known of one node.
 *
 * Arguments: step (u) or node (u).
 * JSON: for a step, bindings: [{name, node, text, dtype}], empty if the rule's text is not ours;
 * for a node, node, op, dtype, text, and where they are known, summary, shape, min and max (as
 * text).
 *
 * The rule's pattern is matched again, from the text in the trace. No helper runs. */
#include "app/commands/command.h"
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

static void add_binding(Report *report, JsonArray *list, Trace *trace, const char *name,
                        TraceId node) {
  g_autofree char *text = trace_infix(trace, node, TEXT_LIMIT);
  JsonObject *binding = json_array_add_new_object(list);
  json_object_set_string_member(binding, "name", name);
  json_object_set_int_member(binding, "node", node);
  json_object_set_string_member(binding, "text", text);
  json_object_set_string_member(binding, "dtype", trace_node(trace, node)->dtype);
  g_string_append_printf(report->text, "%s = %s\n", name, text);
}

static void describe_step(Trace *trace, guint32 step, Report *report) {
  JsonArray *list = json_object_add_new_array(report->json, "bindings");
  if (step == 0 || step > trace_n_steps(trace) || !g_str_equal(trace_producer(trace), "uopviz"))
    return;
  const TraceFiring *firing = trace_firing(trace, step);
  const TraceRule *recorded = trace_rule(trace, firing->rule);
  g_autoptr(RuleBook) book = compiler_rule_book_new();
  g_autoptr(Translator) ir = translator_for(trace);
  Node *before = translate_node(ir, firing->before, NULL);
  if (before == NULL || !rule_book_load(book, recorded->file, recorded->text, TRUE, NULL) ||
      rule_book_size(book) != 1)
    return;
  const Rule *rule = rule_book_rule(book, 0);
  Node *bindings[MAX_BINDINGS];
  if (attempt_rule(&(Attempt){rule, .bindings = bindings}, before) == NULL)
    return;
  for (guint i = ROOT_BINDING + 1; i < rule->n_bindings; i++) {
    /* A name under a `*` that met no source stands for nothing. */
    if (bindings[i] == NULL)
      continue;
    TraceId node = find_below(trace, ir, firing->before, bindings[i]);
    if (node != TRACE_NONE)
      add_binding(report, list, trace, rule->bindings[i].name, node);
  }
}

static void set_number(JsonObject *json, const char *key, Wide number) {
  g_autoptr(GString) text = g_string_new(NULL);
  wide_append(text, number);
  json_object_set_string_member(json, key, text->str);
}

static void set_shape(JsonObject *json, const Shape *shape) {
  g_autoptr(GString) text = g_string_new("(");
  for (guint axis = 0; axis < shape->rank; axis++) {
    Dim dim = shape->dims[axis];
    g_autofree char *size = dim.node != NULL ? node_describe(dim.node)
                                             : g_strdup_printf("%" G_GINT64_FORMAT, dim.value);
    g_string_append_printf(text, "%s%s", axis > 0 ? ", " : "", size);
  }
  json_object_set_string_member(json, "shape", g_string_append_c(text, ')')->str);
}

static void describe_node(Trace *trace, TraceId id, Report *report) {
  const TraceNode *recorded = trace_node(trace, id);
  g_autofree char *text = trace_infix(trace, id, TEXT_LIMIT);
  json_object_set_int_member(report->json, "node", id);
  json_object_set_string_member(report->json, "op", recorded->op);
  json_object_set_string_member(report->json, "dtype", recorded->dtype);
  json_object_set_string_member(report->json, "text", text);
  g_string_append_printf(report->text, "%s : %s\n", text, recorded->dtype);
  g_autoptr(Translator) ir = translator_for(trace);
  Node *node = translate_node(ir, id, NULL);
  if (node == NULL)
    return;
  if (g_str_equal(op_name(node->op), recorded->op))
    json_object_set_string_member(report->json, "summary", op_info(node->op)->summary);
  if (node->shape->rank > 0)
    set_shape(report->json, node->shape);
  if (node->bounds.max < UNBOUNDED) {
    set_number(report->json, "min", node->bounds.min);
    set_number(report->json, "max", node->bounds.max);
  }
}

gboolean command_bindings(const Request *request, Report *report, GError **error) {
  guint32 number = 0;
  if (!g_variant_dict_lookup(request->arguments, "node", "u", &number)) {
    g_variant_dict_lookup(request->arguments, "step", "u", &number);
    describe_step(request->trace, number, report);
    return TRUE;
  }
  if (!request_check_node(request, number, error))
    return FALSE;
  describe_node(request->trace, number, report);
  return TRUE;
}
