/* tinygrad's rules. A trace knows one only by the place where its pattern was written. With
 * the source at hand it is named by its text, if the rule there could have fired as it did. */
#include <string.h>

#include "core/tinygrad/import/import.h"
#include "core/tinygrad/patterns/usage.h"

static const char PACKAGE[] = "/tinygrad/";

static char *file_of(Import *import, PyValue location) {
  return g_strdelimit(import_plain_text(import, py_item(location, 0)), "\\", '/');
}

char *checkout_of(PyValue location) {
  PyValue path = py_item(location, 0);
  g_autofree char *file =
      path.kind == PY_STR ? g_strdelimit(text_without_colours(path), "\\", '/') : g_strdup("");
  const char *package = g_strrstr(file, PACKAGE);
  /* A script may live in a checkout that is itself called tinygrad, but not in these. */
  const char *const parts[] = {"uop/",    "codegen/",  "schedule/",
                               "engine/", "tensor.py", "callify.py"};
  for (guint i = 0; package != NULL && i < G_N_ELEMENTS(parts); i++)
    if (g_str_has_prefix(package + strlen(PACKAGE), parts[i]))
      return g_strndup(file, (gsize)(package - file));
  return NULL;
}

void import_note_folder(Import *import, PyValue location) {
  if (import->folder == NULL && import_spend(import, py_item(location, 0).length))
    import->folder = checkout_of(location);
}

/* The path of `file` within the checkout, or NULL if it lay outside. */
static const char *within_checkout(const Import *import, const char *file) {
  if (g_str_has_prefix(file, &PACKAGE[1]))
    return file;
  if (import->folder == NULL || !g_str_has_prefix(file, import->folder))
    return NULL;
  const char *rest = file + strlen(import->folder);
  return *rest == '/' ? rest + 1 : NULL;
}

static char *name_of_fired(Import *import, const char *file, guint32 line, TraceId before) {
  g_autofree char *base = g_path_get_basename(file);
  g_autofree char *place = g_strdup_printf("%s:%u", base, line);
  const char *relative = within_checkout(import, file);
  if (import->library == NULL || relative == NULL || before == TRACE_NONE ||
      !import_spend(import, import->library->rules->len))
    return g_steal_pointer(&place);
  g_autoptr(GPtrArray) rules =
      rules_that_fit(import->library, relative, line, import->trace, before);
  Module *module = package_module(import->library->package, relative);
  if (rules->len == 0 && module != NULL && g_hash_table_add(import->misfits, module) &&
      import->misfit == NULL)
    import->misfit = g_strdup(place);
  if (rules->len == 0)
    return g_steal_pointer(&place);
  const char *name = ((const WrittenRule *)rules->pdata[0])->name;
  return rules->len == 1
             ? g_strdup(name)
             : g_strdup_printf("%.*s => … (%s)", (gint)(strstr(name, " => ") - name), name, place);
}

static void add_rule(Import *import, const char *name, const char *file, guint32 line,
                     gboolean bottom_up) {
  const char *relative = within_checkout(import, file);
  g_autofree char *text = NULL, *comment = NULL, *description = NULL;
  if (import->tree != NULL && relative != NULL &&
      source_tree_statement(import->tree, relative, line, &text, &comment))
    description = g_strdup_printf("%s%s(Read from disk, at %s; not recorded by tinygrad.)", comment,
                                  *comment != '\0' ? " " : "", source_tree_path(import->tree));
  /* The bottom-up rules of this file put one node for another at a caller's word. */
  gboolean substitutes = bottom_up && g_str_has_suffix(file, "/uop/ops.py");
  trace_add_rule(import->trace, &(TraceRule){name, file, line, text, description,
                                             substitutes ? PROMISE_CONTEXTUAL : PROMISE_EXACT});
  g_array_set_size(import->rule_times, trace_n_rules(import->trace));
  import_expect(import, trace_n_rules(import->trace) < MAX_TRACE_RULES,
                "the trace has more rules than the limit");
}

static gpointer rule_at(Import *import, PyValue location, gboolean bottom_up, TraceId before) {
  import_note_folder(import, location);
  g_autofree char *file = file_of(import, location);
  guint32 line = py_item(location, 1).kind == PY_INT ? (guint32)py_item(location, 1).integer : 0;
  char *place = g_strdup_printf("%s:%u", file, line);
  gpointer rule = g_hash_table_lookup(import->places, place);
  if (rule == NULL) {
    g_autofree char *name = name_of_fired(import, file, line, before);
    add_rule(import, name, file, line, bottom_up);
    rule = GUINT_TO_POINTER(trace_n_rules(import->trace));
  }
  g_hash_table_insert(import->places, place, rule);
  return rule;
}

guint32 import_rule(Import *import, PyValue location, gboolean bottom_up, TraceId before) {
  gpointer rule = g_hash_table_lookup(import->rules, py_identity(location));
  if (rule == NULL) {
    rule = rule_at(import, location, bottom_up, before);
    g_hash_table_insert(import->rules, (gpointer)py_identity(location), rule);
  }
  return GPOINTER_TO_UINT(rule) - 1;
}

/* In a file whose lines have moved, a rule that seems idle may have fired. */
void import_idle_rules(Import *import) {
  if (import->library == NULL)
    return;
  g_autoptr(GPtrArray) idle = find_idle_rules(import->library, import->trace);
  for (guint i = 0; i < idle->len; i++) {
    const SourceRule *rule = idle->pdata[i];
    g_autofree char *file = import->folder != NULL
                                ? g_strconcat(import->folder, "/", rule->written.file, NULL)
                                : g_strdup(rule->written.file);
    if (!g_hash_table_contains(import->misfits, rule->module))
      add_rule(import, rule->written.name, file, rule->written.line, FALSE);
  }
  library_attach(import->library, import->misfits, import->trace);
}
