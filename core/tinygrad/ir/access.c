#include "core/tinygrad/ir/access.h"

#include <string.h>

#include "core/tinygrad/ir/gated.h"

enum { MAX_AFTERS = 1000 };

gboolean is_buffer(const TraceNode *node) {
  return trace_node_is_among(node, "PARAM BUFFER DEFINE_GLOBAL DEFINE_LOCAL DEFINE_REG") &&
         !is_variable(node);
}

static gboolean is_buffer_or_after_one(const Trace *trace, TraceId id) {
  const TraceNode *node = trace_node(trace, id);
  for (guint i = 0; i < MAX_AFTERS && trace_node_is(node, "AFTER") && node->n_src > 0; i++)
    node = trace_node(trace, node->src[0]);
  return is_buffer(node) && !g_str_has_prefix(node->dtype, "image");
}

static gboolean is_condition(const Trace *trace, TraceId id) {
  return g_str_has_prefix(trace_node(trace, id)->dtype, "bool");
}

static gboolean parse_width(const TraceNode *size, guint *width) {
  guint64 number = 0;
  gboolean parsed = trace_node_is(size, "CONST") && size->arg != NULL &&
                    g_ascii_string_to_unsigned(size->arg, 10, 1, MAX_LANES, &number, NULL);
  *width = (guint)number;
  return parsed;
}

static gboolean parse_address(const Trace *trace, const TraceNode *node, gboolean is_loaded,
                              TracedAccess *access) {
  if (trace_node_is(node, "CAST") && node->n_src == 1 && strchr(node->dtype, '<') != NULL)
    node = trace_node(trace, node->src[0]);
  if (!trace_node_is_among(node, "INDEX SHRINK") || node->n_src < 2 || node->n_src > 3 ||
      !is_buffer_or_after_one(trace, node->src[0]))
    return FALSE;
  access->buffer = node->src[0];
  access->offset = node->src[1];
  if (trace_node_is(node, "SHRINK"))
    return is_loaded && node->n_src == 3 &&
           parse_width(trace_node(trace, node->src[2]), &access->width);
  access->gates[0] = node->n_src == 3 ? node->src[2] : TRACE_NONE;
  return node->n_src == 2 || is_condition(trace, node->src[2]);
}

static void parse_load(const Trace *trace, const TraceNode *load, TracedAccess *access) {
  for (guint32 i = 1; i < load->n_src; i++) {
    const TraceNode *source = trace_node(trace, load->src[i]);
    if (i == 1 && !g_str_equal(source->dtype, "void") && !trace_node_is(source, "RANGE"))
      access->alternative = load->src[i];
    else if (i == 2 && is_condition(trace, load->src[i]))
      access->gates[1] = load->src[i];
    else
      access->is_ordered = TRUE;
  }
}

gboolean access_parse(const Trace *trace, TraceId id, TracedAccess *access) {
  const TraceNode *node = trace_node(trace, id);
  *access = (TracedAccess){.gates = {TRACE_NONE, TRACE_NONE}, .alternative = TRACE_NONE};
  if (!trace_node_is(node, "LOAD"))
    return parse_address(trace, node, FALSE, access);
  parse_load(trace, node, access);
  return node->n_src > 0 && parse_address(trace, trace_node(trace, node->src[0]), TRUE, access);
}
