#include "app/document/report.h"

#include "core/base/error.h"
#include "core/base/variant.h"

Report *report_new(RecordType *type) {
  Report *report = g_new(Report, 1);
  *report = (Report){
      type,
      NULL,
      arena_new(),
      g_string_new(NULL),
      g_string_new(NULL),
      FALSE,
      FALSE,
      g_hash_table_new_full(g_str_hash, g_str_equal, g_free, (GDestroyNotify)g_bytes_unref)};
  return report;
}

void report_free(Report *report) {
  arena_free(report->arena);
  g_string_free(report->text, TRUE);
  g_string_free(report->warnings, TRUE);
  g_hash_table_unref(report->files);
  g_free(report);
}

void report_add_file(Report *report, const char *name, GBytes *contents) {
  g_hash_table_insert(report->files, g_strdup(name), contents);
}

const char *report_keep(Report *report, const char *text) {
  return arena_strndup(report->arena, text, strlen(text));
}

gpointer report_copy_result(Report *report, const Report *other) {
  g_autoptr(JsonObject) json = record_to_json(other->type, other->result, TRUE);
  return record_from_json(report->arena, other->type, json);
}

static char *json_text(const Report *report, gboolean with_internal) {
  g_autoptr(JsonObject) json = record_to_json(report->type, report->result, with_internal);
  g_autoptr(JsonNode) root = json_node_init_object(json_node_alloc(), json);
  return json_to_string(root, FALSE);
}

/* NULL unless `text` is a JSON object. */
static Report *report_from_json(RecordType *type, const char *text, gsize size) {
  g_autoptr(JsonParser) parser = json_parser_new();
  JsonNode *root = json_parser_load_from_data(parser, text, (gssize)size, NULL)
                       ? json_parser_get_root(parser)
                       : NULL;
  if (root == NULL || !JSON_NODE_HOLDS_OBJECT(root))
    return NULL;
  Report *report = report_new(type);
  report->result = record_from_json(report->arena, type, json_node_get_object(root));
  return report;
}

char *bytes_to_text(GBytes *bytes) {
  gsize size = 0;
  const char *text = bytes != NULL ? g_bytes_get_data(bytes, &size) : NULL;
  return size > 0 ? g_utf8_make_valid(text, (gssize)size) : NULL;
}

static void add_file(gpointer name, gpointer contents, gpointer files) {
  g_variant_builder_add(files, "{s@ay}", name,
                        g_variant_new_from_bytes(G_VARIANT_TYPE_BYTESTRING, contents, TRUE));
}

GVariant *report_to_variant(const Report *report) {
  GVariantBuilder files = G_VARIANT_BUILDER_INIT(G_VARIANT_TYPE("a{say}"));
  g_hash_table_foreach(report->files, add_file, &files);
  g_autofree char *json = json_text(report, TRUE);
  return g_variant_new("(@s@s@sbba{say})", text_variant(json), text_variant(report->text->str),
                       text_variant(report->warnings->str), report->found, report->unjudged,
                       &files);
}

Report *report_from_variant(RecordType *type, GVariant *variant, GError **error) {
  gboolean found = FALSE, unjudged = FALSE;
  const char *json = NULL;
  const char *text = NULL;
  const char *warnings = NULL;
  g_autoptr(GVariantIter) files = NULL;
  g_variant_get(variant, "(&s&s&sbba{say})", &json, &text, &warnings, &found, &unjudged, &files);
  Report *report = report_from_json(type, json, strlen(json));
  if (report == NULL) {
    fail(error, ERROR_RUN, "the worker's report is not valid JSON");
    return NULL;
  }
  report->found = found;
  report->unjudged = unjudged;
  g_string_assign(report->text, text);
  g_string_assign(report->warnings, warnings);
  const char *name = NULL;
  GVariant *contents = NULL;
  while (g_variant_iter_loop(files, "{&s@ay}", &name, &contents))
    report_add_file(report, name, g_variant_get_data_as_bytes(contents));
  return report;
}

void report_attach(const Report *report, Trace *trace, const char *key) {
  char *text = json_text(report, FALSE);
  g_autoptr(GBytes) bytes = g_bytes_new_take(text, strlen(text));
  trace_set_attachment(trace, key, bytes);
}

/* The parser recurses without a limit of its own. */
static gboolean nests_too_deeply(const char *text, gsize size) {
  enum { MAX_DEPTH = 32 };
  int depth = 0;
  gboolean quoted = FALSE;
  for (gsize i = 0; i < size && depth >= 0 && depth <= MAX_DEPTH; i++) {
    if (quoted && text[i] == '\\')
      i++;
    else if (text[i] == '"')
      quoted = !quoted;
    else if (!quoted && (text[i] == '\'' || text[i] == '/' || text[i] == '#'))
      return TRUE; /* it would take these for a string or a comment, which hide brackets */
    else if (!quoted)
      depth += (text[i] == '[' || text[i] == '{') - (text[i] == ']' || text[i] == '}');
  }
  return depth != 0;
}

Report *report_attached(RecordType *type, Trace *trace, const char *key) {
  enum { MAX_REPORT_BYTES = 1 << 20 };
  g_autoptr(GBytes) bytes = trace != NULL ? trace_get_attachment(trace, key) : NULL;
  gsize size = 0;
  const char *text = bytes != NULL ? g_bytes_get_data(bytes, &size) : NULL;
  return size == 0 || size > MAX_REPORT_BYTES || nests_too_deeply(text, size)
             ? NULL
             : report_from_json(type, text, size);
}
