#include "core/trace/file.h"

#include "core/debug/dialects.h"
#include "core/trace/format/layout.h"
#include "core/trace/replay.h"
#include "tests/support/test.h"
#include "tests/trace/sample.h"

static void describe_structure(GString *out, const Trace *trace) {
  for (guint32 i = 0; i < trace_n_rules(trace); i++) {
    const TraceRule *rule = trace_rule(trace, i);
    g_string_append_printf(out, "%s %s %u %s %s %d %g\n", rule->name, rule->file, rule->line,
                           rule->text, rule->description, rule->promise, rule->ulps);
  }
  for (guint32 i = 0; i < trace_n_passes(trace); i++) {
    const TracePass *pass = trace_pass(trace, i);
    const TraceGroup *group = trace_group(trace, pass->group);
    g_string_append_printf(out, "%s %u %s %s %d %u %u %u %u %u %" G_GUINT64_FORMAT "\n",
                           group->name, group->kernel, pass->name, pass->rule_sets, pass->order,
                           pass->parent, pass->input, pass->output, pass->first_step,
                           pass->end_step, pass->nanoseconds);
  }
}

/* All that a trace holds, through its public interface. */
static char *describe(Trace *trace) {
  GString *out = g_string_new(trace_failure(trace));
  describe_structure(out, trace);
  for (TraceId id = 0; id < trace_n_nodes(trace); id++) {
    const TraceOrigin *origin = trace_origin(trace, id);
    trace_append_node_line(out, trace, id);
    if (origin != NULL)
      g_string_append_printf(out, " at %u %u %u", origin->line, origin->column, origin->length);
  }
  for (guint32 step = 1; step <= trace_n_steps(trace); step++) {
    const TraceFiring *firing = trace_firing(trace, step);
    g_string_append_printf(out, "%u %u %u %u\n", firing->pass, firing->rule, firing->before,
                           firing->after);
  }
  g_auto(GStrv) keys = trace_attachment_keys(trace);
  for (char **key = keys; *key != NULL; key++) {
    g_autoptr(GBytes) data = trace_get_attachment(trace, *key);
    g_string_append_printf(out, "%s %zu %u\n", *key, g_bytes_get_size(data), g_bytes_hash(data));
  }
  return g_string_free(out, FALSE);
}

static void assert_holds(GBytes *file, Trace *expected) {
  g_autofree char *warning = NULL;
  g_autoptr(Trace) loaded = trace_file_decode("t", file, &warning, NULL);
  g_assert_null(warning);
  g_autofree char *was = describe(expected), *is = describe(loaded);
  g_assert_cmpstr(was, ==, is);
}

static void check_round_trip(Trace *trace) {
  g_autoptr(GBytes) file = trace_file_encode(trace);
  assert_holds(file, trace);
}

TEST("/trace/file/round-trip") {
  g_autoptr(Trace) trace = sample_varied(5000);
  check_round_trip(trace);
  sample_each_example(check_round_trip);
}

static void append_piece(GByteArray *file, GBytes *piece) {
  g_byte_array_append(file, g_bytes_get_data(piece, NULL), (guint)g_bytes_get_size(piece));
  g_bytes_unref(piece);
}

TEST("/trace/file/stream") {
  g_autoptr(Trace) trace = sample_new();
  g_autoptr(TraceWriter) writer = trace_writer_new(trace);
  g_autoptr(GByteArray) file = g_byte_array_new();
  g_autoptr(GBytes) note = g_bytes_new_static("note", 4);
  TraceId x = sample_variable(trace, "x");
  trace_set_attachment(trace, "gone", note);
  trace_begin_pass(trace, "pass", "", ORDER_POST, sample_binary(trace, "ADD", x, x));
  trace_add_firing(trace, 0, x, sample_number(trace, 3));
  append_piece(file, trace_writer_flush(writer));

  g_autoptr(GBytes) so_far = g_bytes_new(file->data, file->len);
  g_autofree char *warning = NULL;
  g_autoptr(Trace) crashed = trace_file_decode("t", so_far, &warning, NULL);
  assert_contains(warning, "truncated");
  assert_infix(crashed, trace_pass(crashed, 0)->output, "3 + 3");

  trace_set_attachment(trace, "gone", NULL);
  trace_set_attachment(trace, "kept", note);
  trace_finish(trace);
  append_piece(file, trace_writer_close(writer));
  g_autoptr(GBytes) whole = g_bytes_new(file->data, file->len);
  assert_holds(whole, trace);
}

/* Returns how many steps were saved, or -1 if the damage did no harm. */
static gint64 open_broken(GBytes *file) {
  g_autofree char *warning = NULL;
  g_autoptr(GError) error = NULL;
  g_autoptr(Trace) trace = trace_file_decode("bad.uoptrace", file, &warning, &error);
  if (trace != NULL && warning == NULL)
    return -1;
  const char *message = trace == NULL ? error->message : warning;
  g_assert_true(g_regex_match_simple("^bad.uoptrace: .*(damaged|truncated|not a uopviz trace)",
                                     message, 0, 0));
  if (trace != NULL)
    replay_step(trace, trace_n_steps(trace));
  return trace == NULL ? 0 : trace_n_steps(trace);
}

TEST("/trace/file/every-cut") {
  g_autoptr(Trace) trace = sample_varied(500);
  g_autoptr(GBytes) file = trace_file_encode(trace);
  gint64 saved = 0;
  for (gsize size = 0; size < g_bytes_get_size(file); size++) {
    g_autoptr(GBytes) cut = g_bytes_new(g_bytes_get_data(file, NULL), size);
    gint64 steps = open_broken(cut);
    g_assert_cmpint(steps, >=, saved);
    g_assert_true(steps > 0 || size < g_bytes_get_size(file) * 2 / 3);
    saved = steps;
  }
  g_assert_cmpint(saved, ==, trace_n_steps(trace));
}

TEST("/trace/file/every-flipped-bit") {
  g_autoptr(Trace) trace = sample_varied(10);
  g_autoptr(GBytes) file = trace_file_encode(trace);
  gsize size = g_bytes_get_size(file);
  for (gsize bit = 0; bit < 8 * size; bit++) {
    guint8 *data = g_memdup2(g_bytes_get_data(file, NULL), size);
    data[bit / 8] ^= 1 << bit % 8;
    g_autoptr(GBytes) broken = g_bytes_new_take(data, size);
    if (open_broken(broken) < 0)
      assert_holds(broken, trace);
  }
}

/* The file again, with good checksums, after `edit` has had each chunk's columns. */
typedef void (*Edit)(ChunkWriter *writer, const char *kind, gpointer data);

static GBytes *rewritten(GBytes *file, guint version, Edit edit, gpointer data) {
  ChunkReader *reader = chunk_reader_new(file);
  ChunkWriter *writer = chunk_writer_new(version, 1);
  g_assert_cmpint(chunk_reader_header(reader, &version), ==, READ_OK);
  for (Chunk chunk; chunk_reader_next(reader, &chunk) == READ_OK;) {
    for (guint i = 0; i < MAX_COLUMNS; i++)
      g_string_append_len(chunk_writer_column(writer, i), (const char *)chunk.columns[i].at,
                          chunk.columns[i].end - chunk.columns[i].at);
    edit(writer, chunk.kind, data);
    chunk_writer_emit(writer, chunk.kind);
  }
  GBytes *result = chunk_writer_take(writer);
  chunk_writer_free(writer);
  chunk_reader_free(reader);
  return result;
}

static void extend(ChunkWriter *writer, const char *kind, gpointer data) {
  g_string_append(chunk_writer_column(writer, MAX_COLUMNS - 1), "a later column");
  if (g_str_equal(kind, CHUNK_DONE))
    chunk_writer_emit(writer, "NEW!");
}

TEST("/trace/file/later-releases") {
  g_autoptr(Trace) trace = sample_varied(10);
  g_autoptr(GBytes) file = trace_file_encode(trace);
  g_autoptr(GBytes) extended = rewritten(file, TRACE_FORMAT_VERSION, extend, NULL);
  assert_holds(extended, trace);

  g_autoptr(GBytes) newer = rewritten(file, TRACE_FORMAT_VERSION + 1, extend, NULL);
  g_autoptr(GError) error = NULL;
  g_assert_null(trace_file_decode("t", newer, NULL, &error));
  assert_contains(error->message, "newer uopviz");
}

static void garble(ChunkWriter *writer, const char *kind, gpointer random) {
  GString *column =
      chunk_writer_column(writer, (guint)g_rand_int_range(random, 0, COLUMN_AFTERS + 1));
  if (column->len > 0 && g_str_equal(kind, CHUNK_STEPS))
    column->str[g_rand_int_range(random, 0, (gint32)column->len)] =
        (char)g_rand_int_range(random, 0, g_rand_boolean(random) ? 8 : 256);
}

TEST("/trace/file/wrong-contents-with-right-checksums") {
  g_autoptr(Trace) trace = sample_varied(20);
  g_autoptr(GBytes) file = trace_file_encode(trace);
  g_autoptr(GRand) random = test_random();
  guint replayed = 0;
  for (guint round = 0; round < test_rounds(2000); round++) {
    g_autoptr(GBytes) garbled = rewritten(file, TRACE_FORMAT_VERSION, garble, random);
    g_autoptr(Trace) loaded = trace_file_decode("t", garbled, NULL, NULL);
    for (guint32 step = 1; loaded != NULL && step <= trace_n_steps(loaded); step++) {
      g_autoptr(Change) change = replay_change(loaded, step);
      g_assert_true(trace_has_node(loaded, change->new_root));
      g_assert_cmpuint(trace_firing(loaded, step)->rule, <, trace_n_rules(loaded));
      replayed++;
    }
  }
  g_assert_cmpuint(replayed, >, test_rounds(2000));
}
