/* The printer behind infix_text(), for those who write some nodes in a way of their own. */
#pragma once

#include "core/dialect/infix.h"

typedef struct Infix Infix;

struct Infix {
  InfixPrinter base; /* an operand is a pointer to its TraceId */
  OpTable *ops;
  const Trace *trace;
  gsize limit;
  /* Each of these may be NULL. */
  const char *(*name)(Infix *infix, TraceId id);             /* what stands for it, or NULL */
  gboolean (*write)(Infix *infix, TraceId id, Level *level); /* FALSE for the usual way */
  const char *too_deep;                                      /* in place of `%id` */
  gboolean cuts_the_end;   /* of what is too long, rather than its depth */
  gboolean bare_constants; /* without their casts */

  const TraceNode *root;
  guint depth; /* how many more levels are written out */
};

/* The whole of `id`, to the depth that fits the limit. Free it. */
char *infix_print(Infix *infix, TraceId id);

/* For use within `write`. */
void infix_operand(Infix *infix, TraceId id, Level least);
void infix_list(Infix *infix, const TraceId *ids, guint32 count);
Level infix_operator(Infix *infix, Operator symbol, TraceId left, TraceId right);
/* At most `most` characters of it, on one line. */
void infix_append_short(Infix *infix, const char *text, gsize most);

static inline const TraceNode *infix_node(const Infix *infix, TraceId id) {
  return trace_node(infix->trace, id);
}

static inline const OpTraits *infix_traits(const Infix *infix, TraceId id) {
  return op_traits(infix->ops, infix_node(infix, id)->op);
}

/* "sum", "prod", "max" or "min", of a reduction. */
const char *reduction_name(const TraceNode *node);

/* The text of a constant, through any cast of it; else NULL. It ends at a space or a NUL. */
const char *infix_constant(const Infix *infix, TraceId id);
