#include "backends/runtime/estimate.h"

#include "core/ir/arg.h"
#include "core/ir/build.h"
#include "core/ir/graph.h"
#include "core/ir/tensor_core.h"

/* A number times an expression of variables, which may be NULL. A sum is a GArray of them. */
typedef struct {
  gint64 factor;
  Node *symbolic;
} Term;

/* The bytes that go one way between a kernel and one buffer. */
typedef struct {
  Node *global;
  GArray *sum;
} Flow;

typedef struct {
  Store *store;
  GHashTable *data;    /* the nodes that a stored value is computed from */
  GHashTable *varying; /* the nodes that are not known before the launch */
  GArray *turns;       /* Term: how often each open block runs, the innermost last */
  GArray *flops, *traffic;
  GArray *flows;         /* Flow, in the order that they were met */
  GHashTable *flow_sums; /* a slot, twice, plus 1 for writing, to its Flow's sum */
} Tally;

static gint64 saturated(Wide number) {
  return (gint64)CLAMP(number, 0, G_MAXINT64);
}

/* Sums */

static GArray *sum_new(void) {
  return g_array_new(FALSE, FALSE, sizeof(Term));
}

static Term current_turns(const Tally *tally) {
  return g_array_index(tally->turns, Term, tally->turns->len - 1);
}

static void sum_add(GArray *sum, Term turns, gint64 each) {
  turns.factor = saturated((Wide)turns.factor * each);
  for (guint i = 0; i < sum->len; i++) {
    Term *term = &g_array_index(sum, Term, i);
    if (term->symbolic == turns.symbolic) {
      term->factor = saturated((Wide)term->factor + turns.factor);
      return;
    }
  }
  g_array_append_val(sum, turns);
}

static Node *sum_expression(Store *store, const GArray *sum) {
  Node *total = NULL;
  for (guint i = 0; i < sum->len; i++) {
    Term term = g_array_index(sum, Term, i);
    Node *product = term.symbolic;
    if (product == NULL || term.factor != 1)
      product = build_chain(store, OP_MUL, product, build_size(store, term.factor));
    total = build_chain(store, OP_ADD, total, product);
  }
  return total != NULL ? total : build_size(store, 0);
}

/* Instructions */

static void find_data(Tally *tally, Node *linear) {
  for (guint i = linear->n_src; i-- > 0;) {
    Node *node = linear->src[i];
    gboolean passes_on =
        g_hash_table_contains(tally->data, node) && !node_is(node, OPS(RANGE) | OPS(SPECIAL));
    for (guint s = 0; (passes_on || node->op == OP_STORE) && s < node->n_src; s++)
      if (!dtype_is_pointer(node->src[s]->dtype))
        g_hash_table_add(tally->data, node_key(node->src[s]));
  }
}

static void find_varying(Tally *tally, Node *linear) {
  for (guint i = 0; i < linear->n_src; i++) {
    Node *node = linear->src[i];
    gboolean varies = !node_is(node, OPS(CONST) | OPS(DEFINE_VAR) | OPS_ALU | OPS(CAST));
    for (guint s = 0; s < node->n_src && !varies; s++)
      varies = g_hash_table_contains(tally->varying, node->src[s]);
    if (varies)
      g_hash_table_add(tally->varying, node_key(node));
  }
}

static Term repeated(Tally *tally, Term turns, Node *loop) {
  Node *count = loop->src[0];
  gboolean is_gate = loop->op == OP_RANGE && range_axis(loop) == AXIS_IF;
  if (is_gate || count->bounds.min == count->bounds.max ||
      g_hash_table_contains(tally->varying, count))
    return (Term){saturated((Wide)turns.factor * saturated(count->bounds.max)), turns.symbolic};
  Node *size = build_cast(tally->store, count, TYPE_INDEX);
  if (count->bounds.min < 0)
    size = build_binary_int(tally->store, OP_MAX, size, 0);
  return (Term){turns.factor, build_chain(tally->store, OP_MUL, turns.symbolic, size)};
}

static Term launched(Tally *tally, Node *linear) {
  Term turns = {1, NULL};
  for (guint i = 0; i < linear->n_src; i++)
    if (linear->src[i]->op == OP_SPECIAL)
      turns = repeated(tally, turns, linear->src[i]);
  return turns;
}

static gint64 flops_of(Node *node) {
  if (node->op != OP_WMMA)
    return (gint64)node->dtype.lanes * (node->op == OP_MULACC ? 2 : 1);
  const TensorCore *core = tensor_core_find(node->name);
  gint64 products = node->dtype.lanes / tensor_core_elements(core, OPERAND_C);
  return products * 2 * core->m * core->n * core->k / core->threads;
}

static GArray *flow_sum(Tally *tally, Node *global, gboolean written) {
  gpointer key = GSIZE_TO_POINTER((gsize)global->arg[ARG_SLOT] * 2 + (gsize)written);
  GArray *sum = g_hash_table_lookup(tally->flow_sums, key);
  if (sum == NULL) {
    sum = sum_new();
    g_hash_table_insert(tally->flow_sums, key, sum);
    g_array_append_vals(tally->flows, &(Flow){global, sum}, 1);
  }
  return sum;
}

static void count_access(Tally *tally, Node *access) {
  DType address = access->src[0]->dtype;
  gint64 bytes = (gint64)address.width * scalar_size(address.scalar);
  Node *buffer = graph_buffer_of(access->src[0]);
  if (address.space != SPACE_REGISTER)
    sum_add(tally->traffic, current_turns(tally), bytes);
  if (buffer != NULL && buffer->op == OP_DEFINE_GLOBAL)
    sum_add(flow_sum(tally, buffer, access->op == OP_STORE), current_turns(tally), bytes);
}

static void count_instruction(Tally *tally, Node *node) {
  if (node->op == OP_RANGE) {
    Term turns = repeated(tally, current_turns(tally), node);
    g_array_append_val(tally->turns, turns);
  } else if (node->op == OP_END) {
    g_array_set_size(tally->turns, tally->turns->len - 1);
  } else if (node_is(node, OPS(LOAD) | OPS(STORE))) {
    count_access(tally, node);
  } else if (node_is(node, OPS_ALU | OPS(WMMA)) && g_hash_table_contains(tally->data, node)) {
    sum_add(tally->flops, current_turns(tally), flops_of(node));
  }
}

static Node *memory_expression(Tally *tally) {
  g_autoptr(GArray) sum = sum_new();
  for (guint i = 0; i < tally->flows->len; i++) {
    Flow flow = g_array_index(tally->flows, Flow, i);
    gint64 whole =
        saturated((Wide)flow.global->arg[ARG_SIZE] * scalar_size(node_scalar(flow.global)));
    Node *bytes = sum_expression(tally->store, flow.sum);
    if (bytes->op == OP_CONST || bytes->bounds.min >= whole)
      sum_add(sum, (Term){saturated(MIN(bytes->bounds.min, whole)), NULL}, 1);
    else if (bytes->bounds.max <= whole)
      sum_add(sum, (Term){1, bytes}, 1);
    else
      sum_add(sum, (Term){1, build_binary_int(tally->store, OP_MIN, bytes, whole)}, 1);
  }
  return sum_expression(tally->store, sum);
}

Estimate estimate_kernel(Store *store, Node *linear) {
  g_autoptr(GHashTable) data = g_hash_table_new(NULL, NULL);
  g_autoptr(GHashTable) varying = g_hash_table_new(NULL, NULL);
  g_autoptr(GArray) turns = sum_new();
  g_autoptr(GArray) flops = sum_new();
  g_autoptr(GArray) traffic = sum_new();
  g_autoptr(GArray) flows = g_array_new(FALSE, FALSE, sizeof(Flow));
  g_autoptr(GHashTable) flow_sums =
      g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)g_array_unref);
  Tally tally = {store, data, varying, turns, flops, traffic, flows, flow_sums};
  find_data(&tally, linear);
  find_varying(&tally, linear);
  Term threads = launched(&tally, linear);
  g_array_append_val(turns, threads);
  for (guint i = 0; i < linear->n_src; i++)
    count_instruction(&tally, linear->src[i]);
  return (Estimate){{[COST_FLOPS] = sum_expression(store, flops),
                     [COST_TRAFFIC] = sum_expression(store, traffic),
                     [COST_MEMORY] = memory_expression(&tally)}};
}

void estimate_at(const Program *program, guint kernel, const Memory *memory,
                 gint64 costs[N_COSTS]) {
  Estimate estimate = estimate_kernel(program->store, program_kernel(program, kernel)->graph);
  for (Cost cost = 0; cost < N_COSTS; cost++)
    if (!size_evaluate(estimate.costs[cost], program, memory->variables, &costs[cost], NULL))
      costs[cost] = G_MAXINT64;
}

void estimate_program(const Program *program, const Memory *memory, gdouble totals[N_COSTS]) {
  memset(totals, 0, N_COSTS * sizeof *totals);
  for (guint kernel = 0; kernel < program->kernels->len; kernel++) {
    gint64 costs[N_COSTS];
    estimate_at(program, kernel, memory, costs);
    for (Cost cost = 0; cost < N_COSTS; cost++)
      totals[cost] += (gdouble)costs[cost];
  }
}
