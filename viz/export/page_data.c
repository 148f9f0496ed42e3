/* The trace as the HTML page's script reads it (viz/export/page/model.js). Nodes, passes and
 * firings are arrays of numbers, with their text in tables, so that a long trace stays small. All
 * text loses its folders on the way. */
#include "core/debug/dialects.h"
#include "core/dialect/loops.h"
#include "core/dialect/shapes.h"
#include "core/trace/verdict.h"
#include "core/trace/walk.h"
#include "viz/export/folders.h"
#include "viz/export/formats.h"
#include "viz/scene/escape.h"
#include "viz/scene/theme.h"
#include "viz/scene/units.h"

enum { INFIX_COLUMNS = 120, SHOWN_USERS = 2, MAX_BOOKMARKS = 500 };
/* Finding a firing's users takes a replay. Firings past this many replayed nodes go without. */
enum { REPLAY_BUDGET = 1000 * 1000 };
/* Groups past this many lines of loop nests go without. */
enum { NEST_BUDGET = 200 * 1000 };

typedef struct {
  GHashTable *numbers;
  GPtrArray *entries;
} Table;

typedef struct {
  GString *out;
  Trace *trace;
  const Folders *folders;
  Table ops, strings;
  guint replayed, nest_lines;
} Writer;

static Table table_new(void) {
  return (Table){g_hash_table_new(g_str_hash, g_str_equal), g_ptr_array_new_with_free_func(g_free)};
}

static void table_clear(Table *table) {
  g_hash_table_unref(table->numbers);
  g_ptr_array_unref(table->entries);
}

static guint table_number(Table *table, const char *text) {
  gpointer number = NULL;
  if (text == NULL)
    return TRACE_NONE;
  if (g_hash_table_lookup_extended(table->numbers, text, NULL, &number))
    return GPOINTER_TO_UINT(number);
  char *entry = g_strdup(text);
  g_hash_table_insert(table->numbers, entry, GUINT_TO_POINTER(table->entries->len));
  g_ptr_array_add(table->entries, entry);
  return table->entries->len - 1;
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

static void put_key(Writer *writer, const char *key) {
  separate(writer->out);
  g_string_append_printf(writer->out, "\"%s\":", key);
}

static void end_array(Writer *writer) {
  g_string_append_c(writer->out, ']');
}

static void end_object(Writer *writer) {
  g_string_append_c(writer->out, '}');
}

static void put_number(Writer *writer, guint32 number) {
  separate(writer->out);
  append_json_number(writer->out, number);
}

static void put_number_member(Writer *writer, const char *key, guint32 number) {
  put_key(writer, key);
  put_number(writer, number);
}

/* Takes `text`. */
static void put_taken(Writer *writer, char *text) {
  separate(writer->out);
  append_json_string(writer->out, text);
  g_free(text);
}

static void put_text(Writer *writer, const char *text) {
  put_taken(writer, folders_shorten_all(writer->folders, text));
}

static void put_member(Writer *writer, const char *key, const char *text) {
  put_key(writer, key);
  put_text(writer, text);
}

static void put_path(Writer *writer, const char *key, const char *path) {
  put_key(writer, key);
  put_taken(writer, folders_shorten_path(writer->folders, path));
}

static void put_users_text(Writer *writer, const char *key, const char *text) {
  put_key(writer, key);
  put_taken(writer, folders_shorten_known(writer->folders, text));
}

static void put_string_number(Writer *writer, const char *text) {
  put_number(writer, table_number(&writer->strings, text));
}

/* The trace */

static void begin_node(Writer *writer, const TraceNode *node) {
  put_raw(writer, "[");
  put_number(writer, table_number(&writer->ops, node->op));
  g_autofree char *type = format_type(node->dtype);
  put_string_number(writer, type);
}

static void put_nodes(Writer *writer) {
  const Dialect *dialect = dialect_of(writer->trace);
  g_autoptr(Shapes) shapes = shapes_new(dialect, writer->trace);
  put_raw(writer, "\"nodes\":[");
  for (TraceId id = 0; id < trace_n_nodes(writer->trace); id++) {
    const TraceNode *node = trace_node(writer->trace, id);
    const TraceShape *shape = shapes_of(shapes, id);
    g_autofree char *name = infix_name(dialect->ops, node);
    g_autofree char *sizes = shape != NULL && shape->rank > 0 ? trace_shape_text(shape) : NULL;
    begin_node(writer, node);
    put_string_number(writer, node->arg);
    put_string_number(writer, name);
    put_string_number(writer, sizes);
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
    put_path(writer, "where", where);
    put_member(writer, "description", rule->description);
    put_users_text(writer, "text", rule->text);
    end_object(writer);
  }
  end_array(writer);
}

static char *code_of(Trace *trace, const TraceGroup *group) {
  g_autofree char *key = g_strdup_printf("code/%u", group->kernel);
  g_autoptr(GBytes) code = trace_get_attachment(trace, key);
  if (code == NULL || g_bytes_get_size(code) == 0)
    return NULL;
  return g_utf8_make_valid(g_bytes_get_data(code, NULL), (gssize)g_bytes_get_size(code));
}

static void put_first_graph(Writer *writer, const Schedules *schedules, const TraceGroup *group) {
  g_autoptr(LoopNest) nest = loop_nest_new(schedules, group->first_pass,
                                           trace_pass(writer->trace, group->first_pass)->input);
  g_autofree char *text = loop_nest_text(nest);
  writer->nest_lines += nest->lines->len + 1;
  put_member(writer, "loops", text);
}

/* Without the program's text, each has its first graph as text. */
static void put_groups(Writer *writer, gboolean has_text) {
  g_autoptr(Schedules) schedules =
      has_text ? NULL : schedules_read(dialect_of(writer->trace), writer->trace);
  g_autoptr(IdMap) kernels = id_map_new();
  put_raw(writer, "\"groups\":[");
  for (guint32 i = 0; i < trace_n_groups(writer->trace); i++) {
    const TraceGroup *group = trace_group(writer->trace, i);
    gboolean is_new = group->kernel != TRACE_NONE && id_map_add(kernels, group->kernel, i);
    g_autofree char *code = is_new ? code_of(writer->trace, group) : NULL;
    g_autofree char *origin = trace_group_origin(writer->trace, i);
    put_raw(writer, "{");
    put_member(writer, "name", group->name);
    put_number_member(writer, "kernel", group->kernel);
    put_path(writer, "origin", origin);
    put_member(writer, "code", code);
    if (!has_text && group->n_passes > 0 && writer->nest_lines < NEST_BUDGET)
      put_first_graph(writer, schedules, group);
    end_object(writer);
  }
  end_array(writer);
}

static void put_passes(Writer *writer) {
  put_raw(writer, "\"passes\":[");
  for (guint32 i = 0; i < trace_n_passes(writer->trace); i++) {
    const TracePass *pass = trace_pass(writer->trace, i);
    guint32 fields[] = {pass->group, pass->parent, pass->input, pass->first_step, pass->end_step};
    put_raw(writer, "[");
    put_string_number(writer, pass->name);
    for (guint j = 0; j < G_N_ELEMENTS(fields); j++)
      put_number(writer, fields[j]);
    end_array(writer);
  }
  end_array(writer);
}

static void put_summary(Writer *writer, const TraceFiring *firing) {
  g_auto(InfixChange) change = infix_change(dialect_of(writer->trace)->ops, writer->trace,
                                            firing->before, firing->after, INFIX_COLUMNS);
  put_string_number(writer, change.before);
  put_string_number(writer, change.after);
  put_raw(writer, "[");
  for (guint i = 0; i < change.elided->len; i++)
    put_number(writer, ids_at(change.elided, i));
  end_array(writer);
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

static void put_firings(Writer *writer, guint32 first_shown) {
  put_raw(writer, "\"firings\":[");
  for (guint32 step = 1; step <= trace_n_steps(writer->trace); step++) {
    const TraceFiring *firing = trace_firing(writer->trace, step);
    guint32 fields[] = {firing->pass, firing->rule, firing->before, firing->after};
    put_raw(writer, "[");
    for (guint i = 0; i < G_N_ELEMENTS(fields); i++)
      put_number(writer, fields[i]);
    put_summary(writer, firing);
    if (writer->replayed < REPLAY_BUDGET || step == first_shown)
      put_users(writer, step);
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

/* The report */

static void put_file(Writer *writer, const TextFile *file) {
  put_raw(writer, "{");
  put_path(writer, "name", file->name);
  put_users_text(writer, "text", file->text);
  end_object(writer);
}

/* The kernel's text, and then the user's rules. */
static void put_files(Writer *writer, const Recipe *recipe) {
  put_raw(writer, "\"files\":[");
  if (recipe != NULL && recipe->source != NULL) {
    put_file(writer, recipe->source);
    for (guint i = 0; i < recipe->user_rules->len; i++)
      put_file(writer, recipe->user_rules->pdata[i]);
  }
  end_array(writer);
}

static void put_entry(Writer *writer, const VerdictEntry *entry) {
  static const char *const kinds[N_ENTRY_KINDS] = {"wrong", "unjudged", "suspect"};
  put_raw(writer, "{");
  put_member(writer, "kind", kinds[entry->kind]);
  put_number_member(writer, "pass", entry->pass);
  put_number_member(writer, "step", entry->step);
  put_member(writer, "evidence", entry->evidence);
  put_raw(writer, "\"values\":[");
  for (guint i = 0; i < entry->values->len; i++) {
    const EntryValue *value = &g_array_index(entry->values, EntryValue, i);
    put_raw(writer, "[");
    put_number(writer, value->node);
    put_text(writer, value->text);
    end_array(writer);
  }
  end_array(writer);
  end_object(writer);
}

static void put_verdict(Writer *writer, const TraceVerdict *verdict) {
  g_autofree char *headline = verdict_headline(verdict, writer->trace);
  put_raw(writer, "\"verdict\":{");
  put_member(writer, "word", verdict->word);
  put_member(writer, "headline", headline);
  put_member(writer, "details", verdict->details);
  put_raw(writer, "\"entries\":[");
  for (guint i = 0; i < verdict->entries->len; i++)
    put_entry(writer, verdict->entries->pdata[i]);
  end_array(writer);
  end_object(writer);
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
  put_users_text(writer, "notes", note);
  g_variant_dict_lookup(fields, "bookmarks", "a(us)", &bookmarks);
  put_raw(writer, "\"bookmarks\":[");
  for (guint count = 0; bookmarks != NULL && count < MAX_BOOKMARKS &&
                        g_variant_iter_next(bookmarks, "(u&s)", &step, &note);
       count++) {
    put_raw(writer, "{");
    put_number_member(writer, "step", MIN(step, trace_n_steps(writer->trace)));
    put_users_text(writer, "note", note);
    end_object(writer);
  }
  end_array(writer);
}

/* A finding with no firing is shown at the input of its pass. */
static guint32 put_start(Writer *writer, const ExportOptions *options,
                         const TraceVerdict *verdict) {
  const VerdictEntry *wrong =
      verdict != NULL && !options->is_step_chosen ? verdict_first_wrong(verdict) : NULL;
  guint32 step = wrong != NULL ? wrong->step : options->step;
  put_raw(writer, "\"start\":{");
  put_number_member(writer, "step", step);
  put_number_member(writer, "pass", wrong != NULL ? wrong->pass : 0);
  end_object(writer);
  return step;
}

void export_page_data(GString *out, Trace *trace, const ExportOptions *options) {
  g_autoptr(GBytes) encoded = trace_get_attachment(trace, "recipe");
  g_autoptr(Recipe) recipe = encoded != NULL ? recipe_decode(encoded, NULL) : NULL;
  g_autoptr(Folders) folders = folders_new(trace, recipe);
  g_autoptr(TraceVerdict) verdict = trace_verdict(trace);
  Writer writer = {out, trace, folders, table_new(), table_new()};
  g_string_append_c(out, '{');
  put_path(&writer, "title", options->title);
  put_member(&writer, "failure", trace_failure(trace));
  guint32 first_shown = put_start(&writer, options, verdict);
  if (verdict != NULL)
    put_verdict(&writer, verdict);
  put_notes(&writer);
  put_files(&writer, recipe);
  put_nodes(&writer);
  put_rules(&writer);
  put_groups(&writer, recipe != NULL && recipe->source != NULL);
  put_passes(&writer);
  put_firings(&writer, first_shown);
  put_tables(&writer);
  end_object(&writer);
  table_clear(&writer.ops);
  table_clear(&writer.strings);
}
