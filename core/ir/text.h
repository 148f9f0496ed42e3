/* IR text: one node to a line, `%3 = ADD(%1, %2) : float32`, then the argument. The last node is
 * the root. Numbers follow the order of printing, so equal graphs give equal text. */
#pragma once

#include "core/ir/node.h"
#include "core/syntax/source.h"

/* The instructions of a LINEAR come in their own order, indented by their loops. */
void ir_text_append(GString *out, Node *root);
char *ir_text(Node *root);

/* Reads the nodes in `span` of `source`, skipping blank lines and `#` comments. A semicolon ends a
 * line too. Every node is verified. */
Node *ir_text_parse(Store *store, const Source *source, Span span, GError **error);

/* A short infix form for messages, `(x * 4 + 1) // 2`, with "…" for what lies too deep. */
char *node_describe(Node *node);
