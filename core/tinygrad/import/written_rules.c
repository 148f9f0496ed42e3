/* Where the library of tinygrad's rules gets its source: from a checkout, or from a trace. */
#include <string.h>

#include "core/base/error.h"
#include "core/tinygrad/import/import.h"
#include "core/tinygrad/import/written_rules.h"

#define SOURCE_KEY "tinygrad/rules" /* the attachment: library_excerpt() */

enum { MAX_RULE_LINE = 1 << 13, MAX_RULE_TEXTS = 2048 };

Library *library_of_tree(SourceTree *tree, GError **error) {
  Library *library = library_new();
  g_autoptr(GPtrArray) paths = source_tree_files(tree);
  for (guint i = 0; i < paths->len; i++) {
    g_autofree char *text = source_tree_text(tree, paths->pdata[i]);
    if (text != NULL && library_wants(paths->pdata[i], text))
      library_add_file(library, paths->pdata[i], text,
                       error != NULL && *error == NULL ? error : NULL);
  }
  library_finish(library);
  return library;
}

/* Restating a rule finds the helpers that it needs. */
void library_attach(Library *library, GHashTable *left_out, Trace *trace) {
  for (guint i = 0; i < library->rules->len; i++) {
    Restatement restatement = library_restate(library, library->rules->pdata[i]);
    restatement_clear(&restatement);
  }
  g_autoptr(GVariant) excerpt = library_excerpt(library, left_out);
  g_autoptr(GBytes) bytes = g_variant_get_data_as_bytes(excerpt);
  trace_set_attachment(trace, SOURCE_KEY, library->rules->len > 0 ? bytes : NULL);
}

static Library *open_checkout(const char *path, GError **error) {
  g_autoptr(SourceTree) tree = source_tree_open(path, error);
  g_autoptr(GError) unparsed = NULL;
  g_autoptr(Library) library = tree != NULL ? library_of_tree(tree, &unparsed) : NULL;
  if (unparsed == NULL)
    return g_steal_pointer(&library);
  g_propagate_error(error, g_steal_pointer(&unparsed));
  return NULL;
}

static void add_excerpts(Library *library, GBytes *bytes) {
  g_autoptr(GVariant) given =
      g_variant_ref_sink(g_variant_new_from_bytes(G_VARIANT_TYPE("a{ss}"), bytes, FALSE));
  if (!g_variant_is_normal_form(given))
    return;
  const char *path = NULL, *text = NULL;
  GVariantIter files;
  g_variant_iter_init(&files, given);
  for (guint i = 0; i < MAX_RULE_TEXTS && g_variant_iter_next(&files, "{&s&s}", &path, &text); i++)
    library_add_file(library, path, text, NULL);
}

/* A kernel that was cut out of a trace has only each rule's own statement. That may be an item of a
 * list, so it is put into one. */
static void add_rule_texts(Library *library, const Trace *trace) {
  for (TraceId id = 0; id < trace_n_nodes(trace); id++)
    library_note_op(library, trace_node(trace, id)->op);
  for (guint32 i = 0; i < MIN(trace_n_rules(trace), MAX_RULE_TEXTS); i++) {
    const TraceRule *rule = trace_rule(trace, i);
    if (*rule->text == '\0' || rule->line < 1 || rule->line > MAX_RULE_LINE)
      continue;
    g_autofree char *before = g_strnfill(rule->line - 1, '\n');
    g_autofree char *text = g_strconcat(before, "[", rule->text, "\n]\n", NULL);
    library_add_file(library, rule->file, text, NULL);
  }
}

static Library *open_trace(Trace *trace, GError **error) {
  g_autoptr(Library) library = library_new();
  g_autoptr(GBytes) excerpts = trace_get_attachment(trace, SOURCE_KEY);
  if (excerpts != NULL)
    add_excerpts(library, excerpts);
  else
    add_rule_texts(library, trace);
  library_finish(library);
  if (library->rules->len > 0)
    return g_steal_pointer(&library);
  fail(
      error, ERROR_INPUT,
      "this trace does not hold the text of tinygrad's rules; make it with --record, or open its rewrites.pkl with --source DIR");
  return NULL;
}

const RuleReader tinygrad_rule_reader = {open_checkout, open_trace,      library_free,
                                         library_find,  library_restate, library_why_not};
