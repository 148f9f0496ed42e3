#include "core/ir/text.h"

#include <string.h>

#include "core/base/id_map.h"
#include "core/base/spelling.h"
#include "core/ir/arg.h"
#include "core/ir/graph.h"
#include "core/ir/verify.h"

/* Printing */

static void append_line(GString *out, Node *node, const IdMap *numbers) {
  g_string_append_printf(out, "%%%u = %s", id_map_get(numbers, node->id), op_name(node->op));
  for (guint i = 0; i < node->n_src; i++)
    g_string_append_printf(out, "%s%%%u", i == 0 ? "(" : ", ",
                           id_map_get(numbers, node->src[i]->id));
  g_string_append(out, node->n_src > 0 ? ") : " : " : ");
  dtype_append(out, node->dtype);
  if (op_info(node->op)->layout != LAYOUT_NONE) {
    g_string_append_c(out, ' ');
    arg_append(out, node);
  }
  g_string_append_c(out, '\n');
}

void ir_text_append(GString *out, Node *root) {
  /* A LINEAR lists each instruction after its sources, so this is also its own order. */
  g_autoptr(GPtrArray) nodes = graph_toposort(root);
  g_autoptr(IdMap) numbers = id_map_new();
  gint depth = 0;
  for (guint i = 0; i < nodes->len; i++) {
    Node *node = nodes_at(nodes, i);
    depth -= node_is(node, OPS(END) | OPS(ENDIF));
    if (root->op == OP_LINEAR && depth > 0)
      g_string_append_printf(out, "%*s", 2 * depth, "");
    id_map_set(numbers, node->id, i);
    append_line(out, node, numbers);
    depth += node_is(node, OPS(RANGE) | OPS(IF));
  }
}

char *ir_text(Node *root) {
  GString *out = g_string_new(NULL);
  ir_text_append(out, root);
  return g_string_free(out, FALSE);
}

/* Parsing */

typedef struct {
  Store *store;
  const Source *source;
  guint32 at, line_end;
  Span word;         /* the last one read */
  GHashTable *nodes; /* by label */
  GError **error;
} Reader;

static void skip_spaces(Reader *reader) {
  while (reader->at < reader->line_end && g_ascii_isspace(reader->source->text[reader->at]))
    reader->at++;
}

static gboolean accept(Reader *reader, char symbol) {
  skip_spaces(reader);
  gboolean found = reader->at < reader->line_end && reader->source->text[reader->at] == symbol;
  reader->at += (guint32)found;
  return found;
}

static gboolean expect(Reader *reader, char symbol) {
  return accept(reader, symbol) || source_fail(reader->source, (Span){reader->at, reader->at},
                                               reader->error, "expected '%c'", symbol);
}

static char *read_word(Reader *reader) {
  const char *text = reader->source->text;
  skip_spaces(reader);
  reader->word.start = reader->at;
  while (reader->at < reader->line_end &&
         (g_ascii_isalnum(text[reader->at]) || strchr("_<>", text[reader->at]) != NULL))
    reader->at++;
  reader->word.end = reader->at;
  return g_strndup(text + reader->word.start, reader->word.end - reader->word.start);
}

static gboolean read_op(Reader *reader, Op *op) {
  g_autofree char *name = read_word(reader);
  if (op_from_name(name, op))
    return TRUE;
  Spelling spelling = {.typed = name};
  for (Op known = 0; known < N_OPS; known++)
    spelling_offer(&spelling, op_name(known));
  g_autofree char *hint = spelling_hint(&spelling);
  return source_fail(reader->source, reader->word, reader->error, "unknown op '%.40s'%s", name,
                     hint);
}

static gboolean read_sources(Reader *reader, GPtrArray *sources) {
  if (!accept(reader, '(') || accept(reader, ')'))
    return TRUE;
  do {
    if (!expect(reader, '%'))
      return FALSE;
    g_autofree char *label = read_word(reader);
    gpointer source = g_hash_table_lookup(reader->nodes, label);
    if (source == NULL)
      return source_fail(reader->source, reader->word, reader->error,
                         "no earlier line defines %%%.40s", label);
    g_ptr_array_add(sources, source);
  } while (accept(reader, ','));
  return expect(reader, ')');
}

static gboolean read_dtype(Reader *reader, DType *dtype) {
  if (!expect(reader, ':'))
    return FALSE;
  g_autofree char *name = read_word(reader);
  return dtype_parse(name, dtype) ||
         source_fail(reader->source, reader->word, reader->error, "unknown type '%.40s'", name);
}

static gboolean read_argument(Reader *reader, const NodeSpec *spec, GArray *words, char **name) {
  skip_spaces(reader);
  Span span = {reader->at, reader->line_end};
  g_autofree char *text = g_strndup(reader->source->text + span.start, span.end - span.start);
  g_autoptr(GError) cause = NULL;
  return arg_parse(spec->op, spec->dtype, text, words, name, &cause) ||
         source_fail(reader->source, span, reader->error, "%s", cause->message);
}

static Node *read_definition(Reader *reader) {
  Span whole = {reader->at, reader->line_end};
  g_autoptr(GPtrArray) sources = g_ptr_array_new();
  g_autoptr(GArray) words = g_array_new(FALSE, FALSE, sizeof(gint64));
  g_autofree char *name = NULL;
  NodeSpec spec = {0};
  if (!read_op(reader, &spec.op) || !read_sources(reader, sources) ||
      !read_dtype(reader, &spec.dtype) || !read_argument(reader, &spec, words, &name))
    return NULL;
  spec = (NodeSpec){spec.op,    spec.dtype,          sources->len,
                    words->len, nodes_data(sources), (const gint64 *)(gpointer)words->data,
                    name};
  const char *problem = verify_spec(&spec);
  if (problem == NULL)
    return store_intern(reader->store, &spec);
  source_fail(reader->source, whole, reader->error, "this %s is malformed: %s", op_name(spec.op),
              problem);
  return NULL;
}

static Node *read_line(Reader *reader) {
  if (!expect(reader, '%'))
    return NULL;
  g_autofree char *label = read_word(reader);
  if (!expect(reader, '='))
    return NULL;
  skip_spaces(reader);
  Node *node = read_definition(reader);
  if (node != NULL)
    g_hash_table_insert(reader->nodes, g_steal_pointer(&label), node_key(node));
  return node;
}

static guint32 find_any(const Source *source, guint32 from, guint32 end, const char *stops) {
  guint32 found = from + (guint32)strcspn(source->text + from, stops);
  return MIN(found, end);
}

Node *ir_text_parse(Store *store, const Source *source, Span span, GError **error) {
  g_autoptr(GHashTable) nodes = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
  Reader reader = {store, source, span.start, .nodes = nodes, .error = error};
  Node *root = NULL;
  while (reader.at < span.end) {
    reader.line_end = find_any(source, reader.at, span.end, "\n;#");
    skip_spaces(&reader);
    if (reader.at < reader.line_end && (root = read_line(&reader)) == NULL)
      return NULL;
    gboolean comment = source->text[reader.line_end] == '#';
    reader.at = (comment ? find_any(source, reader.line_end, span.end, "\n") : reader.line_end) + 1;
  }
  if (root == NULL)
    source_fail(source, (Span){span.start, span.start}, error, "the graph is empty");
  return root;
}
