/* Retells a trace as events, a chunk at a time. A chunk takes the next events with all that they
 * refer to and that is not yet written, so nothing refers forwards and any whole number of chunks
 * is a trace. Like values share a column, where zstd finds their patterns. */
#include <string.h>

#include "core/trace/file.h"
#include "core/trace/format/layout.h"
#include "core/trace/private.h"

/* A stream is read once and thrown away; a saved file is kept and mailed. */
enum { STREAM_LEVEL = -20, SAVE_LEVEL = 9 };
/* Chunks start small, so that little of a short trace is lost with its end, and double. */
enum { FIRST_CHUNK_EVENTS = 128, MAX_CHUNK_EVENTS = 64 * 1024 };
/* A larger attachment waits until the steps are written, for the same reason. */
enum { SMALL_ATTACHMENT_BYTES = 16 * 1024 };

/* How much of a trace. */
typedef struct {
  guint32 rules, nodes, origins, marks, steps;
} Extent;

struct TraceWriter {
  Trace *trace;
  ChunkWriter *chunks;
  Extent written;
  guint32 chunk_events;
  GHashTable *strings;     /* one of the trace's, to its reference */
  GHashTable *attachments; /* a key to the GBytes that was written */
  const char *failure;
  gint64 newest_node; /* the highest that an event has named */
  FarSources far_sources;
};

static GString *column(TraceWriter *writer, guint index) {
  return chunk_writer_column(writer->chunks, index);
}

static void emit_text(TraceWriter *writer, const char *kind, const char *text) {
  column_add_text(column(writer, COLUMN_TEXT), text);
  chunk_writer_emit(writer->chunks, kind);
}

static TraceWriter *writer_new(Trace *trace, gint level) {
  TraceWriter *writer = g_new0(TraceWriter, 1);
  writer->trace = trace_ref(trace);
  writer->chunks = chunk_writer_new(TRACE_FORMAT_VERSION, level);
  writer->chunk_events = FIRST_CHUNK_EVENTS;
  writer->strings = g_hash_table_new(NULL, NULL);
  writer->attachments =
      g_hash_table_new_full(g_str_hash, g_str_equal, g_free, (GDestroyNotify)g_bytes_unref);
  emit_text(writer, CHUNK_HEAD, trace_producer(trace));
  return writer;
}

TraceWriter *trace_writer_new(Trace *trace) {
  return writer_new(trace, STREAM_LEVEL);
}

void trace_writer_free(TraceWriter *writer) {
  chunk_writer_free(writer->chunks);
  g_hash_table_unref(writer->strings);
  g_hash_table_unref(writer->attachments);
  trace_unref(writer->trace);
  g_free(writer);
}

static void put_number(TraceWriter *writer, Column where, guint64 number) {
  column_add_number(column(writer, where), number);
}

static void put_string(TraceWriter *writer, Column where, const char *text) {
  guint reference = GPOINTER_TO_UINT(g_hash_table_lookup(writer->strings, text));
  if (text != NULL && reference == STRING_NONE) {
    g_hash_table_insert(writer->strings, (gpointer)text,
                        GUINT_TO_POINTER(STRING_FIRST + g_hash_table_size(writer->strings)));
    column_add_text(column(writer, COLUMN_TEXT), text);
    reference = STRING_NEXT;
  }
  put_number(writer, where, reference);
}

static void put_node_id(TraceWriter *writer, Column where, TraceId id) {
  gint64 number = id == TRACE_NONE ? -1 : (gint64)id;
  put_number(writer, where, zigzag(number - writer->newest_node));
  writer->newest_node = MAX(writer->newest_node, number);
}

static void put_rule(TraceWriter *writer, const TraceRule *rule) {
  guint64 ulps;
  memcpy(&ulps, &rule->ulps, sizeof ulps);
  put_string(writer, COLUMN_RULES, rule->name);
  put_string(writer, COLUMN_RULES, rule->file);
  put_number(writer, COLUMN_RULES, rule->line);
  put_string(writer, COLUMN_RULES, rule->text);
  put_string(writer, COLUMN_RULES, rule->description);
  put_number(writer, COLUMN_RULES, rule->promise);
  put_number(writer, COLUMN_RULES, ulps);
}

static void put_source(TraceWriter *writer, TraceId user, TraceId source, TraceId *last) {
  if (user - source <= NEAR_SOURCE) {
    put_number(writer, COLUMN_SOURCES, user - source - 1);
    return;
  }
  put_number(writer, COLUMN_SOURCES, NEAR_SOURCE + zigzag((gint64)source - *last));
  *last = source;
}

static void put_node(TraceWriter *writer, TraceId id) {
  const TraceNode *node = trace_node(writer->trace, id);
  put_string(writer, COLUMN_OPS, node->op);
  put_string(writer, COLUMN_DTYPES, node->dtype);
  put_string(writer, COLUMN_ARGS, node->arg);
  put_number(writer, COLUMN_SOURCE_COUNTS, node->n_src);
  guint op = GPOINTER_TO_UINT(g_hash_table_lookup(writer->strings, node->op)) - STRING_FIRST;
  for (guint32 i = 0; i < node->n_src; i++)
    put_source(writer, id, node->src[i], last_far_source(&writer->far_sources, op, i));
}

static void put_origin(TraceWriter *writer, const PlacedNode *placed) {
  put_number(writer, COLUMN_ORIGINS, placed->node);
  put_number(writer, COLUMN_ORIGINS, placed->origin.line);
  put_number(writer, COLUMN_ORIGINS, placed->origin.column);
  put_number(writer, COLUMN_ORIGINS, placed->origin.length);
}

static void put_mark(TraceWriter *writer, const Mark *mark) {
  if (mark->kind == MARK_GROUP) {
    const TraceGroup *group = trace_group(writer->trace, mark->index);
    put_number(writer, COLUMN_EVENTS, EVENT_GROUP);
    put_string(writer, COLUMN_EVENTS, group->name);
    put_number(writer, COLUMN_EVENTS, (guint32)(group->kernel + 1));
    return;
  }
  const TracePass *pass = trace_pass(writer->trace, mark->index);
  if (mark->kind == MARK_BEGIN_PASS) {
    put_number(writer, COLUMN_EVENTS, EVENT_BEGIN_PASS);
    put_string(writer, COLUMN_EVENTS, pass->name);
    put_string(writer, COLUMN_EVENTS, pass->rule_sets);
    put_number(writer, COLUMN_EVENTS, pass->order);
    put_number(writer, COLUMN_EVENTS, pass->flags);
    put_node_id(writer, COLUMN_BEFORES, pass->input);
  } else {
    put_number(writer, COLUMN_EVENTS, EVENT_END_PASS);
    put_node_id(writer, COLUMN_AFTERS, pass->output);
    put_number(writer, COLUMN_TIMES, pass->nanoseconds);
  }
}

static void put_firings_up_to(TraceWriter *writer, guint32 last) {
  if (writer->written.steps == last)
    return;
  put_number(writer, COLUMN_EVENTS, EVENT_FIRINGS);
  put_number(writer, COLUMN_EVENTS, last - writer->written.steps);
  while (writer->written.steps < last) {
    const TraceFiring *firing = trace_firing(writer->trace, ++writer->written.steps);
    put_number(writer, COLUMN_FIRED_RULES, firing->rule);
    put_node_id(writer, COLUMN_BEFORES, firing->before);
    put_node_id(writer, COLUMN_AFTERS, firing->after);
  }
}

static const Mark *mark_at(const Trace *trace, guint32 index) {
  return &g_array_index(trace->marks, Mark, index);
}

static const PlacedNode *origin_at(const Trace *trace, guint32 index) {
  return &g_array_index(trace->origins, PlacedNode, index);
}

static void write_steps_chunk(TraceWriter *writer, Extent goal) {
  Extent *written = &writer->written;
  for (; written->rules < goal.rules; written->rules++)
    put_rule(writer, trace_rule(writer->trace, written->rules));
  for (; written->nodes < goal.nodes; written->nodes++)
    put_node(writer, written->nodes);
  for (; written->origins < goal.origins; written->origins++)
    put_origin(writer, origin_at(writer->trace, written->origins));
  for (; written->marks < goal.marks; written->marks++) {
    put_firings_up_to(writer, mark_at(writer->trace, written->marks)->n_steps);
    put_mark(writer, mark_at(writer->trace, written->marks));
  }
  put_firings_up_to(writer, goal.steps);
  chunk_writer_emit(writer->chunks, CHUNK_STEPS);
}

static void include_node(Extent *extent, TraceId id) {
  if (id != TRACE_NONE)
    extent->nodes = MAX(extent->nodes, id + 1);
}

/* Extends `extent` by one event and what that refers to, unless there is none. */
static gboolean include_event(const Trace *trace, Extent *extent) {
  if (extent->marks < trace->marks->len &&
      mark_at(trace, extent->marks)->n_steps == extent->steps) {
    const Mark *mark = mark_at(trace, extent->marks++);
    if (mark->kind == MARK_BEGIN_PASS)
      include_node(extent, trace_pass(trace, mark->index)->input);
    if (mark->kind == MARK_END_PASS)
      include_node(extent, trace_pass(trace, mark->index)->output);
    return TRUE;
  }
  if (extent->steps == trace_n_steps(trace))
    return FALSE;
  const TraceFiring *firing = trace_firing(trace, ++extent->steps);
  extent->rules = MAX(extent->rules, firing->rule + 1);
  include_node(extent, firing->before);
  include_node(extent, firing->after);
  return TRUE;
}

static Extent whole_extent(const Trace *trace) {
  return (Extent){trace_n_rules(trace), trace_n_nodes(trace), trace->origins->len,
                  trace->marks->len, trace_n_steps(trace)};
}

static Extent next_chunk_extent(const TraceWriter *writer) {
  const Trace *trace = writer->trace;
  Extent extent = writer->written;
  for (guint32 i = 0; i < writer->chunk_events; i++)
    if (!include_event(trace, &extent))
      return whole_extent(trace);
  while (extent.origins < trace->origins->len &&
         origin_at(trace, extent.origins)->node < extent.nodes)
    extent.origins++;
  return extent;
}

static void write_steps(TraceWriter *writer) {
  Extent whole = whole_extent(writer->trace);
  while (memcmp(&writer->written, &whole, sizeof whole) != 0) {
    write_steps_chunk(writer, next_chunk_extent(writer));
    writer->chunk_events = MIN(writer->chunk_events * 2, MAX_CHUNK_EVENTS);
  }
}

static void write_attachments(TraceWriter *writer, gsize largest) {
  g_auto(GStrv) keys = trace_attachment_keys(writer->trace);
  for (char **key = keys; *key != NULL; key++) {
    g_autoptr(GBytes) data = trace_get_attachment(writer->trace, *key);
    if (data == NULL || data == g_hash_table_lookup(writer->attachments, *key) ||
        g_bytes_get_size(data) > largest)
      continue;
    gsize size;
    const char *contents = g_bytes_get_data(data, &size);
    g_string_append_len(column(writer, COLUMN_DATA), contents, (gssize)size);
    emit_text(writer, CHUNK_ATTACHMENT, *key);
    g_hash_table_replace(writer->attachments, g_strdup(*key), g_steal_pointer(&data));
  }
}

static gboolean write_removal(gpointer key, gpointer written, gpointer data) {
  TraceWriter *writer = data;
  g_autoptr(GBytes) current = trace_get_attachment(writer->trace, key);
  if (current == NULL)
    emit_text(writer, CHUNK_REMOVAL, key);
  return current == NULL;
}

static void write_news(TraceWriter *writer) {
  g_hash_table_foreach_remove(writer->attachments, write_removal, writer);
  write_attachments(writer, SMALL_ATTACHMENT_BYTES);
  write_steps(writer);
  const char *failure = trace_failure(writer->trace);
  if (failure != NULL && failure != writer->failure)
    emit_text(writer, CHUNK_FAILURE, failure);
  writer->failure = failure;
  write_attachments(writer, G_MAXSIZE);
}

GBytes *trace_writer_flush(TraceWriter *writer) {
  write_news(writer);
  return chunk_writer_take(writer->chunks);
}

GBytes *trace_writer_close(TraceWriter *writer) {
  write_news(writer);
  chunk_writer_emit(writer->chunks, CHUNK_DONE);
  return chunk_writer_take(writer->chunks);
}

GBytes *trace_file_encode(Trace *trace) {
  g_autoptr(TraceWriter) writer = writer_new(trace, SAVE_LEVEL);
  return trace_writer_close(writer);
}
