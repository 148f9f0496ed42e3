#include "core/trace/private.h"
#include "core/trace/replay.h"

Trace *trace_new(const char *producer) {
  Trace *trace = g_atomic_rc_box_new0(Trace);
  trace->nodes = node_table_new();
  trace->producer = node_table_string(trace->nodes, producer);
  trace->rules = g_array_new(FALSE, FALSE, sizeof(TraceRule));
  trace->groups = g_array_new(FALSE, FALSE, sizeof(TraceGroup));
  trace->passes = g_array_new(FALSE, FALSE, sizeof(TracePass));
  trace->firings = g_array_new(FALSE, FALSE, sizeof(TraceFiring));
  trace->marks = g_array_new(FALSE, FALSE, sizeof(Mark));
  trace->origins = g_array_new(FALSE, FALSE, sizeof(PlacedNode));
  trace->origin_of_node = id_map_new();
  trace->open_pass = TRACE_NONE;
  g_mutex_init(&trace->lock);
  trace->attachments =
      g_hash_table_new_full(g_str_hash, g_str_equal, g_free, (GDestroyNotify)g_bytes_unref);
  return trace;
}

Trace *trace_ref(Trace *trace) {
  return g_atomic_rc_box_acquire(trace);
}

static void trace_clear(gpointer data) {
  Trace *trace = data;
  node_table_free(trace->nodes);
  g_array_unref(trace->rules);
  g_array_unref(trace->groups);
  g_array_unref(trace->passes);
  g_array_unref(trace->firings);
  g_array_unref(trace->marks);
  g_array_unref(trace->origins);
  id_map_free(trace->origin_of_node);
  g_free(trace->replacing_start);
  g_free(trace->replacing);
  g_mutex_clear(&trace->lock);
  g_hash_table_unref(trace->attachments);
}

void trace_unref(Trace *trace) {
  g_atomic_rc_box_release_full(trace, trace_clear);
}

/* Building */

static const char *keep(Trace *trace, const char *text) {
  return node_table_string(trace->nodes, text == NULL ? "" : text);
}

static TraceNode with_kept_strings(Trace *trace, const TraceNode *node) {
  return (TraceNode){keep(trace, node->op), keep(trace, node->dtype),
                     node_table_string(trace->nodes, node->arg), node->n_src, node->src};
}

TraceId trace_add_node(Trace *trace, const TraceNode *node) {
  TraceNode kept = with_kept_strings(trace, node);
  return node_table_append(trace->nodes, &kept);
}

TraceId trace_intern_node(Trace *trace, const TraceNode *node) {
  G_GNUC_UNUSED g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&trace->lock);
  TraceNode kept = with_kept_strings(trace, node);
  return node_table_intern(trace->nodes, &kept);
}

TraceId trace_rebuild_node(Trace *trace, TraceId id, const TraceId *src, gboolean any_type) {
  TraceNode node = *trace_node(trace, id);
  node.src = src;
  G_GNUC_UNUSED g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&trace->lock);
  TraceId found =
      any_type ? node_table_find_any_type(trace->nodes, &node, trace->n_replaceable) : TRACE_NONE;
  return found != TRACE_NONE ? found : node_table_intern(trace->nodes, &node);
}

void trace_set_origin(Trace *trace, TraceId node, TraceOrigin origin) {
  PlacedNode placed = {node, origin};
  id_map_set(trace->origin_of_node, node, trace->origins->len);
  g_array_append_val(trace->origins, placed);
}

guint32 trace_add_rule(Trace *trace, const TraceRule *rule) {
  TraceRule kept = *rule;
  kept.name = keep(trace, rule->name);
  kept.file = keep(trace, rule->file);
  kept.text = keep(trace, rule->text);
  kept.description = keep(trace, rule->description);
  g_array_append_val(trace->rules, kept);
  return trace->rules->len - 1;
}

static void add_mark(Trace *trace, MarkKind kind, guint32 index) {
  Mark mark = {kind, index, trace->firings->len};
  g_array_append_val(trace->marks, mark);
}

static TracePass *pass_at(const Trace *trace, guint32 index) {
  return &g_array_index(trace->passes, TracePass, index);
}

void trace_open_group(Trace *trace, const char *name, guint32 kernel) {
  TraceGroup group = {name, kernel, trace->passes->len, 0};
  add_mark(trace, MARK_GROUP, trace->groups->len);
  g_array_append_val(trace->groups, group);
}

void trace_begin_group(Trace *trace, const char *name, guint32 kernel) {
  g_return_if_fail(trace->open_pass == TRACE_NONE);
  trace_open_group(trace, keep(trace, name), kernel);
}

void trace_open_pass(Trace *trace, const char *name, const char *rule_sets, PassOrder order,
                     TraceId input) {
  guint32 parent = trace->open_pass;
  TracePass pass = {
      .name = name,
      .rule_sets = rule_sets,
      .order = order,
      .group = trace->groups->len - 1,
      .parent = parent,
      .depth = parent == TRACE_NONE ? 0 : pass_at(trace, parent)->depth + 1,
      .input = input,
      .output = input,
      .first_step = trace->firings->len + 1,
      .end_step = trace->firings->len + 1,
  };
  g_array_index(trace->groups, TraceGroup, pass.group).n_passes++;
  trace->open_pass = trace->passes->len;
  add_mark(trace, MARK_BEGIN_PASS, trace->open_pass);
  g_array_append_val(trace->passes, pass);
}

void trace_begin_pass(Trace *trace, const char *name, const char *rule_sets, PassOrder order,
                      TraceId input) {
  if (trace->groups->len == 0)
    trace_begin_group(trace, "", TRACE_NONE);
  trace_open_pass(trace, keep(trace, name), keep(trace, rule_sets), order, input);
}

void trace_set_pass_flags(Trace *trace, guint32 flags) {
  g_return_if_fail(trace->open_pass != TRACE_NONE);
  pass_at(trace, trace->open_pass)->flags = flags;
}

void trace_add_firing(Trace *trace, guint32 rule, TraceId before, TraceId after) {
  g_return_if_fail(trace->open_pass != TRACE_NONE);
  TraceFiring firing = {trace->open_pass, rule, before, after};
  g_array_append_val(trace->firings, firing);
  pass_at(trace, trace->open_pass)->n_firings++;
}

void trace_end_pass(Trace *trace, TraceId output, guint64 nanoseconds) {
  g_return_if_fail(trace->open_pass != TRACE_NONE);
  TracePass *pass = pass_at(trace, trace->open_pass);
  pass->output = output;
  pass->end_step = trace->firings->len + 1;
  pass->nanoseconds = nanoseconds;
  add_mark(trace, MARK_END_PASS, trace->open_pass);
  trace->open_pass = pass->parent;
}

void trace_set_failure(Trace *trace, const char *message) {
  G_GNUC_UNUSED g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&trace->lock);
  trace->failure = node_table_string(trace->nodes, message);
}

/* A counting sort of the steps by the node that they replaced. */
static void index_firings(Trace *trace) {
  trace->n_replaceable = node_table_size(trace->nodes);
  guint32 *start = trace->replacing_start = g_new0(guint32, (gsize)trace->n_replaceable + 1);
  trace->replacing = g_new(guint32, trace_n_steps(trace) + 1);
  for (guint32 step = 1; step <= trace_n_steps(trace); step++)
    start[trace_firing(trace, step)->before]++;
  for (guint32 node = 1; node <= trace->n_replaceable; node++)
    start[node] += start[node - 1];
  for (guint32 step = trace_n_steps(trace); step > 0; step--)
    trace->replacing[--start[trace_firing(trace, step)->before]] = step;
}

void trace_finish(Trace *trace) {
  if (trace->finished)
    return;
  index_firings(trace);
  while (trace->open_pass != TRACE_NONE)
    trace_end_pass(trace, TRACE_NONE, 0);
  for (guint32 i = 0; i < trace_n_passes(trace); i++)
    if (pass_at(trace, i)->output == TRACE_NONE)
      pass_at(trace, i)->output = replay_pass(trace, i, trace_n_steps(trace));
  trace->n_recorded = node_table_size(trace->nodes);
  trace->finished = TRUE;
}

/* Attachments */

void trace_set_attachment(Trace *trace, const char *key, GBytes *data) {
  g_autofree char *valid_key = g_utf8_make_valid(key, -1);
  G_GNUC_UNUSED g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&trace->lock);
  if (data == NULL)
    g_hash_table_remove(trace->attachments, valid_key);
  else
    g_hash_table_replace(trace->attachments, g_steal_pointer(&valid_key), g_bytes_ref(data));
}

GBytes *trace_get_attachment(Trace *trace, const char *key) {
  G_GNUC_UNUSED g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&trace->lock);
  GBytes *data = g_hash_table_lookup(trace->attachments, key);
  return data == NULL ? NULL : g_bytes_ref(data);
}

static gint compare_keys(gconstpointer a, gconstpointer b) {
  return g_strcmp0(*(const char *const *)a, *(const char *const *)b);
}

GStrv trace_attachment_keys(Trace *trace) {
  G_GNUC_UNUSED g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&trace->lock);
  guint count;
  g_autofree GStrv keys = (GStrv)g_hash_table_get_keys_as_array(trace->attachments, &count);
  qsort(keys, count, sizeof *keys, compare_keys);
  return g_strdupv(keys);
}

/* Reading */

const char *trace_producer(const Trace *trace) {
  return trace->producer;
}

const char *trace_failure(const Trace *trace) {
  return trace->failure;
}

guint32 trace_n_nodes(const Trace *trace) {
  return trace->finished ? trace->n_recorded : node_table_size(trace->nodes);
}

guint32 trace_n_rules(const Trace *trace) {
  return trace->rules->len;
}

guint32 trace_n_groups(const Trace *trace) {
  return trace->groups->len;
}

guint32 trace_n_passes(const Trace *trace) {
  return trace->passes->len;
}

guint32 trace_n_steps(const Trace *trace) {
  return trace->firings->len;
}

gboolean trace_has_node(Trace *trace, TraceId id) {
  G_GNUC_UNUSED g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&trace->lock);
  return id < node_table_size(trace->nodes);
}

const TraceNode *trace_node(const Trace *trace, TraceId id) {
  return node_table_get(trace->nodes, id);
}

const TraceRule *trace_rule(const Trace *trace, guint32 index) {
  return &g_array_index(trace->rules, TraceRule, index);
}

char *trace_rule_where(const TraceRule *rule) {
  return g_strdup_printf("%s:%u", rule->file, rule->line);
}

const TraceGroup *trace_group(const Trace *trace, guint32 index) {
  return &g_array_index(trace->groups, TraceGroup, index);
}

const TracePass *trace_pass(const Trace *trace, guint32 index) {
  return pass_at(trace, index);
}

const TraceFiring *trace_firing(const Trace *trace, guint32 step) {
  return &g_array_index(trace->firings, TraceFiring, step - 1);
}

const TraceOrigin *trace_origin(const Trace *trace, TraceId id) {
  guint32 at = id_map_get(trace->origin_of_node, id);
  return at == TRACE_NONE ? NULL : &g_array_index(trace->origins, PlacedNode, at).origin;
}

const guint32 *trace_steps_replacing(const Trace *trace, TraceId node, guint32 *count) {
  *count = 0;
  if (node >= trace->n_replaceable)
    return NULL;
  *count = trace->replacing_start[node + 1] - trace->replacing_start[node];
  return &trace->replacing[trace->replacing_start[node]];
}

char *trace_group_origin(Trace *trace, guint32 group) {
  g_autofree char *key = g_strdup_printf(TRACE_GROUP_ORIGIN "%u", group);
  g_autoptr(GBytes) text = trace_get_attachment(trace, key);
  gsize length = text != NULL ? g_bytes_get_size(text) : 0;
  return length > 0 ? g_utf8_make_valid(g_bytes_get_data(text, NULL), (gssize)length) : NULL;
}
