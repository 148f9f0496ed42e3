/* Records where each node was written. */
#include "core/compiler/frontend/interpreter.h"

void set_site(Context *context, Span span) {
  if (!in_library(context))
    context->site = span;
}

/* Moves along a line from the last position, so that one very long line costs no more than many. */
static Position position_of(Context *context, guint32 offset) {
  const char *text = context->source->text;
  if (source_line(context->source, offset) == context->at_cursor.line)
    context->at_cursor.column +=
        (guint)g_utf8_pointer_to_offset(text + context->cursor, text + offset);
  else
    context->at_cursor = source_position(context->source, offset);
  context->cursor = offset;
  return context->at_cursor;
}

gboolean place_new_nodes(Context *context) {
  guint32 n_nodes = store_size(context->store);
  if (n_nodes > MAX_GRAPH_NODES)
    return reject(context, "the graph is too large: the limit is %d nodes", MAX_GRAPH_NODES) !=
           NULL;
  if (in_library(context) || context->n_placed == n_nodes)
    return context->error == NULL;
  Span site = context->site;
  Position start = position_of(context, site.start);
  const char *text = context->source->text + site.start;
  const char *line_end = memchr(text, '\n', site.end - site.start);
  glong length = g_utf8_strlen(text, line_end != NULL ? line_end - text : site.end - site.start);
  for (; context->n_placed < n_nodes; context->n_placed++) {
    NodeOrigin origin = {store_node(context->store, context->n_placed),
                         {start.line, start.column, (guint32)length}};
    g_array_append_val(context->program->origins, origin);
  }
  return context->error == NULL;
}
