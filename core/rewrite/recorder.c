#include "core/rewrite/recorder.h"

#include "core/ir/arg.h"
#include "core/ir/graph.h"

struct Recorder {
  Trace *trace;
  const Store *store;
  const RuleBook *book;
  GHashTable *named; /* the name that a firing was given, to the trace's rule of that name */
  GArray *ids;       /* by a node's id: its TraceId plus one, or 0 */
  GPtrArray *pending;
  GArray *sources;
  GString *dtype, *arg;
};

static guint32 add_rule(Trace *trace, const Rule *rule, const char *name) {
  g_autofree char *text = g_strdup_printf("%.*s%s", (int)(rule->span.end - rule->span.start),
                                          rule->source->text + rule->span.start, rule->definitions);
  return trace_add_rule(trace, &(TraceRule){name, rule->source->name, rule->line, text,
                                            rule->description, rule->promise, rule->ulps});
}

static guint32 rule_of_firing(Recorder *recorder, const Event *event) {
  const char *name = event->firing.name;
  gpointer index = NULL;
  if (name == NULL)
    return event->firing.rule;
  if (!g_hash_table_lookup_extended(recorder->named, name, NULL, &index)) {
    index = GUINT_TO_POINTER(
        add_rule(recorder->trace, rule_book_rule(recorder->book, event->firing.rule), name));
    g_hash_table_insert(recorder->named, g_strdup(name), index);
  }
  return GPOINTER_TO_UINT(index);
}

Recorder *recorder_new(Trace *trace, const Store *store, const RuleBook *book) {
  Recorder *recorder = g_new(Recorder, 1);
  *recorder = (Recorder){trace,
                         store,
                         book,
                         g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL),
                         g_array_new(FALSE, TRUE, sizeof(TraceId)),
                         g_ptr_array_new(),
                         g_array_new(FALSE, FALSE, sizeof(TraceId)),
                         g_string_new(NULL),
                         g_string_new(NULL)};
  for (guint i = 0; i < rule_book_size(book); i++)
    add_rule(trace, rule_book_rule(book, i), rule_book_rule(book, i)->name);
  return recorder;
}

void recorder_free(Recorder *recorder) {
  g_hash_table_unref(recorder->named);
  g_array_unref(recorder->ids);
  g_ptr_array_unref(recorder->pending);
  g_array_unref(recorder->sources);
  g_string_free(recorder->dtype, TRUE);
  g_string_free(recorder->arg, TRUE);
  g_free(recorder);
}

TraceId recorder_find_node(const Recorder *recorder, Node *node) {
  if (node->id >= recorder->ids->len)
    return TRACE_NONE;
  return g_array_index(recorder->ids, TraceId, node->id) - 1;
}

static void copy_node(Recorder *recorder, Node *node) {
  g_array_set_size(recorder->sources, node->n_src);
  for (guint i = 0; i < node->n_src; i++)
    g_array_index(recorder->sources, TraceId, i) = recorder_find_node(recorder, node->src[i]);
  dtype_append(g_string_truncate(recorder->dtype, 0), node->dtype);
  arg_append(g_string_truncate(recorder->arg, 0), node);
  TraceNode copy = {op_name(node->op), recorder->dtype->str,
                    recorder->arg->len > 0 ? recorder->arg->str : NULL, node->n_src,
                    (const TraceId *)(gpointer)recorder->sources->data};
  g_array_index(recorder->ids, TraceId, node->id) = trace_add_node(recorder->trace, &copy) + 1;
}

TraceId recorder_add_node(Recorder *recorder, Node *node) {
  GPtrArray *pending = recorder->pending;
  if (node->id >= recorder->ids->len)
    g_array_set_size(recorder->ids, store_size(recorder->store));
  g_ptr_array_add(pending, node_key(node));
  while (pending->len > 0) {
    guint height = pending->len;
    Node *top = nodes_at(pending, height - 1);
    gboolean missing = recorder_find_node(recorder, top) == TRACE_NONE;
    for (guint i = top->n_src; missing && i-- > 0;)
      if (recorder_find_node(recorder, top->src[i]) == TRACE_NONE)
        g_ptr_array_add(pending, node_key(top->src[i]));
    if (pending->len > height)
      continue;
    if (missing)
      copy_node(recorder, top);
    g_ptr_array_remove_index_fast(pending, height - 1);
  }
  return recorder_find_node(recorder, node);
}

static void add_event(Recorder *recorder, const Event *event) {
  Trace *trace = recorder->trace;
  TraceId node = recorder_add_node(recorder, store_node(recorder->store, event->node));
  if (event->kind == EVENT_BEGIN_PASS)
    trace_begin_pass(trace, event->begin.name, event->begin.rule_sets, event->begin.order, node);
  else if (event->kind == EVENT_END_PASS)
    trace_end_pass(trace, node, event->nanoseconds);
  else
    trace_add_firing(trace, rule_of_firing(recorder, event), node,
                     recorder_add_node(recorder, store_node(recorder->store, event->firing.after)));
}

void recorder_drain(Recorder *recorder, Journal *journal) {
  for (guint i = 0; i < journal->events->len; i++)
    add_event(recorder, &g_array_index(journal->events, Event, i));
  g_array_set_size(journal->events, 0);
}

void recorder_attach_costs(Recorder *recorder, const Journal *journal) {
  RuleCost *costs = g_new0(RuleCost, trace_n_rules(recorder->trace));
  for (guint i = 0; i < rule_book_size(recorder->book); i++)
    costs[i] = (RuleCost){GUINT64_TO_LE(journal->costs[i].attempts),
                          GUINT64_TO_LE(journal->costs[i].nanoseconds)};
  g_autoptr(GBytes) bytes = g_bytes_new_take(costs, trace_n_rules(recorder->trace) * sizeof *costs);
  trace_set_attachment(recorder->trace, "attempts", bytes);
}
