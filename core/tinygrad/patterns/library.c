#include "core/tinygrad/patterns/library.h"

#include <string.h>

#include "core/base/error.h"

static void module_free(gpointer data) {
  Module *module = data;
  source_free(module->source);
  g_hash_table_unref(module->needed);
  g_free(module);
}

static void rule_free(gpointer data) {
  SourceRule *rule = data;
  g_array_unref(rule->forms);
  g_free((char *)rule->written.name);
  g_free(rule);
}

static void matcher_free(gpointer data) {
  g_ptr_array_unref(((Matcher *)data)->rules);
  g_free(data);
}

Library *library_new(void) {
  Package *package = g_new(Package, 1);
  *package =
      (Package){arena_new(), g_ptr_array_new_with_free_func(module_free),
                g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL), g_ptr_array_new()};
  Library *library = g_new(Library, 1);
  *library = (Library){package, g_ptr_array_new_with_free_func(rule_free),
                       g_ptr_array_new_with_free_func(matcher_free)};
  return library;
}

void library_free(Library *library) {
  g_ptr_array_unref(library->rules);
  g_ptr_array_unref(library->matchers);
  g_ptr_array_unref(library->package->modules);
  g_ptr_array_unref(library->package->roots);
  g_hash_table_unref(library->package->ops);
  arena_free(library->package->arena);
  g_free(library->package);
  g_free(library);
}

gboolean library_wants(const char *path, const char *text) {
  return g_str_equal(path, OPS_FILE) || g_str_equal(path, DTYPES_FILE) ||
         strstr(text, "UPat") != NULL || strstr(text, "PatternMatcher") != NULL;
}

gboolean library_add_file(Library *library, const char *path, const char *text, GError **error) {
  g_autoptr(Source) source = source_new(path, text);
  const Statement *statements = NULL;
  if (!parse_statements(source, (Span){0, source->length}, library->package->arena, &statements,
                        error))
    return FALSE;
  Module *module = g_new(Module, 1);
  *module = (Module){g_steal_pointer(&source), statements, NULL, g_hash_table_new(NULL, NULL)};
  g_ptr_array_add(library->package->modules, module);
  module_bind(library->package, module);
  return TRUE;
}

void library_note_op(Library *library, const char *op) {
  if (!package_has_op(library->package, op))
    g_hash_table_add(library->package->ops, g_strdup(op));
}

/* Two rules may read alike once they are cut short. */
static void name_rules(Library *library) {
  g_autoptr(GHashTable) counts = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
  for (guint i = 0; i < library->rules->len; i++) {
    SourceRule *rule = library->rules->pdata[i];
    rule->written.name = rule_short_name(rule);
    guint count = GPOINTER_TO_UINT(g_hash_table_lookup(counts, rule->written.name));
    g_hash_table_insert(counts, g_strdup(rule->written.name), GUINT_TO_POINTER(count + 1));
  }
  for (guint i = 0; i < library->rules->len; i++) {
    WrittenRule *written = library->rules->pdata[i];
    if (GPOINTER_TO_UINT(g_hash_table_lookup(counts, written->name)) == 1)
      continue;
    g_autofree char *shared = (char *)written->name, *base = g_path_get_basename(written->file);
    written->name = g_strdup_printf("%s (%s:%u)", shared, base, written->line);
  }
}

void library_finish(Library *library) {
  Evaluator evaluator = evaluator_for(library->package);
  const Scope *member = package_class(&evaluator, OPS_FILE, "Ops");
  for (; member != NULL && !member->is_global; member = member->outer)
    if (member->expr != NULL)
      library_note_op(library, member->name);
  library_collect(library);
  name_rules(library);
}

static char *needed_text(const Module *module) {
  const Source *source = module->source;
  GString *text = g_string_new(NULL);
  guint line = 1;
  for (const Statement *top = module->statements; top != NULL; top = top->next) {
    if (!g_hash_table_contains(module->needed, top))
      continue;
    if (text->len > 0 && source_line(source, top->span.start) == line)
      g_string_append(text, "; ");
    for (; line < source_line(source, top->span.start); line++)
      g_string_append_c(text, '\n');
    g_string_append_len(text, source->text + top->span.start, top->span.end - top->span.start);
    line = source_line(source, top->span.end);
  }
  return g_string_free(g_string_append_c(text, '\n'), FALSE);
}

GVariant *library_excerpt(Library *library, GHashTable *left_out) {
  g_auto(GVariantBuilder) files = G_VARIANT_BUILDER_INIT(G_VARIANT_TYPE("a{ss}"));
  for (guint i = 0; i < library->package->modules->len; i++) {
    const Module *module = library->package->modules->pdata[i];
    g_autofree char *text = needed_text(module);
    if (g_hash_table_size(module->needed) > 0 && !g_hash_table_contains(left_out, module))
      g_variant_builder_add(&files, "{ss}", module->source->name, text);
  }
  return g_variant_ref_sink(g_variant_builder_end(&files));
}

/* Finding rules */

static gboolean ends_with_path(const char *path, const char *end) {
  gsize rest = strlen(path) - strlen(end);
  return g_str_has_suffix(path, end) && (rest == 0 || path[rest - 1] == '/');
}

static gboolean is_same_file(const char *a, const char *b) {
  return ends_with_path(a, b) || ends_with_path(b, a);
}

static gboolean is_built_at(const SourceRule *rule, const char *file, guint line) {
  for (guint i = 0; i < rule->forms->len; i++) {
    const UPat *pattern = rule_form(rule, i)->pattern;
    if (pattern->line == line && is_same_file(file, pattern->module->source->name))
      return TRUE;
  }
  return FALSE;
}

static gboolean is_written_at(const SourceRule *rule, const char *file, guint line) {
  return line >= rule->written.line &&
         line <= source_line(rule->module->source, rule->pair->span.end) &&
         is_same_file(file, rule->written.file);
}

GPtrArray *library_rules_at(const Library *library, const char *file, guint line) {
  GPtrArray *found = g_ptr_array_new();
  for (guint i = 0; i < library->rules->len; i++)
    if (is_built_at(library->rules->pdata[i], file, line) ||
        is_written_at(library->rules->pdata[i], file, line))
      g_ptr_array_add(found, library->rules->pdata[i]);
  return found;
}

GPtrArray *library_find(Library *library, const char *query, GError **error) {
  const char *colon = query != NULL ? strrchr(query, ':') : NULL;
  guint64 line = 0;
  gboolean is_place =
      colon != NULL && g_ascii_string_to_unsigned(colon + 1, 10, 1, G_MAXINT32, &line, NULL);
  g_autofree char *file = is_place ? g_strndup(query, (gsize)(colon - query)) : NULL;
  g_autoptr(GPtrArray) found =
      is_place ? library_rules_at(library, file, (guint)line) : g_ptr_array_new();
  for (guint i = 0; i < library->rules->len && !is_place; i++) {
    const WrittenRule *rule = library->rules->pdata[i];
    if (query == NULL || g_str_equal(query, rule->name) || is_same_file(query, rule->file))
      g_ptr_array_add(found, (gpointer)rule);
  }
  if (found->len > 0)
    return g_steal_pointer(&found);
  if (query == NULL)
    fail(error, ERROR_INPUT, "tinygrad's source holds no rule");
  else
    fail(
        error, ERROR_INPUT,
        "tinygrad's source has no rule '%.200s'; name one by its place, as in symbolic.py:120, or as --list rules does",
        query);
  return NULL;
}
