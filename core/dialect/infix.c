/* Sharing can make a formula exponentially longer than its graph, so printing gives up on each
 * branch once the text is too long. If the whole does not fit, it is written again to depth 1, 2
 * and so on, and the deepest that fits is kept. Both sides of an operator thus get equal room. */
#include "core/dialect/infix_printer.h"
#include "core/dialect/runs.h"

#include <string.h>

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
  if (g_strcmp0(name, "device") == 0)
    return g_steal_pointer(&name);
  AxisType axis;
  char letter = name != NULL && axis_from_name(name, &axis) ? axis_info(axis)->letter : 'L';
  g_autofree char *prefix = g_strdup_printf("%c%s", letter, infix);
  return numbered_name(node, prefix, key);
}

char *infix_name(OpTable *ops, const TraceNode *node) {
  const OpTraits *traits = op_traits(ops, node->op);
  if (traits->role == ROLE_CONSTANT) {
    g_autofree char *value = trace_arg_value(node->arg);
    return shorten_runs(value);
  }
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

const char *reduction_name(const TraceNode *node) {
  static const char *const NAMES[][2] = {
      {"ADD", "sum"}, {"MUL", "prod"}, {"MAX", "max"}, {"MIN", "min"}};
  for (guint i = 0; i < G_N_ELEMENTS(NAMES) && node->arg != NULL; i++)
    if (strstr(node->arg, NAMES[i][0]) != NULL)
      return NAMES[i][1];
  return "reduce";
}

/* Expressions */

static Role role_of(const Infix *infix, const TraceNode *node) {
  return op_traits(infix->ops, node->op)->role;
}

void infix_operand(Infix *infix, TraceId id, Level least) {
  infix_append_operand(&infix->base, &id, least);
}

static gboolean is_full(const Infix *infix) {
  return infix->base.out->len > infix->limit;
}

/* A list that is cut keeps its closing bracket. */
void infix_append_short(Infix *infix, const char *text, gsize most) {
  const char *at = text;
  gint open = 0;
  for (gsize count = 0; *at != '\0' && count < most; at = g_utf8_next_char(at), count++) {
    gunichar character = g_utf8_get_char(at);
    open += (character == '(') - (character == ')');
    g_string_append_unichar(infix->base.out, g_unichar_iscntrl(character) ? ' ' : character);
  }
  if (*at != '\0')
    g_string_append(infix->base.out, open > 0 ? "…)" : "…");
}

static void print_argument(Infix *infix, const TraceNode *node, const char *text) {
  gsize share = node == infix->root ? infix->limit * 2 / 3 : 0;
  infix_append_short(infix, text, MAX(share, MAX_INNER_ARG_CHARACTERS));
}

void infix_list(Infix *infix, const TraceId *ids, guint32 count) {
  for (guint32 i = 0; i < count; i++) {
    g_string_append(infix->base.out, i > 0 ? ", " : "");
    if (i > 0 && is_full(infix)) {
      g_string_append(infix->base.out, "…");
      return;
    }
    infix_operand(infix, ids[i], LEVEL_OR);
    guint32 run = 1;
    while (i + run < count && ids[i + run] == ids[i])
      run++;
    if (run >= SHORTEST_RUN) {
      g_string_append_printf(infix->base.out, " ×%u", run);
      i += run - 1;
    }
  }
}

static gboolean is_pointer(const TraceNode *node) {
  return strchr(node->dtype, '<') != NULL;
}

static gboolean is_subscript(const Infix *infix, const TraceNode *node) {
  return role_of(infix, node) == ROLE_INDEX && node->n_src >= 2;
}

/* `x[i]`, or `x[i if gate]`. What orders the access is left out. */
static void print_subscript(Infix *infix, const TraceNode *node) {
  TraceId buffer = node->src[0], last = node->src[node->n_src - 1];
  for (guint i = 0; i < MAX_INFIX_DEPTH; i++) {
    const TraceNode *after = trace_node(infix->trace, buffer);
    if (role_of(infix, after) == ROLE_AFTER && after->n_src > 0)
      buffer = after->src[0];
  }
  gboolean gated =
      node->n_src > 2 && g_str_has_prefix(trace_node(infix->trace, last)->dtype, "bool");
  infix_operand(infix, buffer, LEVEL_ATOM);
  g_string_append_c(infix->base.out, '[');
  infix_list(infix, node->src + 1, node->n_src - 1 - gated);
  if (gated) {
    g_string_append(infix->base.out, " if ");
    infix_operand(infix, last, LEVEL_OR);
  }
  g_string_append_c(infix->base.out, ']');
}

static void print_call(Infix *infix, const TraceNode *node) {
  g_autofree char *name =
      g_ascii_strdown(role_of(infix, node) == ROLE_CAST ? node->dtype : node->op, -1);
  infix_append_short(infix, name, MAX_NAME_CHARACTERS);
  g_string_append_c(infix->base.out, '(');
  infix_list(infix, node->src, node->n_src);
  const char *detail = role_of(infix, node) == ROLE_BITCAST ? node->dtype : node->arg;
  if (detail != NULL) {
    g_string_append(infix->base.out, node->n_src > 0 ? ", " : "");
    print_argument(infix, node, detail);
  }
  g_string_append_c(infix->base.out, ')');
}

/* The address that a plain LOAD reads, if it can be written as a subscript. */
static const TraceNode *loaded_subscript(const Infix *infix, const TraceNode *node) {
  if (role_of(infix, node) != ROLE_LOAD || node->n_src != 1)
    return NULL;
  const TraceNode *address = trace_node(infix->trace, node->src[0]);
  return is_subscript(infix, address) && is_pointer(address) ? address : NULL;
}

Level infix_operator(Infix *infix, Operator symbol, TraceId left, TraceId right) {
  return infix_append(&infix->base, symbol, &left, &right);
}

static const char *given_name(Infix *infix, TraceId id) {
  return infix->name != NULL ? infix->name(infix, id) : NULL;
}

const char *infix_constant(const Infix *infix, TraceId id) {
  const TraceNode *node = infix_node(infix, id);
  if (role_of(infix, node) == ROLE_CAST && node->n_src == 1)
    node = infix_node(infix, node->src[0]);
  return role_of(infix, node) == ROLE_CONSTANT ? node->arg : NULL;
}

static TraceId without_cast(const Infix *infix, TraceId id) {
  const TraceNode *node = infix_node(infix, id);
  return infix->bare_constants && node->n_src == 1 && infix_constant(infix, id) != NULL &&
                 role_of(infix, node) == ROLE_CAST
             ? node->src[0]
             : id;
}

/* `a - 33`. The constant's sign is taken off its text. */
static gboolean print_subtraction(Infix *infix, const TraceNode *sum) {
  const TraceNode *right = infix_node(infix, without_cast(infix, sum->src[1]));
  if (role_of(infix, right) != ROLE_CONSTANT || right->arg == NULL || *right->arg != '-')
    return FALSE;
  g_autofree char *magnitude = trace_arg_value(right->arg + 1);
  infix_operand(infix, sum->src[0], LEVEL_SUM);
  g_string_append(infix->base.out, " - ");
  infix_append_short(infix, magnitude, MAX_NAME_CHARACTERS);
  return TRUE;
}

/* The operator that says `a != True` in one, where `a` is a comparison. A float may be NaN, and so
 * neither less than another nor at least as great. */
static Operator opposite_of(Infix *infix, const TraceNode *negation) {
  const TraceNode *inner = infix_node(infix, negation->src[0]);
  const char *right = infix_constant(infix, negation->src[1]);
  if (right == NULL || !g_str_has_prefix(right, "True") || inner->n_src != 2 ||
      given_name(infix, negation->src[0]) != NULL)
    return NO_OPERATOR;
  Operator symbol = infix_traits(infix, negation->src[0])->symbol;
  for (guint i = 0; i < 2 && symbol == OPERATOR_LESS; i++)
    if (strchr(infix_node(infix, inner->src[i])->dtype, 'f') != NULL)
      return NO_OPERATOR;
  return symbol == OPERATOR_LESS        ? OPERATOR_GREATER_EQUAL
         : symbol == OPERATOR_NOT_EQUAL ? OPERATOR_EQUAL
                                        : NO_OPERATOR;
}

static Level print_binary(Infix *infix, Operator symbol, const TraceNode *node) {
  if (symbol == OPERATOR_ADD && print_subtraction(infix, node))
    return LEVEL_SUM;
  Operator opposite = symbol == OPERATOR_NOT_EQUAL ? opposite_of(infix, node) : NO_OPERATOR;
  if (opposite == NO_OPERATOR)
    return infix_operator(infix, symbol, node->src[0], node->src[1]);
  const TraceId *compared = infix_node(infix, node->src[0])->src;
  if (opposite == OPERATOR_GREATER_EQUAL && infix_constant(infix, compared[0]) != NULL)
    return infix_operator(infix, OPERATOR_LESS_EQUAL, compared[1], compared[0]);
  return infix_operator(infix, opposite, compared[0], compared[1]);
}

static Level print_operation(Infix *infix, const TraceNode *node) {
  Operator symbol = op_traits(infix->ops, node->op)->symbol;
  if (symbol != NO_OPERATOR && node->n_src == 2)
    return print_binary(infix, symbol, node);
  const TraceNode *address = loaded_subscript(infix, node);
  if (address != NULL) {
    print_subscript(infix, address);
  } else if (is_subscript(infix, node)) {
    g_string_append(infix->base.out, is_pointer(node) ? "&" : "");
    print_subscript(infix, node);
  } else {
    print_call(infix, node);
  }
  return LEVEL_ATOM;
}

static Level print_node(InfixPrinter *base, gconstpointer operand) {
  Infix *infix = (Infix *)base;
  TraceId id = without_cast(infix, *(const TraceId *)operand);
  const TraceNode *node = trace_node(infix->trace, id);
  const char *given = given_name(infix, id);
  g_autofree char *name = given != NULL ? g_strdup(given) : infix_name(infix->ops, node);
  Level level = name != NULL && *name == '-' ? LEVEL_SIGN : LEVEL_ATOM;
  if (name != NULL && *name == '(') {
    print_argument(infix, node, name);
  } else if (name != NULL) {
    infix_append_short(infix, name, MAX_NAME_CHARACTERS);
  } else if (infix->depth == 0 || is_full(infix)) {
    if (infix->too_deep != NULL)
      g_string_append(infix->base.out, infix->too_deep);
    else
      g_string_append_printf(infix->base.out, "%%%u", id);
  } else {
    infix->depth--;
    if (infix->write == NULL || !infix->write(infix, id, &level))
      level = print_operation(infix, node);
    infix->depth++;
  }
  return level;
}

static gboolean fits_at_depth(Infix *infix, TraceId node, guint depth) {
  g_string_truncate(infix->base.out, 0);
  infix->depth = depth;
  infix_operand(infix, node, LEVEL_OR);
  return !is_full(infix);
}

char *infix_print(Infix *infix, TraceId id) {
  infix->base = (InfixPrinter){g_string_new(NULL), print_node};
  infix->limit = MAX(infix->limit, 1);
  infix->root = infix_node(infix, id);
  if (!fits_at_depth(infix, id, MAX_INFIX_DEPTH) && !infix->cuts_the_end) {
    guint depth = 1;
    while (depth < MAX_INFIX_DEPTH && fits_at_depth(infix, id, depth + 1))
      depth++;
    fits_at_depth(infix, id, depth);
  }
  return g_string_free(g_steal_pointer(&infix->base.out), FALSE);
}

char *infix_text(OpTable *ops, const Trace *trace, TraceId node, guint limit) {
  return infix_print(&(Infix){.ops = ops, .trace = trace, .limit = limit}, node);
}
