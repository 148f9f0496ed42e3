/* Where a trace keeps its nodes and strings. Addresses never move, so a node can be read while
 * another thread adds one; the owner serialises everything else. */
#pragma once

#include "core/trace/trace.h"

typedef struct NodeTable NodeTable;

NodeTable *node_table_new(void);
void node_table_free(NodeTable *table);

/* The table's one copy of `text`, made valid UTF-8. NULL gives NULL. */
const char *node_table_string(NodeTable *table, const char *text);

/* The strings of `node` must be the table's own. */
TraceId node_table_append(NodeTable *table, const TraceNode *node);
TraceId node_table_intern(NodeTable *table, const TraceNode *node);
/* An id below `end` of a node that is equal but perhaps for its type, or TRACE_NONE. */
TraceId node_table_find_any_type(NodeTable *table, const TraceNode *node, TraceId end);

guint32 node_table_size(const NodeTable *table);
const TraceNode *node_table_get(const NodeTable *table, TraceId id);
