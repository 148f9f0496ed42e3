/* A kernel that tinygrad gives as loops, reads and writes. */
#include "core/ir/arg.h"
#include "core/ir/build.h"
#include "core/ir/graph.h"
#include "core/tinygrad/ir/extraction.h"
#include "core/trace/infix.h"

enum { FIRST_SPARE_NUMBER = 100 };

/* Of a part that must be a scalar; else NULL. */
static Node *value_as(Extraction *extraction, TraceId id, ScalarType type) {
  Gated part = extracted(extraction, id);
  if (part.value == NULL || dtype_is_pointer(part.value->dtype) ||
      node_scalar(part.value) == TYPE_VOID)
    return NULL;
  return gated_cast(extraction->store, part, type).value;
}

static Node *extract_buffer(Extraction *extraction, const TraceNode *node) {
  ScalarType type;
  gint64 arg[3] = {0};
  if (!extraction_buffer(extraction, node, &type, &arg[ARG_SLOT], &arg[ARG_SIZE]))
    return NULL;
  return extraction_build(extraction,
                          &(NodeSpec){OP_DEFINE_GLOBAL, dtype_pointer(type, SPACE_GLOBAL, 1),
                                      .n_arg = G_N_ELEMENTS(arg), .arg = arg});
}

/* tinygrad numbers loops outermost first, but not always with one number, or a unique one. */
static guint32 number_loop(Extraction *extraction, const TraceNode *node) {
  gint64 number;
  if (!trace_node_integer_field(node, "id", &number) || number < 0 ||
      number >= FIRST_SPARE_NUMBER || id_map_has(extraction->loop_numbers, (guint32)number))
    number = FIRST_SPARE_NUMBER + extraction->parts->len;
  id_map_set(extraction->loop_numbers, (guint32)number, TRUE);
  return (guint32)number;
}

/* Our optimiser chooses axis types afresh. */
static Node *extract_range(Extraction *extraction, TraceId id, const TraceNode *node) {
  Node *count = node->n_src == 0 ? NULL : value_as(extraction, node->src[0], TYPE_INDEX);
  if (count == NULL)
    return NULL;
  return build_range(extraction->store, count, number_loop(extraction, node),
                     id_map_has(extraction->reduced, id) ? AXIS_REDUCE : AXIS_LOOP);
}

static Node *address_of(Extraction *extraction, const TracedAccess *access, Node *also_valid) {
  Node *buffer = extracted(extraction, access->buffer).value;
  Node *offset = value_as(extraction, access->offset, TYPE_INDEX);
  Node *gate =
      both_hold(extraction->store, extracted(extraction, access->offset).valid, also_valid);
  if (buffer == NULL || offset == NULL || access->width > 0)
    return NULL;
  for (guint i = 0; i < G_N_ELEMENTS(access->gates); i++)
    if (access->gates[i] != TRACE_NONE)
      gate = both_hold(extraction->store, gate, value_as(extraction, access->gates[i], TYPE_BOOL));
  return extraction_build(extraction, &(NodeSpec){OP_INDEX, buffer->dtype, gate != NULL ? 3 : 2,
                                                  .src = (Node *const[]){buffer, offset, gate}});
}

/* Newer versions use an INDEX as the value that it reads, so every one becomes a LOAD. A write
 * takes only its address, and leaves the LOAD unused. */
static Node *extract_read(Extraction *extraction, const TracedAccess *access) {
  Node *address = address_of(extraction, access, NULL);
  if (address == NULL || access->is_ordered)
    return NULL;
  if (access->alternative == TRACE_NONE)
    return build_load(extraction->store, address);
  Node *src[] = {address, value_as(extraction, access->alternative, node_scalar(address))};
  return extraction_build(extraction,
                          &(NodeSpec){OP_LOAD, dtype_pointee(address->dtype), 2, .src = src});
}

static gint by_id(gconstpointer a, gconstpointer b) {
  gint64 first = (*(Node *const *)a)->arg[ARG_ID], second = (*(Node *const *)b)->arg[ARG_ID];
  return (first > second) - (first < second);
}

/* Versions differ in how they close loops, so each write closes all those that it is inside. */
static Node *extract_write(Extraction *extraction, const TraceNode *node) {
  TracedAccess access;
  if (node->n_src < 2 || !access_parse(extraction->trace, node->src[0], &access))
    return NULL;
  Node *address = address_of(extraction, &access, extracted(extraction, node->src[1]).valid);
  Node *value = address == NULL ? NULL : value_as(extraction, node->src[1], node_scalar(address));
  if (value == NULL)
    return NULL;
  Node *write = build_store(extraction->store, address, value);
  g_autoptr(GPtrArray) loops = g_ptr_array_new();
  for (guint i = 0; i < write->open->count; i++)
    g_ptr_array_add(loops, node_key(write->open->scopes[i]));
  g_ptr_array_sort(loops, by_id);
  return build_end(extraction->store, write, nodes_data(loops), loops->len);
}

static Node *extract_reduction(Extraction *extraction, const TraceNode *node) {
  g_autofree char *field = trace_arg_field(node->arg, "op");
  g_autofree char *name =
      node->arg == NULL ? g_strdup("") : g_strndup(node->arg, strcspn(node->arg, " "));
  ValueType type;
  Op op;
  if (node->n_src == 0 || !op_from_name(field != NULL ? field : name, &op) ||
      !value_type_parse(node->dtype, &type))
    return NULL;
  g_autofree Node **src = g_new(Node *, node->n_src);
  for (guint32 i = 0; i < node->n_src; i++)
    src[i] = value_as(extraction, node->src[i], i == 0 ? type.scalar : TYPE_INDEX);
  return extraction_build(extraction, &(NodeSpec){OP_REDUCE, dtype_scalar(type.scalar), node->n_src,
                                                  1, src, (const gint64[]){op}});
}

static Node *extract_effects(Extraction *extraction, const TraceNode *node) {
  g_autoptr(GPtrArray) effects = g_ptr_array_new();
  for (guint32 i = 0; i < node->n_src; i++) {
    Node *part = extracted(extraction, node->src[i]).value;
    if (part != NULL && node_scalar(part) == TYPE_VOID)
      g_ptr_array_add(effects, node_key(part));
  }
  gboolean is_root = trace_node_is(node, "SINK");
  if (effects->len == 1 && !is_root)
    return nodes_at(effects, 0);
  return build_node(extraction->store, is_root ? OP_SINK : OP_GROUP, dtype_scalar(TYPE_VOID),
                    nodes_data(effects), effects->len);
}

Node *extract_from_loops(Extraction *extraction, TraceId id) {
  const TraceNode *node = trace_node(extraction->trace, id);
  TracedAccess access;
  if (is_buffer(node))
    return extract_buffer(extraction, node);
  if (access_parse(extraction->trace, id, &access))
    return extract_read(extraction, &access);
  if (trace_node_is(node, "RANGE"))
    return extract_range(extraction, id, node);
  if (trace_node_is(node, "STORE"))
    return extract_write(extraction, node);
  if (trace_node_is(node, "REDUCE"))
    return extract_reduction(extraction, node);
  return trace_node_is_among(node, "END GROUP SINK") ? extract_effects(extraction, node) : NULL;
}
