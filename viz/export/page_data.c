/* The trace as the HTML page's script reads it (viz/export/page/model.js). Nodes and firings are
 * arrays of numbers, with their text in tables, so that a long trace stays small. */
#include "core/debug/dialects.h"
#include "viz/export/formats.h"
#include "viz/scene/escape.h"
#include "viz/scene/theme.h"

enum { INFIX_COLUMNS = 160, SHOWN_USERS = 2 };
/* Finding a firing's users takes a replay. Firings past this many replayed nodes go without. */
enum { REPLAY_BUDGET = 1000 * 1000 };

typedef struct {
  GHashTable *numbers;
  GPtrArray *entries;
} Table;

typedef struct {
  GString *out;
  Trace *trace;
  const ExportOptions *options;
  Table ops, strings;
  guint replayed;
} Writer;

static Table table_new(void) {
  return (Table){g_hash_table_new(g_str_hash, g_str_equal), g_ptr_array_new_with_free_func(g_free)};
}

static void table_clear(Table *table) {
  g_hash_table_unref(table->numbers);
  g_ptr_array_unref(table->entries);
}

static guint table_number(Table *table, const char *text) {
  if (text == NULL)
    return TRACE_NONE;
  if (!g_hash_table_contains(table->numbers, text)) {
    char *entry = g_strdup(text);
    g_hash_table_insert(table->numbers, entry, GUINT_TO_POINTER(table->entries->len));
    g_ptr_array_add(table->entries, entry);
  }
  return GPOINTER_TO_UINT(g_hash_table_lookup(table->numbers, text));
}

/* JSON */

static void separate(GString *out) {
  if (strchr("[{:", out->str[out->len - 1]) == NULL)
    g_string_append_c(out, ',');
}

static void put_raw(Writer *writer, const char *json) {
  separate(writer->out);
  g_string_append(writer->out, json);
}

static void end_array(Writer *writer) {
  g_string_append_c(writer->out, ']');
}

static void put_number(Writer *writer, guint32 number) {
  separate(writer->out);
  append_json_number(writer->out, number);
}

static void put_text(Writer *writer, const char *text) {
  separate(writer->out);
  append_json_string(writer->out, text);
}

static void put_member(Writer *writer, const char *key, const char *text) {
  put_text(writer, key);
  g_string_append_c(writer->out, ':');
  put_text(writer, text);
}

/* The trace */

static void begin_node(Writer *writer, const TraceNode *node) {
  put_raw(writer, "[");
  put_number(writer, table_number(&writer->ops, node->op));
  put_number(writer, table_number(&writer->strings, node->dtype));
}

static void put_nodes(Writer *writer) {
  put_raw(writer, "\"nodes\":[");
  for (TraceId id = 0; id < trace_n_nodes(writer->trace); id++) {
    const TraceNode *node = trace_node(writer->trace, id);
    g_autofree char *name = infix_name(dialect_of(writer->trace)->ops, node);
    begin_node(writer, node);
    put_number(writer, table_number(&writer->strings, node->arg));
    put_number(writer, table_number(&writer->strings, name));
    for (guint32 i = 0; i < node->n_src; i++)
      put_number(writer, node->src[i]);
    end_array(writer);
  }
  end_array(writer);
}

static void put_rules(Writer *writer) {
  put_raw(writer, "\"rules\":[");
  for (guint32 i = 0; i < trace_n_rules(writer->trace); i++) {
    const TraceRule *rule = trace_rule(writer->trace, i);
    g_autofree char *where = trace_rule_where(rule);
    put_raw(writer, "{");
    put_member(writer, "name", rule->name);
    put_member(writer, "where", where);
    put_member(writer, "description", rule->description);
    put_member(writer, "text", rule->text);
    g_string_append_c(writer->out, '}');
  }
  end_array(writer);
}

static void put_groups(Writer *writer) {
  put_raw(writer, "\"groups\":[");
  for (guint32 i = 0; i < trace_n_groups(writer->trace); i++)
    put_text(writer, trace_group(writer->trace, i)->name);
  end_array(writer);
}

/* Returns each pass's position in the list, or TRACE_NONE for one that is left out. */
static guint32 *put_passes(Writer *writer) {
  guint32 *positions = g_new(guint32, trace_n_passes(writer->trace)), count = 0;
  TraceId input = TRACE_NONE;
  put_raw(writer, "\"passes\":[");
  for (guint32 i = 0; i < trace_n_passes(writer->trace); i++) {
    const TracePass *pass = trace_pass(writer->trace, i);
    positions[i] = TRACE_NONE;
    if (!export_includes(writer->options, trace_group(writer->trace, pass->group)))
      continue;
    input = count == 0 ? pass->input : input;
    positions[i] = count++;
    put_raw(writer, "[");
    put_text(writer, pass->name);
    put_number(writer, pass->depth);
    put_number(writer, pass->group);
    end_array(writer);
  }
  end_array(writer);
  put_raw(writer, "\"input\":");
  put_number(writer, input);
  return positions;
}

static void put_infix(Writer *writer, TraceId node) {
  g_autofree char *text = trace_infix(writer->trace, node, INFIX_COLUMNS);
  put_number(writer, table_number(&writer->strings, text));
}

static guint operand_position(const Vertex *user, guint source) {
  guint position = 0;
  while (user->src[position] != source)
    position++;
  return user->node->n_src > 1 ? position : TRACE_NONE;
}

/* The start of a path from the firing to the root. */
static void put_users(Writer *writer, guint32 step) {
  g_autoptr(Subject) subject = subject_new(writer->trace, step, MOMENT_BEFORE_STEP);
  writer->replayed += subject->n_vertices;
  guint at = subject->focus;
  for (guint i = 0; i < SHOWN_USERS && subject->vertices[at].n_users > 0; i++) {
    const Vertex *user = &subject->vertices[subject->vertices[at].users[0]];
    begin_node(writer, user->node);
    put_number(writer, operand_position(user, at));
    end_array(writer);
    at = subject->vertices[at].users[0];
  }
}

static void put_firings(Writer *writer, const guint32 *pass_positions) {
  put_raw(writer, "\"firings\":[");
  for (guint32 step = 1; step <= trace_n_steps(writer->trace); step++) {
    const TraceFiring *firing = trace_firing(writer->trace, step);
    guint32 fields[] = {step, pass_positions[firing->pass], firing->rule, firing->before,
                        firing->after};
    if (pass_positions[firing->pass] == TRACE_NONE)
      continue;
    put_raw(writer, "[");
    for (guint i = 0; i < G_N_ELEMENTS(fields); i++)
      put_number(writer, fields[i]);
    put_infix(writer, firing->before);
    put_infix(writer, firing->after);
    if (writer->replayed < REPLAY_BUDGET)
      put_users(writer, step);
    end_array(writer);
  }
  end_array(writer);
}

/* The window keeps notes and bookmarks in the trace's attachment "view". */
static void put_notes(Writer *writer) {
  g_autoptr(GBytes) bytes = trace_get_attachment(writer->trace, "view");
  g_autoptr(GVariant) view =
      bytes == NULL
          ? NULL
          : g_variant_ref_sink(g_variant_new_from_bytes(G_VARIANT_TYPE_VARDICT, bytes, FALSE));
  g_autoptr(GVariantDict) fields = g_variant_dict_new(view);
  g_autoptr(GVariantIter) bookmarks = NULL;
  const char *note = "";
  guint32 step = 0;
  g_variant_dict_lookup(fields, "notes", "&s", &note);
  put_member(writer, "notes", note);
  g_variant_dict_lookup(fields, "bookmarks", "a(us)", &bookmarks);
  put_raw(writer, "\"bookmarks\":[");
  while (bookmarks != NULL && g_variant_iter_next(bookmarks, "(u&s)", &step, &note)) {
    put_raw(writer, "[");
    put_number(writer, MIN(step, trace_n_steps(writer->trace)));
    put_text(writer, note);
    end_array(writer);
  }
  end_array(writer);
}

static void put_tables(Writer *writer) {
  put_raw(writer, "\"ops\":[");
  for (guint i = 0; i < writer->ops.entries->len; i++) {
    put_raw(writer, "[");
    put_text(writer, writer->ops.entries->pdata[i]);
    put_number(writer,
               op_traits(dialect_of(writer->trace)->ops, writer->ops.entries->pdata[i])->family);
    end_array(writer);
  }
  end_array(writer);
  put_raw(writer, "\"strings\":[");
  for (guint i = 0; i < writer->strings.entries->len; i++)
    put_text(writer, writer->strings.entries->pdata[i]);
  end_array(writer);
}

void export_page_data(GString *out, Trace *trace, const ExportOptions *options) {
  Writer writer = {out, trace, options, table_new(), table_new()};
  g_string_append_printf(out, "{\"step\":%u,\"steps\":%u", options->step, trace_n_steps(trace));
  put_member(&writer, "title", options->title);
  put_member(&writer, "failure", trace_failure(trace));
  put_nodes(&writer);
  put_rules(&writer);
  put_groups(&writer);
  g_autofree guint32 *pass_positions = put_passes(&writer);
  put_firings(&writer, pass_positions);
  put_notes(&writer);
  put_tables(&writer);
  g_string_append_c(out, '}');
  table_clear(&writer.ops);
  table_clear(&writer.strings);
}
