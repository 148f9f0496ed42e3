/* Written by hand, a node or a firing to a line: a JSON library would first build a tree many times
 * the size of the trace. */
#include "core/trace/json.h"
#include "core/debug/dialects.h"
#include "core/dialect/shapes.h"
#include "core/trace/file.h"
#include "viz/export/formats.h"
#include "viz/scene/escape.h"

typedef struct {
  GString *out;
  Trace *trace;
  const ExportOptions *options;
  GStrv rule_keys; /* for each rule, its "rule" and "where" members */
} Writer;

static void put_text(GString *out, const char *before, const char *text) {
  g_string_append(out, before);
  append_json_string(out, text);
}

static void put_number(GString *out, const char *before, guint32 number) {
  g_string_append(out, before);
  append_json_number(out, number);
}

/* Starts an element of an array on a line of its own. */
static void next_element(GString *out) {
  g_string_append(out, out->str[out->len - 1] == '[' ? "\n" : ",\n");
}

static void put_shape(GString *out, const TraceShape *shape) {
  g_string_append(out, shape != NULL ? ",\"shape\":[" : ",\"shape\":null");
  for (guint i = 0; shape != NULL && i < shape->rank; i++) {
    g_string_append(out, i > 0 ? "," : "");
    if (shape->sizes[i].text != NULL)
      append_json_string(out, shape->sizes[i].text);
    else
      g_string_append_printf(out, "%" G_GINT64_FORMAT, shape->sizes[i].number);
  }
  g_string_append(out, shape != NULL ? "]" : "");
}

static void put_node(GString *out, TraceId id, const TraceNode *node, const TraceShape *shape) {
  next_element(out);
  put_number(out, "{\"id\":", id);
  put_text(out, ",\"op\":", node->op);
  put_text(out, ",\"dtype\":", node->dtype);
  g_string_append(out, ",\"src\":[");
  for (guint32 i = 0; i < node->n_src; i++)
    put_number(out, i > 0 ? "," : "", node->src[i]);
  put_text(out, "],\"arg\":", node->arg);
  put_shape(out, shape);
  g_string_append_c(out, '}');
}

static void put_where(GString *out, const TraceRule *rule) {
  g_autofree char *where = trace_rule_where(rule);
  put_text(out, ",\"where\":", where);
}

static void put_rule(GString *out, const TraceRule *rule) {
  next_element(out);
  put_text(out, "{\"name\":", rule->name);
  put_where(out, rule);
  put_text(out, ",\"description\":", rule->description);
  put_text(out, ",\"text\":", rule->text);
  put_text(out, ",\"promise\":", PROMISE_NAMES[rule->promise]);
  char ulps[G_ASCII_DTOSTR_BUF_SIZE];
  if (rule->ulps > 0)
    g_string_append_printf(out, ",\"ulps\":%s",
                           g_ascii_dtostr(ulps, sizeof ulps, MIN(rule->ulps, G_MAXDOUBLE)));
  g_string_append_c(out, '}');
}

static GStrv make_rule_keys(const Trace *trace) {
  GStrv keys = g_new0(char *, (gsize)trace_n_rules(trace) + 1);
  for (guint32 i = 0; i < trace_n_rules(trace); i++) {
    GString *text = g_string_new(NULL);
    put_text(text, ",\"rule\":", trace_rule(trace, i)->name);
    put_where(text, trace_rule(trace, i));
    keys[i] = g_string_free(text, FALSE);
  }
  return keys;
}

static void put_firings(const Writer *writer, guint32 index) {
  const TracePass *pass = trace_pass(writer->trace, index);
  for (guint32 step = pass->first_step; step < pass->end_step; step++) {
    const TraceFiring *firing = trace_firing(writer->trace, step);
    if (firing->pass != index)
      continue;
    next_element(writer->out);
    put_number(writer->out, "{\"step\":", step);
    g_string_append(writer->out, writer->rule_keys[firing->rule]);
    put_number(writer->out, ",\"before\":", firing->before);
    put_number(writer->out, ",\"after\":", firing->after);
    g_string_append_c(writer->out, '}');
  }
}

static void put_pass(const Writer *writer, const TraceGroup *group, guint32 index) {
  const TracePass *pass = trace_pass(writer->trace, index);
  GString *out = writer->out;
  next_element(out);
  put_text(out, "{\"name\":", pass->name);
  put_number(out, ",\"depth\":", pass->depth);
  put_number(out, ",\"parent\":",
             pass->parent == TRACE_NONE ? TRACE_NONE : pass->parent - group->first_pass);
  put_number(out, ",\"input\":", pass->input);
  put_number(out, ",\"output\":", pass->output);
  put_number(out, ",\"first_step\":", pass->first_step);
  put_text(out, ",\"rule_sets\":", pass->rule_sets);
  put_text(out, ",\"order\":", PASS_ORDER_NAMES[pass->order]);
  g_string_append(out, pass->flags & PASS_RETYPES ? ",\"retypes\":true" : "");
  g_string_append(out, pass->flags & PASS_SKIPS_CALLS ? ",\"skips_calls\":true" : "");
  if (writer->options->timings)
    g_string_append_printf(out, ",\"nanoseconds\":%" G_GUINT64_FORMAT, pass->nanoseconds);
  g_string_append(out, ",\"firings\":[");
  put_firings(writer, index);
  g_string_append(out, "]}");
}

/* NULL if the trace has none. */
static char *code_of(Trace *trace, guint32 kernel) {
  g_autofree char *key = g_strdup_printf("code/%u", kernel);
  g_autoptr(GBytes) code = trace_get_attachment(trace, key);
  gsize length = code != NULL ? g_bytes_get_size(code) : 0;
  return length > 0 ? g_utf8_make_valid(g_bytes_get_data(code, NULL), (gssize)length) : NULL;
}

static void put_group(const Writer *writer, guint32 index) {
  const TraceGroup *group = trace_group(writer->trace, index);
  g_autofree char *origin = trace_group_origin(writer->trace, index);
  g_autofree char *code = code_of(writer->trace, group->kernel);
  next_element(writer->out);
  put_text(writer->out, "{\"name\":", group->name);
  put_number(writer->out, ",\"kernel\":", group->kernel);
  put_text(writer->out, ",\"where\":", origin);
  put_text(writer->out, ",\"source\":", code);
  g_string_append(writer->out, ",\"passes\":[");
  for (guint32 i = 0; i < group->n_passes; i++)
    put_pass(writer, group, group->first_pass + i);
  g_string_append(writer->out, "]}");
}

void export_json(GString *out, Trace *trace, const ExportOptions *options) {
  g_auto(GStrv) rule_keys = make_rule_keys(trace);
  g_autoptr(Shapes) shapes = shapes_new(dialect_of(trace), trace);
  Writer writer = {out, trace, options, rule_keys};
  put_number(out, "{\"version\":", TRACE_JSON_VERSION);
  put_text(out, ",\"producer\":", trace_producer(trace));
  put_text(out, ",\"failure\":", trace_failure(trace));
  g_autoptr(GBytes) mark = trace_get_attachment(trace, TRACE_INCOMPLETE);
  g_autofree char *fault =
      mark != NULL && g_bytes_get_size(mark) > 0
          ? g_utf8_make_valid(g_bytes_get_data(mark, NULL), (gssize)g_bytes_get_size(mark))
          : NULL;
  if (fault != NULL)
    put_text(out, ",\"incomplete\":", fault);
  g_string_append(out, ",\n\"rules\":[");
  for (guint32 i = 0; i < trace_n_rules(trace); i++)
    put_rule(out, trace_rule(trace, i));
  g_string_append(out, "],\n\"nodes\":[");
  for (TraceId id = 0; id < trace_n_nodes(trace); id++)
    put_node(out, id, trace_node(trace, id), shapes_of(shapes, id));
  g_string_append(out, "],\n\"groups\":[");
  for (guint32 i = 0; i < trace_n_groups(trace); i++)
    put_group(&writer, i);
  g_string_append(out, "]}\n");
}
