/* Loads the files of core/compiler/frontend/library. At the left margin they hold `def`s, whose
 * bodies are the indented lines below, and assignments to global names. */
#include <gio/gio.h>

#include "core/compiler/frontend/interpreter.h"

GResource *library_get_resource(void);

/* A file may use the names of those before it in its assignments. */
static const char *const FILES[] = {"python",    "creation",  "movement", "elementwise",
                                    "functions", "reduction", "layers",   "storage"};

static const Primitive *const PRIMITIVES[] = {
    plain_primitives,   number_primitives,   elementwise_primitives, movement_primitives,
    storage_primitives, aliasing_primitives, shown_primitives};

/* One `def`, or one assignment. */
typedef struct {
  const char *name;
  Definition definition;
  const Statement *assignment; /* NULL for a `def` */
} Entry;

/* The files as parsed. It never changes, so every kernel of the process shares one. */
typedef struct {
  Arena *arena;
  GArray *entries;
  GError *mistake; /* in one of the files */
} Library;

/* `a.b.c`. */
static const char *dotted_name(Context *context, const Expr *expr) {
  if (expr->kind == EXPR_NAME)
    return expr->text;
  g_autofree char *name = g_strconcat(dotted_name(context, expr->items[0]), ".", expr->text, NULL);
  return arena_strndup(context->arena, name, strlen(name));
}

/* Parsing */

static gboolean at_indented_line(Reader *reader) {
  return reader_has_more(reader) &&
         reader->source->text[parser_peek(reader->parser).span.start - 1] != '\n';
}

static gboolean read_definition(Reader *reader, Entry *entry) {
  Context *context = reader->context;
  Definition *definition = &entry->definition;
  definition->header = parse_expression(reader->parser, &context->error);
  if (definition->header == NULL || !parser_expect(reader->parser, ":", &context->error))
    return FALSE;
  for (const Statement **link = &definition->body; at_indented_line(reader);) {
    Statement *statement = read_statement(reader);
    if (statement == NULL)
      return FALSE;
    *link = statement;
    link = &statement->next;
  }
  entry->name = dotted_name(context, definition->header->items[0]);
  return TRUE;
}

static gboolean read_entry(Reader *reader, Entry *entry) {
  Parser *parser = reader->parser;
  entry->definition.is_property =
      parser_accept(parser, "@") && parser_accept(parser, "property") && reader_has_more(reader);
  if (parser_accept(parser, "def"))
    return read_definition(reader, entry);
  entry->assignment = read_statement(reader);
  return entry->assignment != NULL;
}

static void read_file(Library *library, const char *name) {
  g_autofree char *path = g_strdup_printf("/org/uopviz/library/%s.uop", name);
  g_autoptr(GBytes) bytes =
      g_resource_lookup_data(library_get_resource(), path, G_RESOURCE_LOOKUP_FLAGS_NONE, NULL);
  g_autoptr(Source) source = source_new(path, g_bytes_get_data(bytes, NULL));
  g_autoptr(Parser) parser =
      parser_new(source, (Span){0, source->length}, GRAMMAR_KERNEL, library->arena);
  Context context = {.arena = library->arena};
  Reader reader = {&context, source, parser, TRUE};
  for (Entry entry = {0}; reader_has_more(&reader) && read_entry(&reader, &entry);
       entry = (Entry){0})
    g_array_append_val(library->entries, entry);
  library->mistake = context.error;
}

static gpointer read_library(gpointer unused) {
  Library *library = g_new(Library, 1);
  *library = (Library){arena_new(), g_array_new(FALSE, FALSE, sizeof(Entry))};
  for (gsize i = 0; i < G_N_ELEMENTS(FILES) && library->mistake == NULL; i++)
    read_file(library, FILES[i]);
  return library;
}

/* Defining */

/* Also makes the modules that `name` lies in. */
static void define(Context *context, const char *name, Object *value) {
  g_hash_table_insert(context->globals, (gpointer)name, value);
  const char *dot = strrchr(name, '.');
  const char *module =
      dot != NULL ? arena_strndup(context->arena, name, (gsize)(dot - name)) : NULL;
  if (module != NULL && !g_hash_table_contains(context->globals, module))
    define(context, module, object_new(context, (Object){OBJECT_MODULE, .text = module}));
}

static void define_entry(Context *context, const Entry *entry) {
  const Statement *assignment = entry->assignment;
  if (assignment == NULL) {
    Object function = {OBJECT_FUNCTION, .text = entry->name, .definition = &entry->definition};
    define(context, entry->name, object_new(context, function));
    return;
  }
  Object *value = evaluate(context, assignment->value);
  for (guint i = 0; value != NULL && i < assignment->n_targets; i++)
    define(context, dotted_name(context, assignment->targets[i]), value);
}

gboolean load_library(Context *context) {
  static GOnce once = G_ONCE_INIT;
  const Library *library = g_once(&once, read_library, NULL);
  if (library->mistake != NULL)
    context->error = g_error_copy(library->mistake);
  for (gsize i = 0; i < G_N_ELEMENTS(PRIMITIVES); i++)
    for (const Primitive *row = PRIMITIVES[i]; row->name != NULL; row++)
      define(context, row->name,
             object_new(context, (Object){OBJECT_FUNCTION, .text = row->name, .primitive = row}));
  context->call_depth++;
  for (guint i = 0; i < library->entries->len && context->error == NULL; i++)
    define_entry(context, &g_array_index(library->entries, Entry, i));
  context->call_depth--;
  return context->error == NULL;
}
