/* Loads the files of core/frontend/library. At the left margin they hold `def`s, whose bodies are
 * the indented lines below, and assignments to global names. */
#include <gio/gio.h>

#include "core/frontend/language/interpreter.h"

GResource *library_get_resource(void);

/* A file may use the names of those before it in its assignments. */
static const char *const FILES[] = {"python",      "creation",  "movement",
                                    "elementwise", "reduction", "layers"};

static const Primitive *const PRIMITIVES[] = {plain_primitives, number_primitives,
                                              elementwise_primitives, movement_primitives,
                                              storage_primitives};

/* `a.b.c`. */
static const char *dotted_name(Context *context, const Expr *expr) {
  if (expr->kind == EXPR_NAME)
    return expr->text;
  g_autofree char *name = g_strconcat(dotted_name(context, expr->items[0]), ".", expr->text, NULL);
  return arena_strndup(context->arena, name, strlen(name));
}

/* Also makes the modules that `name` lies in. */
static void define(Context *context, const char *name, Object *value) {
  g_hash_table_insert(context->globals, (gpointer)name, value);
  const char *dot = strrchr(name, '.');
  const char *module =
      dot != NULL ? arena_strndup(context->arena, name, (gsize)(dot - name)) : NULL;
  if (module != NULL && !g_hash_table_contains(context->globals, module))
    define(context, module, object_new(context, (Object){OBJECT_MODULE, .text = module}));
}

static gboolean at_indented_line(Reader *reader) {
  return reader_has_more(reader) &&
         reader->source->text[parser_peek(reader->parser).span.start - 1] != '\n';
}

static gboolean read_definition(Reader *reader, gboolean is_property) {
  Context *context = reader->context;
  Definition *definition = arena_array(context->arena, Definition, 1);
  definition->is_property = is_property;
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
  const char *name = dotted_name(context, definition->header->items[0]);
  define(context, name,
         object_new(context, (Object){OBJECT_FUNCTION, .text = name, .definition = definition}));
  return TRUE;
}

static gboolean read_constant(Reader *reader) {
  const Statement *statement = read_statement(reader);
  Object *value = statement != NULL ? evaluate(reader->context, statement->value) : NULL;
  for (guint i = 0; value != NULL && i < statement->n_targets; i++)
    define(reader->context, dotted_name(reader->context, statement->targets[i]), value);
  return value != NULL;
}

static gboolean load_file(Context *context, const char *name) {
  g_autofree char *path = g_strdup_printf("/org/uopviz/library/%s.uop", name);
  g_autoptr(GBytes) bytes =
      g_resource_lookup_data(library_get_resource(), path, G_RESOURCE_LOOKUP_FLAGS_NONE, NULL);
  g_autoptr(Source) source = source_new(path, g_bytes_get_data(bytes, NULL));
  g_autoptr(Parser) parser =
      parser_new(source, (Span){0, source->length}, DIALECT_KERNEL, context->arena);
  Reader reader = {context, source, parser, TRUE};
  while (reader_has_more(&reader)) {
    gboolean is_property =
        parser_accept(parser, "@") && parser_accept(parser, "property") && reader_has_more(&reader);
    if (!(parser_accept(parser, "def") ? read_definition(&reader, is_property)
                                       : read_constant(&reader)))
      return FALSE;
  }
  return TRUE;
}

gboolean load_library(Context *context) {
  for (gsize i = 0; i < G_N_ELEMENTS(PRIMITIVES); i++)
    for (const Primitive *row = PRIMITIVES[i]; row->name != NULL; row++)
      define(context, row->name,
             object_new(context, (Object){OBJECT_FUNCTION, .text = row->name, .primitive = row}));
  context->call_depth++;
  for (gsize i = 0; i < G_N_ELEMENTS(FILES) && context->error == NULL; i++)
    load_file(context, FILES[i]);
  context->call_depth--;
  return context->error == NULL;
}
