/* Rebuilds a trace through the calls that recorded it. A file may hold anything, so each number is
 * held against what has been read so far and against the limits in trace.h. The rest of the program
 * trusts a trace's ids. */
#include <string.h>

#include "core/base/error.h"
#include "core/trace/file.h"
#include "core/trace/format/layout.h"
#include "core/trace/private.h"

/* Nothing reaches the trace until it has been checked, so what was read before a fault stands. */
typedef struct {
  ChunkReader *chunks;
  Chunk chunk;
  ReadStatus status;
  Trace *trace;
  GPtrArray *strings;
  guint next_string, last_string; /* the chunk's next new one, and the one just read */
  GArray *sources;
  guint64 n_edges;
  gint64 newest_node;
  FarSources far_sources;
} Reader;

static void reader_clear(Reader *reader) {
  chunk_reader_free(reader->chunks);
  g_ptr_array_unref(reader->strings);
  g_array_unref(reader->sources);
  g_clear_pointer(&reader->trace, trace_unref);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Reader, reader_clear)

/* Returns whether all is well so far. */
static gboolean expect(Reader *reader, gboolean holds, ReadStatus otherwise) {
  if (!holds && reader->status == READ_OK)
    reader->status = otherwise;
  return reader->status == READ_OK;
}

static gboolean has_room(Reader *reader, guint64 count, guint64 limit) {
  return expect(reader, count < limit, READ_TOO_LARGE);
}

static gboolean has_more(const Reader *reader, Column where) {
  return reader->status == READ_OK && cursor_has_more(&reader->chunk.columns[where]);
}

static inline guint64 get_number(Reader *reader, Column where) {
  Cursor *column = &reader->chunk.columns[where];
  if (G_LIKELY(cursor_has_more(column) && *column->at < 0x80))
    return *column->at++;
  guint64 number = cursor_number(column);
  expect(reader, !column->broken, READ_DAMAGED);
  return number;
}

static guint32 get_below(Reader *reader, Column where, guint64 limit) {
  guint64 number = get_number(reader, where);
  return expect(reader, number < limit, READ_DAMAGED) ? (guint32)number : 0;
}

static guint32 get_word(Reader *reader, Column where) {
  return get_below(reader, where, (guint64)G_MAXUINT32 + 1);
}

/* Far enough inside 64 bits that adding an id cannot overflow. */
static gint64 as_difference(Reader *reader, guint64 code) {
  return expect(reader, code >> 40 == 0, READ_DAMAGED) ? unzigzag(code) : 0;
}

static const char *get_text(Reader *reader) {
  const char *text = cursor_text(&reader->chunk.columns[COLUMN_TEXT]);
  expect(reader, !reader->chunk.columns[COLUMN_TEXT].broken, READ_DAMAGED);
  return text;
}

static const char *get_optional_string(Reader *reader, Column where) {
  guint64 reference = get_number(reader, where);
  if (reference == STRING_NONE)
    return NULL;
  guint64 index = reference == STRING_NEXT ? reader->next_string++ : reference - STRING_FIRST;
  reader->last_string = (guint)index;
  return expect(reader, index < reader->strings->len, READ_DAMAGED) ? reader->strings->pdata[index]
                                                                    : NULL;
}

static const char *get_string(Reader *reader, Column where) {
  const char *text = get_optional_string(reader, where);
  expect(reader, text != NULL, READ_DAMAGED);
  return text;
}

static TraceId get_optional_node_id(Reader *reader, Column where) {
  gint64 id = reader->newest_node + as_difference(reader, get_number(reader, where));
  if (expect(reader, id >= -1 && id < trace_n_nodes(reader->trace), READ_DAMAGED))
    reader->newest_node = MAX(reader->newest_node, id);
  return (TraceId)id;
}

static TraceId get_node_id(Reader *reader, Column where) {
  TraceId id = get_optional_node_id(reader, where);
  expect(reader, id != TRACE_NONE, READ_DAMAGED);
  return id;
}

static void read_string(Reader *reader) {
  const char *text = get_text(reader);
  if (has_room(reader, reader->strings->len, MAX_TRACE_NODES))
    g_ptr_array_add(reader->strings, (gpointer)node_table_string(reader->trace->nodes, text));
}

static void read_rule(Reader *reader) {
  TraceRule rule = {0};
  rule.name = get_string(reader, COLUMN_RULES);
  rule.file = get_string(reader, COLUMN_RULES);
  rule.line = get_word(reader, COLUMN_RULES);
  rule.text = get_string(reader, COLUMN_RULES);
  rule.description = get_string(reader, COLUMN_RULES);
  /* A promise that a later release added is one that we cannot hold the rule to. */
  guint32 promise = get_word(reader, COLUMN_RULES);
  rule.promise = promise > PROMISE_CONTEXTUAL ? PROMISE_FAST_MATH : (Promise)promise;
  guint64 ulps = get_number(reader, COLUMN_RULES);
  memcpy(&rule.ulps, &ulps, sizeof ulps);
  if (has_room(reader, trace_n_rules(reader->trace), MAX_TRACE_RULES))
    g_array_append_val(reader->trace->rules, rule);
}

static TraceId get_source(Reader *reader, TraceId user, TraceId *last) {
  guint64 code = get_number(reader, COLUMN_SOURCES);
  gint64 source = code < NEAR_SOURCE ? (gint64)user - 1 - (gint64)code
                                     : *last + as_difference(reader, code - NEAR_SOURCE);
  if (expect(reader, source >= 0 && source < user, READ_DAMAGED) && code >= NEAR_SOURCE)
    *last = (TraceId)source;
  return (TraceId)source;
}

static void read_node(Reader *reader) {
  TraceId id = trace_n_nodes(reader->trace);
  TraceNode node = {0};
  node.op = get_string(reader, COLUMN_OPS);
  guint op = reader->last_string;
  node.dtype = get_string(reader, COLUMN_DTYPES);
  node.arg = get_optional_string(reader, COLUMN_ARGS);
  const Cursor *sources = &reader->chunk.columns[COLUMN_SOURCES];
  node.n_src = get_below(reader, COLUMN_SOURCE_COUNTS, (guint64)(sources->end - sources->at) + 1);
  reader->n_edges += node.n_src;
  if (!has_room(reader, id, MAX_TRACE_NODES) || !has_room(reader, reader->n_edges, MAX_TRACE_EDGES))
    return;
  if (node.n_src > reader->sources->len)
    g_array_set_size(reader->sources, node.n_src);
  for (guint32 i = 0; i < node.n_src; i++)
    g_array_index(reader->sources, TraceId, i) =
        get_source(reader, id, last_far_source(&reader->far_sources, op, i));
  node.src = (const TraceId *)reader->sources->data;
  if (reader->status == READ_OK)
    node_table_append(reader->trace->nodes, &node);
}

static void read_origin(Reader *reader) {
  TraceId node = get_below(reader, COLUMN_ORIGINS, trace_n_nodes(reader->trace));
  TraceOrigin origin;
  origin.line = get_word(reader, COLUMN_ORIGINS);
  origin.column = get_word(reader, COLUMN_ORIGINS);
  origin.length = get_word(reader, COLUMN_ORIGINS);
  if (has_room(reader, reader->trace->origins->len, MAX_TRACE_NODES))
    trace_set_origin(reader->trace, node, origin);
}

static gboolean expect_open_pass(Reader *reader, gboolean open) {
  return expect(reader, (reader->trace->open_pass != TRACE_NONE) == open, READ_DAMAGED);
}

static void read_group(Reader *reader) {
  const char *name = get_string(reader, COLUMN_EVENTS);
  guint32 kernel = get_word(reader, COLUMN_EVENTS) - 1;
  if (expect_open_pass(reader, FALSE) &&
      has_room(reader, trace_n_groups(reader->trace), MAX_TRACE_PASSES))
    trace_open_group(reader->trace, name, kernel);
}

static void read_pass_begin(Reader *reader) {
  Trace *trace = reader->trace;
  const char *name = get_string(reader, COLUMN_EVENTS);
  const char *rule_sets = get_string(reader, COLUMN_EVENTS);
  PassOrder order = get_below(reader, COLUMN_EVENTS, ORDER_PRE_ONCE + 1);
  guint32 flags = get_word(reader, COLUMN_EVENTS);
  TraceId input = get_node_id(reader, COLUMN_BEFORES);
  guint32 depth =
      trace->open_pass == TRACE_NONE ? 0 : trace_pass(trace, trace->open_pass)->depth + 1;
  if (!expect(reader, trace_n_groups(trace) > 0, READ_DAMAGED) ||
      !has_room(reader, trace_n_passes(trace), MAX_TRACE_PASSES) ||
      !has_room(reader, depth, MAX_TRACE_DEPTH))
    return;
  trace_open_pass(trace, name, rule_sets, order, input);
  trace_set_pass_flags(trace, flags);
}

static void read_pass_end(Reader *reader) {
  TraceId output = get_optional_node_id(reader, COLUMN_AFTERS);
  guint64 nanoseconds = get_number(reader, COLUMN_TIMES);
  if (expect_open_pass(reader, TRUE))
    trace_end_pass(reader->trace, output, nanoseconds);
}

static void read_firings(Reader *reader) {
  guint32 count = get_word(reader, COLUMN_EVENTS);
  for (guint32 i = 0; i < count && expect_open_pass(reader, TRUE); i++) {
    guint32 rule = get_below(reader, COLUMN_FIRED_RULES, trace_n_rules(reader->trace));
    TraceId before = get_node_id(reader, COLUMN_BEFORES);
    TraceId after = get_node_id(reader, COLUMN_AFTERS);
    if (has_room(reader, trace_n_steps(reader->trace), MAX_TRACE_STEPS))
      trace_add_firing(reader->trace, rule, before, after);
  }
}

static void read_event(Reader *reader) {
  static void (*const READERS[])(Reader *) = {
      [EVENT_GROUP] = read_group,
      [EVENT_BEGIN_PASS] = read_pass_begin,
      [EVENT_END_PASS] = read_pass_end,
      [EVENT_FIRINGS] = read_firings,
  };
  READERS[get_below(reader, COLUMN_EVENTS, G_N_ELEMENTS(READERS))](reader);
}

static void read_steps(Reader *reader) {
  reader->next_string = reader->strings->len;
  while (has_more(reader, COLUMN_TEXT))
    read_string(reader);
  while (has_more(reader, COLUMN_RULES))
    read_rule(reader);
  while (has_more(reader, COLUMN_OPS))
    read_node(reader);
  while (has_more(reader, COLUMN_ORIGINS))
    read_origin(reader);
  while (has_more(reader, COLUMN_EVENTS))
    read_event(reader);
}

static gboolean chunk_is(const Reader *reader, const char *kind) {
  return g_str_equal(reader->chunk.kind, kind);
}

static void read_attachment(Reader *reader) {
  const char *key = get_text(reader);
  const Cursor *data = &reader->chunk.columns[COLUMN_DATA];
  g_autoptr(GBytes) bytes =
      chunk_is(reader, CHUNK_REMOVAL) ? NULL : g_bytes_new(data->at, (gsize)(data->end - data->at));
  if (reader->status == READ_OK)
    trace_set_attachment(reader->trace, key, bytes);
}

static gboolean next_chunk(Reader *reader) {
  if (reader->status == READ_OK)
    reader->status = chunk_reader_next(reader->chunks, &reader->chunk);
  return reader->status == READ_OK;
}

static void read_chunks(Reader *reader) {
  if (!next_chunk(reader) || !expect(reader, chunk_is(reader, CHUNK_HEAD), READ_DAMAGED))
    return;
  reader->trace = trace_new(get_text(reader));
  while (next_chunk(reader) && !chunk_is(reader, CHUNK_DONE)) {
    if (chunk_is(reader, CHUNK_STEPS))
      read_steps(reader);
    else if (chunk_is(reader, CHUNK_ATTACHMENT) || chunk_is(reader, CHUNK_REMOVAL))
      read_attachment(reader);
    else if (chunk_is(reader, CHUNK_FAILURE))
      trace_set_failure(reader->trace, get_text(reader));
  }
  expect(reader, chunk_reader_at_end(reader->chunks), READ_DAMAGED);
}

static const char *describe_fault(ReadStatus status) {
  return status == READ_TRUNCATED ? "truncated"
         : status == READ_DAMAGED ? "damaged"
                                  : "damaged, or larger than the limit";
}

/* Whether there is anything to show of a file that could not be read to its end. */
static gboolean report_fault(const Reader *reader, const char *name, char **warning,
                             GError **error) {
  const char *fault = describe_fault(reader->status);
  if (reader->trace == NULL || trace_n_passes(reader->trace) == 0)
    return fail(error, ERROR_INPUT, "%s: the trace is %s before its first pass", name, fault);
  if (warning != NULL)
    *warning = g_strdup_printf("%s: the trace is %s; it is shown as far as step %u", name, fault,
                               trace_n_steps(reader->trace));
  g_autoptr(GBytes) mark = g_bytes_new_static(fault, strlen(fault));
  trace_set_attachment(reader->trace, TRACE_INCOMPLETE, mark);
  return TRUE;
}

static gboolean report_old_fault(const Reader *reader, const char *name, char **warning) {
  g_autoptr(GBytes) mark = trace_get_attachment(reader->trace, TRACE_INCOMPLETE);
  if (mark != NULL && warning != NULL)
    *warning =
        g_strdup_printf("%s: the trace is incomplete; it was saved from a damaged file", name);
  return TRUE;
}

gboolean trace_file_recognize(GBytes *bytes) {
  return chunk_file_recognize(bytes);
}

static gboolean read_file(Reader *reader, const char *name, char **warning, GError **error) {
  guint version;
  reader->status = chunk_reader_header(reader->chunks, &version);
  if (reader->status == READ_OK && version > TRACE_FORMAT_VERSION)
    return fail(error, ERROR_INPUT,
                "%s: the trace is from a newer uopviz (format version %u; this one reads up to %d)",
                name, version, TRACE_FORMAT_VERSION);
  read_chunks(reader);
  return reader->status == READ_OK ? report_old_fault(reader, name, warning)
                                   : report_fault(reader, name, warning, error);
}

Trace *trace_file_decode(const char *name, GBytes *bytes, char **warning, GError **error) {
  if (!trace_file_recognize(bytes)) {
    fail(error, ERROR_INPUT, "%s: not a uopviz trace", name);
    return NULL;
  }
  g_auto(Reader) reader = {
      .chunks = chunk_reader_new(bytes), .strings = g_ptr_array_new(), .sources = ids_new()};
  if (!read_file(&reader, name, warning, error))
    return NULL;
  trace_finish(reader.trace);
  return g_steal_pointer(&reader.trace);
}
