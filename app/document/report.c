/* Reports, and their form between processes. */
#include "app/document/report.h"
#include "core/base/error.h"
#include "core/base/variant.h"

Report *report_new(void) {
  Report *report = g_new(Report, 1);
  *report = (Report){
      json_object_new(),
      g_string_new(NULL),
      g_string_new(NULL),
      FALSE,
      FALSE,
      g_hash_table_new_full(g_str_hash, g_str_equal, g_free, (GDestroyNotify)g_bytes_unref)};
  return report;
}

void report_free(Report *report) {
  json_object_unref(report->json);
  g_string_free(report->text, TRUE);
  g_string_free(report->warnings, TRUE);
  g_hash_table_unref(report->files);
  g_free(report);
}

void report_add_file(Report *report, const char *name, GBytes *contents) {
  g_hash_table_insert(report->files, g_strdup(name), contents);
}

char *report_json_text(const Report *report, gboolean pretty) {
  g_autoptr(JsonNode) root = json_node_init_object(json_node_alloc(), report->json);
  return json_to_string(root, pretty);
}

void report_attach(const Report *report, Trace *trace, const char *key) {
  char *text = report_json_text(report, FALSE);
  g_autoptr(GBytes) bytes = g_bytes_new_take(text, strlen(text));
  trace_set_attachment(trace, key, bytes);
}

JsonObject *json_array_add_new_object(JsonArray *array) {
  JsonObject *object = json_object_new();
  json_array_add_object_element(array, object);
  return object;
}

JsonArray *json_object_add_new_array(JsonObject *object, const char *key) {
  JsonArray *array = json_array_new();
  json_object_set_array_member(object, key, array);
  return array;
}

static void add_file(gpointer name, gpointer contents, gpointer files) {
  g_variant_builder_add(files, "{s@ay}", name,
                        g_variant_new_from_bytes(G_VARIANT_TYPE_BYTESTRING, contents, TRUE));
}

GVariant *report_to_variant(const Report *report) {
  GVariantBuilder files = G_VARIANT_BUILDER_INIT(G_VARIANT_TYPE("a{say}"));
  g_hash_table_foreach(report->files, add_file, &files);
  g_autofree char *json = report_json_text(report, FALSE);
  return g_variant_new("(@s@s@sbba{say})", text_variant(json), text_variant(report->text->str),
                       text_variant(report->warnings->str), report->found, report->unjudged,
                       &files);
}

Report *report_from_variant(GVariant *variant, GError **error) {
  g_autoptr(Report) report = report_new();
  const char *json = NULL;
  const char *text = NULL;
  const char *warnings = NULL;
  g_autoptr(GVariantIter) files = NULL;
  g_variant_get(variant, "(&s&s&sbba{say})", &json, &text, &warnings, &report->found,
                &report->unjudged, &files);
  g_autoptr(JsonNode) root = json_from_string(json, NULL);
  if (root == NULL || !JSON_NODE_HOLDS_OBJECT(root)) {
    fail(error, ERROR_RUN, "the worker's report is not valid JSON");
    return NULL;
  }
  json_object_unref(report->json);
  report->json = json_node_dup_object(root);
  g_string_assign(report->text, text);
  g_string_assign(report->warnings, warnings);
  const char *name = NULL;
  GVariant *contents = NULL;
  while (g_variant_iter_loop(files, "{&s@ay}", &name, &contents))
    report_add_file(report, name, g_variant_get_data_as_bytes(contents));
  return g_steal_pointer(&report);
}
