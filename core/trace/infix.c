#include "core/trace/infix.h"

#include <string.h>

#include "core/ir/op.h"

enum { MAX_INFIX_DEPTH = 64, MAX_NAME_CHARACTERS = 40, MAX_INNER_ARG_CHARACTERS = 24 };
/* A source that comes this often in a row is written once. */
enum { SHORTEST_RUN = 3 };

/* Python's. */
typedef enum {
  BINDS_NOTHING,
  BINDS_COMPARISON,
  BINDS_OR,
  BINDS_XOR,
  BINDS_AND,
  BINDS_SHIFT,
  BINDS_SUM,
  BINDS_PRODUCT,
  BINDS_ATOM,
} Precedence;

typedef struct {
  const char *op, *symbol;
  Precedence precedence;
} Operator;

static const Operator OPERATORS[] = {
    {"ADD", "+", BINDS_SUM},
    {"SUB", "-", BINDS_SUM},
    {"MUL", "*", BINDS_PRODUCT},
    {"FDIV", "/", BINDS_PRODUCT},
    {"FLOORDIV", "//", BINDS_PRODUCT},
    {"FLOORMOD", "%", BINDS_PRODUCT},
    {"SHL", "<<", BINDS_SHIFT},
    {"SHR", ">>", BINDS_SHIFT},
    {"AND", "&", BINDS_AND},
    {"XOR", "^", BINDS_XOR},
    {"OR", "|", BINDS_OR},
    {"CMPLT", "<", BINDS_COMPARISON},
    {"CMPNE", "!=", BINDS_COMPARISON},
    {"CMPEQ", "==", BINDS_COMPARISON},
};

/* Arguments */

/* Past one value: up to a space that is outside quotes and brackets. */
static const char *skip_value(const char *at) {
  gboolean quoted = FALSE;
  for (gint depth = 0; *at != '\0' && (quoted || depth > 0 || *at != ' '); at++) {
    if (*at == '\\' && at[1] != '\0')
      at++;
    else if (*at == '"')
      quoted = !quoted;
    else if (!quoted)
      depth += (*at == '(') - (*at == ')');
  }
  return at;
}

static char *unquote(const char *start, const char *end) {
  if (end - start < 2 || *start != '"' || end[-1] != '"')
    return g_strndup(start, (gsize)(end - start));
  g_autofree char *escaped = g_strndup(start + 1, (gsize)(end - start - 2));
  if (g_str_has_suffix(escaped, "\\"))
    return g_steal_pointer(&escaped);
  g_autofree char *text = g_strcompress(escaped);
  return g_utf8_make_valid(text, -1);
}

char *trace_arg_field(const char *arg, const char *key) {
  gsize length = strlen(key);
  for (const char *at = arg; at != NULL && *at != '\0'; at += *at == ' ') {
    const char *end = skip_value(at);
    if (strncmp(at, key, length) == 0 && at[length] == '=')
      return unquote(at + length + 1, end);
    at = end;
  }
  return NULL;
}

/* Names */

static gboolean is(const TraceNode *node, const char *op) {
  return g_str_equal(node->op, op);
}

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

static char *leaf_name(const TraceNode *node) {
  char *name = trace_arg_field(node->arg, "name");
  if (name != NULL && *name != '\0')
    return name;
  g_free(name);
  if (is(node, "SPECIAL"))
    return axis_name(node, "idx", "dim");
  if (is(node, "DEFINE_LOCAL") || is(node, "DEFINE_REG"))
    return numbered_name(node, is(node, "DEFINE_REG") ? "acc" : "local", "id");
  return numbered_name(node, is(node, "BUFFER") ? "buffer" : "data", "slot");
}

char *trace_node_name(const TraceNode *node) {
  if (is(node, "CONST") || is(node, "VCONST"))
    return node->arg == NULL ? NULL
                             : g_strndup(node->arg, (gsize)(skip_value(node->arg) - node->arg));
  if (is(node, "RANGE"))
    return axis_name(node, "", "id");
  if (g_str_has_prefix(node->op, "DEFINE_") || is(node, "SPECIAL") || is(node, "BUFFER") ||
      is(node, "PARAM"))
    return leaf_name(node);
  return NULL;
}

/* Expressions */

typedef struct {
  const Trace *trace;
  GString *out;
  gsize limit;
  const TraceNode *root;
} Printer;

static void print_node(Printer *printer, TraceId id, Precedence context, guint depth);

static gboolean is_full(const Printer *printer) {
  return printer->out->len > printer->limit;
}

/* A list that is cut keeps its closing bracket. */
static void print_short(Printer *printer, const char *text, gsize most) {
  const char *at = text;
  gint open = 0;
  for (gsize count = 0; *at != '\0' && count < most; at = g_utf8_next_char(at), count++) {
    gunichar character = g_utf8_get_char(at);
    open += (character == '(') - (character == ')');
    g_string_append_unichar(printer->out, g_unichar_iscntrl(character) ? ' ' : character);
  }
  if (*at != '\0')
    g_string_append(printer->out, open > 0 ? "…)" : "…");
}

static void print_argument(Printer *printer, const TraceNode *node, const char *text) {
  gsize share = node == printer->root ? printer->limit * 2 / 3 : 0;
  print_short(printer, text, MAX(share, MAX_INNER_ARG_CHARACTERS));
}

static void print_list(Printer *printer, const TraceId *ids, guint32 count, guint depth) {
  for (guint32 i = 0; i < count; i++) {
    g_string_append(printer->out, i > 0 ? ", " : "");
    if (i > 0 && is_full(printer)) {
      g_string_append(printer->out, "…");
      return;
    }
    print_node(printer, ids[i], BINDS_NOTHING, depth);
    guint32 run = 1;
    while (i + run < count && ids[i + run] == ids[i])
      run++;
    if (run >= SHORTEST_RUN) {
      g_string_append_printf(printer->out, " ×%u", run);
      i += run - 1;
    }
  }
}

static const Operator *find_operator(const TraceNode *node) {
  for (guint i = 0; i < G_N_ELEMENTS(OPERATORS) && node->n_src == 2; i++)
    if (is(node, OPERATORS[i].op))
      return &OPERATORS[i];
  return NULL;
}

static void print_operator(Printer *printer, const TraceNode *node, const Operator *operator,
                           Precedence context, guint depth) {
  Precedence own = operator->precedence;
  gboolean chains = own != BINDS_COMPARISON;
  g_string_append(printer->out, own < context ? "(" : "");
  print_node(printer, node->src[0], chains ? own : own + 1, depth);
  g_string_append_printf(printer->out, " %s ", operator->symbol);
  print_node(printer, node->src[1], own + 1, depth);
  g_string_append(printer->out, own < context ? ")" : "");
}

static gboolean is_pointer(const TraceNode *node) {
  return strchr(node->dtype, '<') != NULL;
}

static gboolean is_subscript(const TraceNode *node) {
  return is(node, "INDEX") && node->n_src >= 2;
}

/* `x[i]`, or `x[i if gate]`. What orders the access is left out. */
static void print_subscript(Printer *printer, const TraceNode *node, guint depth) {
  TraceId buffer = node->src[0], last = node->src[node->n_src - 1];
  for (guint i = 0; i < MAX_INFIX_DEPTH; i++) {
    const TraceNode *after = trace_node(printer->trace, buffer);
    if (is(after, "AFTER") && after->n_src > 0)
      buffer = after->src[0];
  }
  gboolean gated =
      node->n_src > 2 && g_str_has_prefix(trace_node(printer->trace, last)->dtype, "bool");
  print_node(printer, buffer, BINDS_ATOM, depth);
  g_string_append_c(printer->out, '[');
  print_list(printer, node->src + 1, node->n_src - 1 - gated, depth);
  if (gated) {
    g_string_append(printer->out, " if ");
    print_node(printer, last, BINDS_NOTHING, depth);
  }
  g_string_append_c(printer->out, ']');
}

static void print_call(Printer *printer, const TraceNode *node, guint depth) {
  g_autofree char *name = g_ascii_strdown(is(node, "CAST") ? node->dtype : node->op, -1);
  print_short(printer, name, MAX_NAME_CHARACTERS);
  g_string_append_c(printer->out, '(');
  print_list(printer, node->src, node->n_src, depth);
  const char *detail = is(node, "BITCAST") ? node->dtype : node->arg;
  if (detail != NULL) {
    g_string_append(printer->out, node->n_src > 0 ? ", " : "");
    print_argument(printer, node, detail);
  }
  g_string_append_c(printer->out, ')');
}

/* The address that a plain LOAD reads, if it can be written as a subscript. */
static const TraceNode *loaded_subscript(const Trace *trace, const TraceNode *node) {
  if (!is(node, "LOAD") || node->n_src != 1)
    return NULL;
  const TraceNode *address = trace_node(trace, node->src[0]);
  return is_subscript(address) && is_pointer(address) ? address : NULL;
}

static void print_node(Printer *printer, TraceId id, Precedence context, guint depth) {
  const TraceNode *node = trace_node(printer->trace, id);
  g_autofree char *name = trace_node_name(node);
  const Operator *operator= find_operator(node);
  const TraceNode *address = loaded_subscript(printer->trace, node);
  if (name != NULL && *name == '(') {
    print_argument(printer, node, name);
  } else if (name != NULL) {
    print_short(printer, name, MAX_NAME_CHARACTERS);
  } else if (depth == 0 || is_full(printer)) {
    g_string_append_printf(printer->out, "%%%u", id);
  } else if (operator!= NULL) {
    print_operator(printer, node, operator, context, depth - 1);
  } else if (address != NULL) {
    print_subscript(printer, address, depth - 1);
  } else if (is_subscript(node)) {
    g_string_append(printer->out, is_pointer(node) ? "&" : "");
    print_subscript(printer, node, depth - 1);
  } else {
    print_call(printer, node, depth - 1);
  }
}

static gboolean fits_at_depth(Printer *printer, TraceId node, guint depth) {
  g_string_truncate(printer->out, 0);
  print_node(printer, node, BINDS_NOTHING, depth);
  return !is_full(printer);
}

char *trace_infix(const Trace *trace, TraceId node, guint limit) {
  Printer printer = {trace, g_string_new(NULL), MAX(limit, 1), trace_node(trace, node)};
  if (!fits_at_depth(&printer, node, MAX_INFIX_DEPTH)) {
    guint depth = 1;
    while (fits_at_depth(&printer, node, depth + 1))
      depth++;
    fits_at_depth(&printer, node, depth);
  }
  return g_string_free(printer.out, FALSE);
}
