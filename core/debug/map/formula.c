/* A formula is a kernel's stored value without what only says where its elements are: indices,
 * views and casts. What compilers spell out is put back: `a - b`, `a / b`, exp, log, relu. An
 * expression that reads no memory is `i`, since it depends only on the position. */
#include "core/debug/map/formula.h"

#include <math.h>
#include <string.h>

#include "core/dialect/infix_printer.h"

enum { FORMULA_COLUMNS = 64, MAX_STORES_SHOWN = 3, MAX_SKIPPED = 1000 };

typedef struct {
  Infix infix;
  const ScheduleReader *reader;
  const KernelScan *scan;
  const char *const *labels;
  IdMap *readers; /* the nodes that have a buffer under them */
  char number[G_ASCII_DTOSTR_BUF_SIZE];
} Formula;

static Op op_at(const Formula *formula, TraceId id, guint32 n_src) {
  return infix_node(&formula->infix, id)->n_src >= n_src ? infix_traits(&formula->infix, id)->own
                                                         : N_OPS;
}

static gboolean only_moves(const Formula *formula, TraceId id) {
  const OpTraits *traits = infix_traits(&formula->infix, id);
  return infix_node(&formula->infix, id)->n_src > 0 &&
         (traits->family == FAMILY_SHAPE ||
          (traits->own != N_OPS &&
           op_in(traits->own, OPS(INDEX) | OPS(LOAD) | OPS(AFTER) | OPS(CAST) | OPS(ASSIGN) |
                                  OPS(CONTIGUOUS) | OPS(NOOP) | OPS(BIND))));
}

static TraceId skip_moves(const Formula *formula, TraceId id) {
  for (guint i = 0; i < MAX_SKIPPED && only_moves(formula, id); i++)
    id = infix_node(&formula->infix, id)->src[0];
  return id;
}

static TraceId operand(const Formula *formula, TraceId id, guint position) {
  return skip_moves(formula, infix_node(&formula->infix, id)->src[position]);
}

static gboolean read_number(const Formula *formula, TraceId id, gdouble *number) {
  const char *text = infix_constant(&formula->infix, id);
  char *end = NULL;
  *number = text != NULL ? g_ascii_strtod(text, &end) : 0;
  return text != NULL && end != text;
}

static gboolean is_near(const Formula *formula, TraceId id, gdouble wanted) {
  gdouble number;
  return read_number(formula, id, &number) && fabs(number - wanted) <= 1e-3 * fabs(wanted);
}

/* `x`, if the node is `x op number` either way round; else TRACE_NONE. */
static TraceId beside_number(const Formula *formula, TraceId id, Op op, gdouble number) {
  for (guint side = 0; side < 2 && op_at(formula, id, 2) == op; side++)
    if (is_near(formula, operand(formula, id, side), number))
      return operand(formula, id, 1 - side);
  return TRACE_NONE;
}

static const char *number_text(Formula *formula, gdouble number) {
  const char *format = fabs(number) < 1e10 && number == trunc(number) ? "%.0f" : "%.4g";
  return g_ascii_formatd(formula->number, sizeof formula->number, format, number);
}

static const char *name_of(Infix *infix, TraceId id) {
  Formula *formula = (Formula *)infix;
  gboolean is_moved = only_moves(formula, id);
  id = skip_moves(formula, id);
  guint32 slot = buffer_slot(infix->ops, infix_node(infix, id));
  const KernelAccess *access = slot != TRACE_NONE ? kernel_access(formula->scan, slot) : NULL;
  gdouble number;
  if (access != NULL)
    return formula->labels[access - (const KernelAccess *)formula->scan->accesses->data];
  if (read_number(formula, id, &number))
    return number_text(formula, number);
  Role role = infix_traits(infix, id)->role;
  /* A padded True is a mask. */
  gboolean is_named =
      (role == ROLE_CONSTANT && !is_moved) || role == ROLE_DEFINITION || role == ROLE_PARAMETER;
  gboolean is_real = strchr(infix_node(infix, id)->dtype, 'f') != NULL;
  return id_map_has(formula->readers, id) || is_named || is_real ? NULL : "i";
}

static gboolean write_call(Infix *infix, const char *name, const TraceId *operands, guint count) {
  g_string_append_printf(infix->base.out, "%s(", name);
  infix_list(infix, operands, count);
  g_string_append_c(infix->base.out, ')');
  return TRUE;
}

static gboolean write_function(Infix *infix, const char *name, TraceId argument) {
  return argument != TRACE_NONE && write_call(infix, name, &argument, 1);
}

static gboolean is_blank(const Formula *formula, TraceId id) {
  const char *text = infix_constant(&formula->infix, id);
  return is_near(formula, id, 0) || (text != NULL && g_str_has_prefix(text, "Invalid"));
}

static gboolean write_where(Formula *formula, TraceId id) {
  TraceId condition = operand(formula, id, 0), yes = operand(formula, id, 1),
          no = operand(formula, id, 2);
  gboolean is_positive = op_at(formula, condition, 2) == OP_CMPLT &&
                         is_near(formula, operand(formula, condition, 0), 0) &&
                         operand(formula, condition, 1) == yes;
  if (is_positive && is_near(formula, no, 0))
    return write_function(&formula->infix, "relu", yes);
  if (id_map_has(formula->readers, condition))
    return FALSE;
  TraceId kept = is_blank(formula, no) ? yes : is_blank(formula, yes) ? no : TRACE_NONE;
  return write_function(&formula->infix, "mask", kept);
}

static gboolean write_product(Formula *formula, TraceId id, Level *level) {
  Infix *infix = &formula->infix;
  TraceId scaled = beside_number(formula, id, OP_MUL, G_LN2),
          negated = beside_number(formula, id, OP_MUL, -1);
  if (scaled != TRACE_NONE && op_at(formula, scaled, 1) == OP_LOG2)
    return write_function(infix, "log", operand(formula, scaled, 0));
  if (negated != TRACE_NONE) {
    g_string_append_c(infix->base.out, '-');
    infix_operand(infix, negated, *level = LEVEL_SIGN);
    return TRUE;
  }
  for (guint side = 2; side-- > 0;) {
    TraceId divisor = operand(formula, id, side);
    if (op_at(formula, divisor, 1) != OP_RECIPROCAL)
      continue;
    *level = infix_operator(infix, OPERATOR_DIVIDE, operand(formula, id, 1 - side),
                            operand(formula, divisor, 0));
    return TRUE;
  }
  return FALSE;
}

static gboolean write_sum(Formula *formula, TraceId id, Level *level) {
  gdouble number;
  if (read_number(formula, operand(formula, id, 1), &number) && number < 0) {
    infix_operand(&formula->infix, operand(formula, id, 0), *level = LEVEL_SUM);
    g_string_append_printf(formula->infix.base.out, " - %s", number_text(formula, -number));
    return TRUE;
  }
  for (guint side = 2; side-- > 0;) {
    TraceId negated = beside_number(formula, operand(formula, id, side), OP_MUL, -1);
    if (negated == TRACE_NONE)
      continue;
    *level =
        infix_operator(&formula->infix, OPERATOR_SUBTRACT, operand(formula, id, 1 - side), negated);
    return TRUE;
  }
  return FALSE;
}

static gboolean write_power(Formula *formula, TraceId exponent) {
  TraceId negated = beside_number(formula, exponent, OP_MUL, -1 / G_LN2);
  if (negated == TRACE_NONE)
    return write_function(&formula->infix, "exp",
                          beside_number(formula, exponent, OP_MUL, 1 / G_LN2));
  g_string_append(formula->infix.base.out, "exp(-");
  infix_operand(&formula->infix, negated, LEVEL_SIGN);
  g_string_append_c(formula->infix.base.out, ')');
  return TRUE;
}

static gboolean write_node(Infix *infix, TraceId id, Level *level) {
  Formula *formula = (Formula *)infix;
  const TraceNode *node = infix_node(infix, id);
  TraceId inner = skip_moves(formula, id);
  if (inner != id) {
    gboolean is_free = !only_moves(formula, inner);
    infix->depth += is_free;
    *level = infix->base.append(&infix->base, &inner);
    infix->depth -= is_free;
    return TRUE;
  }
  const char *function = formula->reader->function != NULL
                             ? formula->reader->function(infix->trace, id, &inner)
                             : NULL;
  if (function != NULL)
    return write_function(infix, function, inner);
  switch (node->n_src > 0 ? infix_traits(infix, id)->own : N_OPS) {
  case OP_REDUCE:
  case OP_REDUCE_AXIS:
    return write_call(infix, reduction_name(node), node->src, 1);
  case OP_BITCAST:
    return write_call(infix, "bitcast", node->src, 1);
  case OP_EXP2:
    return write_power(formula, operand(formula, id, 0));
  case OP_RECIPROCAL:
    g_string_append(infix->base.out, "1 / ");
    infix_operand(infix, node->src[0], (*level = LEVEL_PRODUCT) + 1);
    return TRUE;
  case OP_MAX:
    return write_function(infix, "relu", beside_number(formula, id, OP_MAX, 0));
  case OP_WHERE:
    return node->n_src == 3 && write_where(formula, id);
  case OP_MUL:
    return node->n_src == 2 && write_product(formula, id, level);
  case OP_ADD:
    return node->n_src == 2 && write_sum(formula, id, level);
  default:
    return FALSE;
  }
}

static IdMap *find_readers(const Schedules *schedules, const KernelScan *scan) {
  IdMap *readers = id_map_new();
  for (guint i = 0; i < scan->nodes->len; i++) {
    const TraceNode *node = trace_node(schedules->trace, ids_at(scan->nodes, i));
    gboolean reads = buffer_slot(schedules->dialect->ops, node) != TRACE_NONE;
    for (guint32 j = 0; j < node->n_src && !reads; j++)
      reads = id_map_has(readers, node->src[j]);
    if (reads)
      id_map_set(readers, ids_at(scan->nodes, i), 0);
  }
  return readers;
}

char *kernel_formula(const Schedules *schedules, const KernelScan *scan,
                     const char *const *labels) {
  g_autoptr(IdMap) readers = find_readers(schedules, scan);
  guint count = MIN(scan->stores->len, MAX_STORES_SHOWN);
  Formula formula = {{.ops = schedules->dialect->ops,
                      .trace = schedules->trace,
                      .limit = FORMULA_COLUMNS / MAX(count, 1),
                      .name = name_of,
                      .write = write_node,
                      .too_deep = "…"},
                     schedules->dialect->schedules,
                     scan,
                     labels,
                     readers};
  GString *out = g_string_new(NULL);
  for (guint i = 0; i < count; i++) {
    g_autofree char *text =
        infix_print(&formula.infix, trace_node(schedules->trace, ids_at(scan->stores, i))->src[1]);
    g_string_append_printf(out, "%s%s", i > 0 ? "; " : "", text);
  }
  return g_string_free(g_string_append(out, count < scan->stores->len ? "; …" : ""), FALSE);
}
