/* The files of core/compiler/frontend/library, read only as far as a kernel needs them.
 *
 * At the left margin a file holds `def`s and assignments. Each process scans those lines once, for
 * an index from every name to the text of its statement. A kernel parses and runs that statement
 * when it first uses the name, so a function costs nothing until then.
 *
 * A file's names are members of its namespace, as in the body of a class: `sum` in reduction.uop is
 * `Tensor.sum`. A name with a dot in it is taken as it stands. So is one that starts with a single
 * underscore, which every file shares and no script sees. Each prefix of a name is a module. */
#include <gio/gio.h>

#include "core/compiler/frontend/interpreter.h"

GResource *library_get_resource(void);

typedef struct {
  const char *name, *space;
  Code code;
} File;

static const File FILES[] = {
    {"python", "", CODE_LIBRARY},
    {"modules", "", CODE_LIBRARY},
    {"setup", "", CODE_LIBRARY},
    {"list", "list.", CODE_LIBRARY},
    {"dict", "dict.", CODE_LIBRARY},
    {"str", "str.", CODE_LIBRARY},
    {"math", "math.", CODE_LIBRARY},
    {"dtypes", "dtypes.", CODE_LIBRARY},
    {"numbers", "", CODE_TENSOR_LIBRARY},
    {"creation", "Tensor.", CODE_TENSOR_LIBRARY},
    {"random", "Tensor.", CODE_TENSOR_LIBRARY},
    {"storage", "Tensor.", CODE_TENSOR_LIBRARY},
    {"movement", "Tensor.", CODE_TENSOR_LIBRARY},
    {"indexing", "Tensor.", CODE_TENSOR_LIBRARY},
    {"elementwise", "Tensor.", CODE_TENSOR_LIBRARY},
    {"functions", "Tensor.", CODE_TENSOR_LIBRARY},
    {"reduction", "Tensor.", CODE_TENSOR_LIBRARY},
    {"formulas", "Tensor.", CODE_TENSOR_LIBRARY},
    {"layers", "Tensor.", CODE_TENSOR_LIBRARY},
    {"losses", "Tensor.", CODE_TENSOR_LIBRARY},
    {"numpy", "numpy.", CODE_TENSOR_LIBRARY},
    {"ndarray", "numpy.ndarray.", CODE_TENSOR_LIBRARY},
};

static const Primitive *const PRIMITIVES[] = {
    aliasing_primitives, call_primitives,     dictionary_primitives, elementwise_primitives,
    iterator_primitives, movement_primitives, name_primitives,       number_primitives,
    plain_primitives,    shown_primitives,    storage_primitives,    string_primitives};

/* A statement, a primitive or, if it is neither, a module. */
typedef struct {
  const char *name;
  const Source *source;
  Span *span; /* shared by the names of one statement */
  Code code;
  const Primitive *primitive;
} Entry;

/* It never changes, so every kernel of the process shares one. */
typedef struct {
  Arena *arena;
  GHashTable *entries; /* by full name */
} Index;

/* Indexing */

static void add_entry(Index *index, Entry entry) {
  g_hash_table_insert(index->entries, (gpointer)entry.name,
                      arena_copy(index->arena, &entry, sizeof entry));
}

static void add_modules(Index *index, const char *name) {
  for (const char *dot = strchr(name, '.'); dot != NULL; dot = strchr(dot + 1, '.')) {
    const char *module = arena_strndup(index->arena, name, (gsize)(dot - name));
    if (!g_hash_table_contains(index->entries, module))
      add_entry(index, (Entry){module});
  }
}

static void add_name(Index *index, const File *file, Entry entry, const char *name, gsize length) {
  gboolean is_dotted = memchr(name, '.', length) != NULL;
  const char *space = is_dotted || (name[0] == '_' && name[1] != '_') ? "" : file->space;
  char *full_name = arena_alloc(index->arena, strlen(space) + length + 1);
  memcpy(g_stpcpy(full_name, space), name, length);
  entry.name = full_name;
  add_entry(index, entry);
  if (is_dotted)
    add_modules(index, full_name);
}

/* Those of `def a(` or of `a = b.c = `. */
static void add_names(Index *index, const File *file, Entry entry, const char *line) {
  if (strncmp(line, "def ", 4) == 0) {
    add_name(index, file, entry, line + 4, strcspn(line + 4, "("));
    return;
  }
  for (gsize length = strcspn(line, " (\n"); strncmp(line + length, " = ", 3) == 0;
       length = strcspn(line, " (\n")) {
    add_name(index, file, entry, line, length);
    line += length + 3;
  }
}

static void index_file(Index *index, const File *file) {
  g_autofree char *path = g_strconcat("/org/uopviz/library/", file->name, ".uop", NULL);
  g_autoptr(GBytes) bytes =
      g_resource_lookup_data(library_get_resource(), path, G_RESOURCE_LOOKUP_FLAGS_NONE, NULL);
  Entry entry = {.source = source_new(path, g_bytes_get_data(bytes, NULL)), .code = file->code};
  const GArray *starts = entry.source->line_starts;
  gboolean is_decorated = FALSE;
  add_modules(index, file->space);
  for (guint i = 0; i < starts->len; i++) {
    guint32 start = g_array_index(starts, guint32, i);
    const char *line = entry.source->text + start;
    if (*line != '@' && *line != '_' && !g_ascii_isalpha(*line))
      continue;
    if (!is_decorated) {
      if (entry.span != NULL)
        entry.span->end = start;
      entry.span = arena_copy(index->arena, &(Span){start, entry.source->length}, sizeof(Span));
    }
    is_decorated = *line == '@';
    add_names(index, file, entry, line);
  }
}

static gpointer make_index(gpointer unused) {
  Index *index = g_new(Index, 1);
  *index = (Index){arena_new(), g_hash_table_new(g_str_hash, g_str_equal)};
  for (gsize i = 0; i < G_N_ELEMENTS(PRIMITIVES); i++)
    for (const Primitive *row = PRIMITIVES[i]; row->name != NULL; row++)
      add_entry(index, (Entry){row->name, .primitive = row});
  for (gsize i = 0; i < G_N_ELEMENTS(FILES); i++)
    index_file(index, &FILES[i]);
  return index;
}

static GHashTable *entries(void) {
  static GOnce once = G_ONCE_INIT;
  return ((const Index *)g_once(&once, make_index, NULL))->entries;
}

/* Loading */

static Object *run_entry(Context *context, const Entry *entry) {
  const Statement *statement = NULL;
  if (!parse_statements(entry->source, *entry->span, context->arena, &statement, &context->error))
    return NULL;
  Scope *scope = scope_new(context, NULL, NULL);
  scope->code = entry->code;
  Frame frame = scope_enter(context, scope);
  Object *value = statement->kind == STATEMENT_DEF ? evaluate_definition(context, statement)
                                                   : evaluate(context, statement->value);
  scope_leave(context, frame);
  scope_end(scope);
  /* Another name for a public function keeps that one's own. */
  gboolean is_alias =
      statement->kind == STATEMENT_ASSIGN &&
      (statement->value->kind == EXPR_NAME || statement->value->kind == EXPR_ATTRIBUTE);
  if (value == NULL || value->kind != OBJECT_FUNCTION || (is_alias && *value->text != '_'))
    return value;
  value = object_new(context, *value);
  value->text = entry->name;
  return value;
}

Object *find_global(Context *context, const char *name) {
  Object *value = g_hash_table_lookup(context->globals, name);
  const Entry *entry =
      value == NULL && context->error == NULL ? g_hash_table_lookup(entries(), name) : NULL;
  if (entry == NULL)
    return value;
  if (entry->source != NULL)
    value = run_entry(context, entry);
  else
    value = object_new(context, (Object){entry->primitive != NULL ? OBJECT_FUNCTION : OBJECT_MODULE,
                                         .text = entry->name, .primitive = entry->primitive});
  if (value != NULL)
    g_hash_table_insert(context->globals, (gpointer)entry->name, value);
  return value;
}

static gint compare_names(gconstpointer a, gconstpointer b) {
  return strcmp(*(const char *const *)a, *(const char *const *)b);
}

GPtrArray *global_names(const char *prefix) {
  GPtrArray *names = g_ptr_array_new();
  GHashTableIter iterator;
  char *name = NULL;
  g_hash_table_iter_init(&iterator, entries());
  while (g_hash_table_iter_next(&iterator, (gpointer *)&name, NULL)) {
    char *rest = g_str_has_prefix(name, prefix) ? name + strlen(prefix) : NULL;
    if (rest != NULL && *rest != '_' && strchr(rest, '.') == NULL)
      g_ptr_array_add(names, rest);
  }
  g_ptr_array_sort(names, compare_names);
  return names;
}

char *global_signature(const char *name) {
  const Entry *entry = g_hash_table_lookup(entries(), name);
  if (entry == NULL || entry->source == NULL)
    return NULL;
  const char *line = entry->source->text + entry->span->start;
  if (g_str_has_prefix(line, "@_shares\n"))
    line = strchr(line, '\n') + 1;
  if (!g_str_has_prefix(line, "def "))
    return NULL;
  const char *start = strchr(line, '(');
  return g_strndup(start, (gsize)(strstr(start, "):") + 1 - start));
}
