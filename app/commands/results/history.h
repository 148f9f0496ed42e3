/* What --history finds. */
#pragma once

#include "app/document/record.h"

typedef struct {
  guint32 node, line, column, length;
} WrittenAt;
RECORD(WrittenAt, FIELD(node), FIELD(line), FIELD(column), FIELD(length))

typedef struct {
  guint32 step, pass, node;
  const char *pass_name, *rule, *where, *how, *text; /* no firing leaves `rule` empty */
  const char *group_name;
} NodeEvent;
RECORD(NodeEvent, FIELD(step), FIELD(pass), FIELD(pass_name), FIELD(rule), FIELD(where), FIELD(how),
       FIELD(text), FIELD(node), FIELD(group_name))
typedef LIST_OF(NodeEvent) NodeEvents;

typedef struct {
  guint32 node;
  const char *text;
  LIST_OF(WrittenAt) origins;
  NodeEvents made, becomes; /* oldest first */
  guint32 omitted;          /* how many events are left out */
  const char *where; /* `file:line` of the user's code that had its tensor computed, or null */
} HistoryResult;
RECORD(HistoryResult, FIELD(node), FIELD(text), LIST(origins, WrittenAt), LIST(made, NodeEvent),
       LIST(becomes, NodeEvent), FIELD(omitted), FIELD(where))
