#include "core/tinygrad/import/estimates.h"

#include <math.h>

#include "core/trace/text.h"
#include "core/trace/walk.h"

typedef struct {
  guint64 number;
  TraceId formula; /* in its place, unless this is TRACE_NONE */
} Amount;

typedef struct {
  Amount flops, bytes;
} KernelEstimate;

struct Estimates {
  Trace *trace;
  GArray *all;      /* KernelEstimate */
  IdMap *by_kernel; /* to a position in that */
};

static Amount parse_amount(const Trace *trace, const char *word) {
  guint64 number = g_ascii_strtoull(word + (*word == '%'), NULL, 10);
  if (*word != '%')
    return (Amount){number, TRACE_NONE};
  return (Amount){0, number < trace_n_nodes(trace) ? (TraceId)number : TRACE_NONE};
}

Estimates *estimates_of(Trace *trace) {
  Estimates *estimates = g_new(Estimates, 1);
  *estimates = (Estimates){trace, g_array_new(FALSE, FALSE, sizeof(KernelEstimate)), id_map_new()};
  g_autoptr(GBytes) bytes = trace_get_attachment(trace, TINYGRAD_ESTIMATES);
  g_autofree char *text =
      bytes != NULL ? g_strndup(g_bytes_get_data(bytes, NULL), g_bytes_get_size(bytes)) : NULL;
  g_auto(GStrv) words = g_strsplit_set(text != NULL ? text : "", " \n", 3 * MAX_TRACE_PASSES);
  for (GStrv line = words; line[0] != NULL && line[1] != NULL && line[2] != NULL; line += 3) {
    KernelEstimate estimate = {parse_amount(trace, line[1]), parse_amount(trace, line[2])};
    id_map_set(estimates->by_kernel, (guint32)g_ascii_strtoull(line[0], NULL, 10) & G_MAXINT32,
               estimates->all->len);
    g_array_append_val(estimates->all, estimate);
  }
  return estimates;
}

void estimates_free(Estimates *estimates) {
  g_array_unref(estimates->all);
  id_map_free(estimates->by_kernel);
  g_free(estimates);
}

/* Formulas are worked out in doubles, which cannot overflow. NaN is a value that is not known. */

static gdouble variable_value(const TraceNode *node, PyValue variables) {
  g_autofree char *name = trace_arg_field(node->arg, "name");
  PyValue value = name != NULL ? py_entry(variables, name) : (PyValue){PY_NONE};
  return value.kind == PY_INT ? (gdouble)value.integer : NAN;
}

static gboolean is(const TraceNode *node, const char *op) {
  return g_str_equal(node->op, op);
}

static gdouble binary_value(const TraceNode *node, gdouble a, gdouble b) {
  if (isnan(a) || isnan(b))
    return NAN;
  const struct {
    const char *op;
    gdouble value;
  } results[] = {
      {"ADD", a + b},
      {"SUB", a - b},
      {"MUL", a * b},
      {"MAX", MAX(a, b)},
      {"CMPLT", a < b},
      {"CMPNE", a != b},
      {"CMPEQ", a == b},
      {"AND", a != 0 && b != 0},
      {"OR", a != 0 || b != 0},
      {"IDIV", trunc(a / b)},
      {"CDIV", trunc(a / b)},
      {"FLOORDIV", floor(a / b)},
      {"MOD", fmod(a, b)},
      {"CMOD", fmod(a, b)},
      {"FLOORMOD", a - floor(a / b) * b},
      {"SHL", a * exp2(b)},
      {"SHR", floor(a / exp2(b))},
  };
  for (guint i = 0; i < G_N_ELEMENTS(results); i++)
    if (is(node, results[i].op))
      return results[i].value;
  return NAN;
}

static gdouble node_value(const TraceNode *node, const gdouble *sources, PyValue variables) {
  if (is(node, "CONST") && node->arg != NULL)
    return g_str_has_prefix(node->arg, "True") ? 1 : g_ascii_strtod(node->arg, NULL);
  if (is(node, "DEFINE_VAR") || is(node, "PARAM") || is(node, "BUFFER"))
    return variable_value(node, variables);
  if (is(node, "CAST") || is(node, "BIND") || is(node, "AFTER") || is(node, "LOAD"))
    return sources[0];
  if (is(node, "WHERE"))
    return isnan(sources[0]) ? NAN : sources[sources[0] != 0 ? 1 : 2];
  return is(node, "NEG") ? -sources[0] : binary_value(node, sources[0], sources[1]);
}

static guint64 evaluate(const Trace *trace, Amount amount, PyValue variables, guint *cost) {
  if (amount.formula == TRACE_NONE)
    return amount.number;
  g_autoptr(GArray) order = trace_toposort(trace, amount.formula);
  g_autoptr(IdMap) positions = id_map_new();
  g_autofree gdouble *values = g_new0(gdouble, order->len);
  for (guint i = 0; i < order->len; i++) {
    const TraceNode *node = trace_node(trace, ids_at(order, i));
    gdouble sources[] = {NAN, NAN, NAN};
    for (guint32 j = 0; j < MIN(node->n_src, G_N_ELEMENTS(sources)); j++)
      sources[j] = values[id_map_get(positions, node->src[j])];
    values[i] = node_value(node, sources, variables);
    id_map_set(positions, ids_at(order, i), i);
  }
  *cost += order->len;
  gdouble value = values[order->len - 1];
  return value > 0 && value < 0x1p63 ? (guint64)value : 0;
}

guint estimates_apply(Estimates *estimates, ProfileSpan *span, PyValue variables) {
  guint32 at =
      span->subject != TRACE_NONE ? id_map_get(estimates->by_kernel, span->subject) : TRACE_NONE;
  guint cost = 0;
  if (at != TRACE_NONE) {
    const KernelEstimate *estimate = &g_array_index(estimates->all, KernelEstimate, at);
    span->flops = evaluate(estimates->trace, estimate->flops, variables, &cost);
    span->bytes = evaluate(estimates->trace, estimate->bytes, variables, &cost);
  }
  return cost;
}
