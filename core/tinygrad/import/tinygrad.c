#include "core/tinygrad/import/tinygrad.h"

#include <string.h>

#include "core/base/error.h"
#include "core/tinygrad/import/estimates.h"
#include "core/tinygrad/import/import.h"

/* Real traces cost under a quarter of this. */
enum { BUDGET_PER_BYTE = 32, BUDGET_ALLOWANCE = 32 << 20 };
enum { MAX_GROUPS_SEARCHED = 100 };

gboolean import_expect(Import *import, gboolean holds, const char *otherwise) {
  if (!holds && import->error == NULL)
    fail(&import->error, ERROR_INPUT, "%s", otherwise);
  return import->error == NULL;
}

gboolean import_spend(Import *import, gsize cost) {
  import->budget -= (gint64)cost;
  return import_expect(
      import, import->budget >= 0,
      "the pickle expands without bound: it repeats its parts far beyond its size");
}

typedef struct {
  PyValue keys, rewrites, uop_fields;
} Parts;

/* Release 0.11 saved a tuple of the three, and the next two months' versions a list of one such. */
static Parts parts_of(PyValue root) {
  if (root.kind == PY_LIST && py_count(root) == 1)
    root = py_item(root, 0);
  if (root.kind == PY_TUPLE)
    return (Parts){py_item(root, 0), py_item(root, 1), py_item(root, 2)};
  return (Parts){py_field(root, "keys"), py_field(root, "rewrites"), py_field(root, "uop_fields")};
}

gboolean tinygrad_is_profile(PyValue root) {
  PyValue first = py_item(root, 0);
  return first.kind == PY_OBJECT && g_str_has_prefix(first.object->class_name, "Profile");
}

static gboolean check_parts(PyValue root, GError **error) {
  Parts parts = parts_of(root);
  if (tinygrad_is_profile(root))
    return fail(
        error, ERROR_INPUT,
        "this is tinygrad's profile.pkl, which holds timings; open the rewrites.pkl beside it, "
        "and add this with --profile");
  if (parts.keys.kind != PY_LIST || parts.rewrites.kind != PY_LIST ||
      parts.uop_fields.kind != PY_DICT)
    return fail(error, ERROR_INPUT,
                "this pickle is not a rewrite trace of tinygrad 0.11 or later, which has keys, "
                "rewrites and uop_fields");
  return TRUE;
}

/* Types have followed from sources since casts have carried theirs as an argument. */
static guint32 flags_of_version(const UopTable *table) {
  Uop uop;
  for (guint32 i = 0; i < uop_table_size(table); i++)
    if (uop_table_at(table, i, &uop) && uop_is_type(uop.arg))
      return PASS_RETYPES;
  return 0;
}

static EnumNames *names_from_tree(Evidence *evidence, SourceTree *tree) {
  GPtrArray *members[N_ENUM_KINDS];
  for (EnumKind kind = 0; kind < N_ENUM_KINDS; kind++)
    members[kind] = source_tree_enum(tree, kind);
  EnumNames *names = enum_names_adopt(evidence, members);
  for (EnumKind kind = 0; kind < N_ENUM_KINDS; kind++)
    g_ptr_array_unref(members[kind]);
  return names;
}

static EnumNames *find_names(const UopTable *table, Parts parts, SourceTree *tree,
                             GPtrArray *notes) {
  g_autoptr(Evidence) evidence = evidence_gather(table, parts.rewrites);
  EnumNames *names = tree == NULL ? NULL : names_from_tree(evidence, tree);
  if (names != NULL)
    return names;
  if (tree != NULL)
    g_ptr_array_add(notes, g_strdup_printf("%s is another version than the one that ran, so the "
                                           "rule text read from it may be the wrong lines",
                                           source_tree_path(tree)));
  g_autoptr(GArray) known = enum_history(ENUM_OPS);
  return enum_names_infer(evidence, known);
}

static void import_clear(Import *import) {
  g_clear_pointer(&import->trace, trace_unref);
  enum_names_free(import->names);
  g_free(import->listed_nodes);
  g_hash_table_unref(import->other_nodes);
  g_hash_table_unref(import->type_texts);
  g_hash_table_unref(import->rules);
  g_hash_table_unref(import->places);
  g_array_unref(import->rule_times);
  g_clear_pointer(&import->library, library_free);
  g_hash_table_unref(import->misfits);
  g_free(import->misfit);
  g_free(import->folder);
  g_string_free(import->estimates, TRUE);
  g_free(import->raised);
  g_clear_error(&import->error);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Import, import_clear)

/* tinygrad times the attempts that succeed, and does not save how many there were. */
static void attach_times(Import *import) {
  g_autoptr(GArray) pairs = g_array_new(FALSE, FALSE, sizeof(guint64));
  for (guint i = 0; i < import->rule_times->len; i++) {
    guint64 pair[] = {0, GUINT64_TO_LE(g_array_index(import->rule_times, guint64, i))};
    g_array_append_vals(pairs, pair, 2);
  }
  g_autoptr(GBytes) bytes = g_bytes_new(pairs->data, pairs->len * sizeof(guint64));
  trace_set_attachment(import->trace, TRACE_ATTEMPTS, bytes);
}

static void attach_text(Import *import, const char *key, const char *text) {
  if (text == NULL || *text == '\0')
    return;
  g_autoptr(GBytes) bytes = g_bytes_new(text, strlen(text));
  trace_set_attachment(import->trace, key, bytes);
}

static void take_notes(Import *import, GPtrArray *notes) {
  g_autofree char *doubts = enum_names_doubts(import->names);
  if (doubts != NULL)
    g_ptr_array_add(notes,
                    g_strdup_printf("the names of some ops are in doubt, so they are shown by "
                                    "number: %s. --source DIR reads them from a tinygrad tree",
                                    doubts));
  if (import->misfit != NULL)
    g_ptr_array_add(
        notes,
        g_strdup_printf(
            "a rule fired at %s, but %s has none there that could have, so that file is not the one that ran",
            import->misfit, source_tree_path(import->tree)));
  if (import->cut_argument)
    g_ptr_array_add(notes,
                    g_strdup("an argument is cyclic or expands without bound, and is cut short"));
  if (import->raised != NULL)
    g_ptr_array_add(notes, g_steal_pointer(&import->raised));
}

static Trace *convert(const Pickle *pickle, SourceTree *tree, GPtrArray *notes, GError **error) {
  Parts parts = parts_of(pickle_root(pickle));
  g_autoptr(UopTable) table = uop_table_new(parts.uop_fields);
  g_auto(Import) import = {
      .trace = trace_new(TINYGRAD_PRODUCER),
      .table = table,
      .names = find_names(table, parts, tree, notes),
      .tree = tree,
      .library = tree != NULL ? library_of_tree(tree, NULL) : NULL,
      .misfits = g_hash_table_new(NULL, NULL),
      .listed_nodes = g_new0(guint32, uop_table_size(table)),
      .other_nodes = g_hash_table_new(NULL, NULL),
      .type_texts = g_hash_table_new_full(NULL, NULL, NULL, g_free),
      .rules = g_hash_table_new(NULL, NULL),
      .places = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL),
      .rule_times = g_array_new(FALSE, TRUE, sizeof(guint64)),
      .estimates = g_string_new(NULL),
      .budget = BUDGET_ALLOWANCE + (gint64)pickle_size(pickle) * BUDGET_PER_BYTE,
  };
  guint32 flags = flags_of_version(table), n_kernels = 0;
  for (guint32 i = 0; i < py_count(parts.rewrites) && import.error == NULL; i++)
    import_group(&import, py_item(parts.keys, i), py_item(parts.rewrites, i), flags, &n_kernels);
  if (!import_expect(&import, trace_n_passes(import.trace) > 0,
                     "tinygrad recorded no rewrite in it")) {
    g_propagate_error(error, g_steal_pointer(&import.error));
    return NULL;
  }
  import_idle_rules(&import);
  attach_times(&import);
  attach_text(&import, TINYGRAD_FOLDER, import.folder);
  attach_text(&import, TINYGRAD_ESTIMATES, import.estimates->str);
  take_notes(&import, notes);
  return g_steal_pointer(&import.trace);
}

/* The checkout that the first pass of tinygrad's own was called from, if it is still there. */
static SourceTree *open_recorded_tree(PyValue groups) {
  for (guint32 i = 0; i < MIN(py_count(groups), MAX_GROUPS_SEARCHED); i++) {
    g_autofree char *folder = checkout_of(py_field(py_item(py_item(groups, i), 0), "loc"));
    if (folder != NULL)
      return source_tree_open(folder, NULL);
  }
  return NULL;
}

static Trace *read_pickle(GBytes *bytes, SourceTree *tree, gboolean is_trusted, GPtrArray *notes,
                          GError **error) {
  g_autoptr(Pickle) pickle = pickle_read(bytes, error);
  if (pickle == NULL || !check_parts(pickle_root(pickle), error))
    return NULL;
  g_autoptr(SourceTree) recorded =
      is_trusted ? open_recorded_tree(parts_of(pickle_root(pickle)).rewrites) : NULL;
  return convert(pickle, is_trusted ? recorded : tree, notes, error);
}

static char *join_notes(const char *name, const GPtrArray *notes) {
  g_autoptr(GString) text = g_string_new(NULL);
  for (guint i = 0; i < notes->len; i++)
    g_string_append_printf(text, "%s%s: %s", i > 0 ? "\n" : "", name, (char *)notes->pdata[i]);
  return notes->len == 0 ? NULL : g_utf8_make_valid(text->str, -1);
}

gboolean tinygrad_recognize(GBytes *bytes) {
  return pickle_recognize(bytes);
}

static Trace *read_trace(const char *name, GBytes *bytes, SourceTree *tree, gboolean is_trusted,
                         char **warning, GError **error) {
  g_autoptr(GPtrArray) notes = g_ptr_array_new_with_free_func(g_free);
  Trace *trace = read_pickle(bytes, tree, is_trusted, notes, error);
  if (trace == NULL)
    return NULL;
  trace_finish(trace);
  if (warning != NULL)
    *warning = join_notes(name, notes);
  return trace;
}

Trace *tinygrad_read(const char *name, GBytes *bytes, const char *source_tree, char **warning,
                     GError **error) {
  g_autoptr(SourceTree) tree = source_tree == NULL ? NULL : source_tree_open(source_tree, error);
  if (source_tree != NULL && tree == NULL)
    return NULL;
  Trace *trace = read_trace(name, bytes, tree, FALSE, warning, error);
  if (trace == NULL)
    g_prefix_error(error, "%s: ", name);
  return trace;
}

Trace *tinygrad_read_trusted(const char *name, GBytes *bytes, char **warning, GError **error) {
  return read_trace(name, bytes, NULL, TRUE, warning, error);
}

const Importer tinygrad_importer = {.recognize = tinygrad_recognize,
                                    .read = tinygrad_read,
                                    .add_profile = tinygrad_add_profile,
                                    .prepare_run = tinygrad_prepare_run,
                                    .collect_run = tinygrad_collect_run};
