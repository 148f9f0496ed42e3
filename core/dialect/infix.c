/* Sharing can make a formula exponentially longer than its graph, so printing gives up on each
 * branch once the text is too long. If the whole does not fit, it is written again to depth 1, 2
 * and so on, and the deepest that fits is kept. Both sides of an operator thus get equal room. */
#include "core/dialect/infix.h"

#include <string.h>

#include "core/ir/op.h"

enum { MAX_INFIX_DEPTH = 64, MAX_NAME_CHARACTERS = 40, MAX_INNER_ARG_CHARACTERS = 24 };
/* A source that comes this often in a row is written once. */
enum { SHORTEST_RUN = 3 };

/* Names */

static char *numbered_name(const TraceNode *node, const char *prefix, const char *key) {
  g_autofree char *number = trace_arg_field(node->arg, key);
  return number == NULL ? NULL : g_strconcat(prefix, number, NULL);
}

static char *axis_name(const TraceNode *node, const char *infix, const char *key) {
  g_autofree char *name = trace_arg_field(node->arg, "axis");
  AxisType axis;
  char letter = name != NULL && axis_from_name(name, &axis) ? axis_info(axis)->letter : 'L';
  g_autofree char *prefix = g_strdup_printf("%c%s", letter, infix);
  return numbered_name(node, prefix, key);
}

char *infix_name(OpTable *ops, const TraceNode *node) {
  const OpTraits *traits = op_traits(ops, node->op);
  if (traits->role == ROLE_CONSTANT)
    return trace_arg_value(node->arg);
  if (traits->role == ROLE_LOOP)
    return axis_name(node, "", "id");
  if (traits->stem == NULL)
    return NULL;
  g_autofree char *name = trace_arg_field(node->arg, "name");
  if (name != NULL && *name != '\0')
    return g_steal_pointer(&name);
  return (traits->role == ROLE_LAUNCH_AXIS ? axis_name : numbered_name)(node, traits->stem,
                                                                        traits->key);
}

/* Expressions */

typedef struct {
  InfixPrinter base; /* an operand is a pointer to its TraceId */
  OpTable *ops;
  const Trace *trace;
  gsize limit;
  const TraceNode *root;
  guint depth; /* how many more levels are written out */
} Printer;

static Role role_of(const Printer *printer, const TraceNode *node) {
  return op_traits(printer->ops, node->op)->role;
}

static void print_operand(Printer *printer, TraceId id, Level least) {
  infix_append_operand(&printer->base, &id, least);
}

static gboolean is_full(const Printer *printer) {
  return printer->base.out->len > printer->limit;
}

/* A list that is cut keeps its closing bracket. */
static void print_short(Printer *printer, const char *text, gsize most) {
  const char *at = text;
  gint open = 0;
  for (gsize count = 0; *at != '\0' && count < most; at = g_utf8_next_char(at), count++) {
    gunichar character = g_utf8_get_char(at);
    open += (character == '(') - (character == ')');
    g_string_append_unichar(printer->base.out, g_unichar_iscntrl(character) ? ' ' : character);
  }
  if (*at != '\0')
    g_string_append(printer->base.out, open > 0 ? "…)" : "…");
}

static void print_argument(Printer *printer, const TraceNode *node, const char *text) {
  gsize share = node == printer->root ? printer->limit * 2 / 3 : 0;
  print_short(printer, text, MAX(share, MAX_INNER_ARG_CHARACTERS));
}

static void print_list(Printer *printer, const TraceId *ids, guint32 count) {
  for (guint32 i = 0; i < count; i++) {
    g_string_append(printer->base.out, i > 0 ? ", " : "");
    if (i > 0 && is_full(printer)) {
      g_string_append(printer->base.out, "…");
      return;
    }
    print_operand(printer, ids[i], LEVEL_OR);
    guint32 run = 1;
    while (i + run < count && ids[i + run] == ids[i])
      run++;
    if (run >= SHORTEST_RUN) {
      g_string_append_printf(printer->base.out, " ×%u", run);
      i += run - 1;
    }
  }
}

static gboolean is_pointer(const TraceNode *node) {
  return strchr(node->dtype, '<') != NULL;
}

static gboolean is_subscript(const Printer *printer, const TraceNode *node) {
  return role_of(printer, node) == ROLE_INDEX && node->n_src >= 2;
}

/* `x[i]`, or `x[i if gate]`. What orders the access is left out. */
static void print_subscript(Printer *printer, const TraceNode *node) {
  TraceId buffer = node->src[0], last = node->src[node->n_src - 1];
  for (guint i = 0; i < MAX_INFIX_DEPTH; i++) {
    const TraceNode *after = trace_node(printer->trace, buffer);
    if (role_of(printer, after) == ROLE_AFTER && after->n_src > 0)
      buffer = after->src[0];
  }
  gboolean gated =
      node->n_src > 2 && g_str_has_prefix(trace_node(printer->trace, last)->dtype, "bool");
  print_operand(printer, buffer, LEVEL_ATOM);
  g_string_append_c(printer->base.out, '[');
  print_list(printer, node->src + 1, node->n_src - 1 - gated);
  if (gated) {
    g_string_append(printer->base.out, " if ");
    print_operand(printer, last, LEVEL_OR);
  }
  g_string_append_c(printer->base.out, ']');
}

static void print_call(Printer *printer, const TraceNode *node) {
  g_autofree char *name =
      g_ascii_strdown(role_of(printer, node) == ROLE_CAST ? node->dtype : node->op, -1);
  print_short(printer, name, MAX_NAME_CHARACTERS);
  g_string_append_c(printer->base.out, '(');
  print_list(printer, node->src, node->n_src);
  const char *detail = role_of(printer, node) == ROLE_BITCAST ? node->dtype : node->arg;
  if (detail != NULL) {
    g_string_append(printer->base.out, node->n_src > 0 ? ", " : "");
    print_argument(printer, node, detail);
  }
  g_string_append_c(printer->base.out, ')');
}

/* The address that a plain LOAD reads, if it can be written as a subscript. */
static const TraceNode *loaded_subscript(const Printer *printer, const TraceNode *node) {
  if (role_of(printer, node) != ROLE_LOAD || node->n_src != 1)
    return NULL;
  const TraceNode *address = trace_node(printer->trace, node->src[0]);
  return is_subscript(printer, address) && is_pointer(address) ? address : NULL;
}

static Level print_operation(Printer *printer, const TraceNode *node) {
  Operator symbol = op_traits(printer->ops, node->op)->symbol;
  if (symbol != NO_OPERATOR && node->n_src == 2)
    return infix_append(&printer->base, symbol, &node->src[0], &node->src[1]);
  const TraceNode *address = loaded_subscript(printer, node);
  if (address != NULL) {
    print_subscript(printer, address);
  } else if (is_subscript(printer, node)) {
    g_string_append(printer->base.out, is_pointer(node) ? "&" : "");
    print_subscript(printer, node);
  } else {
    print_call(printer, node);
  }
  return LEVEL_ATOM;
}

static Level print_node(InfixPrinter *base, gconstpointer operand) {
  Printer *printer = (Printer *)base;
  TraceId id = *(const TraceId *)operand;
  const TraceNode *node = trace_node(printer->trace, id);
  g_autofree char *name = infix_name(printer->ops, node);
  Level level = name != NULL && *name == '-' ? LEVEL_SIGN : LEVEL_ATOM;
  if (name != NULL && *name == '(') {
    print_argument(printer, node, name);
  } else if (name != NULL) {
    print_short(printer, name, MAX_NAME_CHARACTERS);
  } else if (printer->depth == 0 || is_full(printer)) {
    g_string_append_printf(printer->base.out, "%%%u", id);
  } else {
    printer->depth--;
    level = print_operation(printer, node);
    printer->depth++;
  }
  return level;
}

static gboolean fits_at_depth(Printer *printer, TraceId node, guint depth) {
  g_string_truncate(printer->base.out, 0);
  printer->depth = depth;
  print_operand(printer, node, LEVEL_OR);
  return !is_full(printer);
}

char *infix_text(OpTable *ops, const Trace *trace, TraceId node, guint limit) {
  Printer printer = {
      {g_string_new(NULL), print_node}, ops, trace, MAX(limit, 1), trace_node(trace, node)};
  if (!fits_at_depth(&printer, node, MAX_INFIX_DEPTH)) {
    guint depth = 1;
    while (fits_at_depth(&printer, node, depth + 1))
      depth++;
    fits_at_depth(&printer, node, depth);
  }
  return g_string_free(printer.base.out, FALSE);
}
