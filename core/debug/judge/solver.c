/* The two expressions are cut off at whatever is not integer arithmetic: a load, a loop, a
 * comparison of floats. Each such leaf is an unknown within its range. Z3 is asked for values of
 * the leaves at which `before` is defined and `after` differs, and the sampler is made to draw
 * those.
 *
 * Arithmetic is put as integers, on which division by a constant is quick. Only expressions with
 * bit operations are put as bit-vectors. */
#include "core/debug/judge/solver.h"

#include "core/eval/evaluator.h"
#include "core/ir/arg.h"
#include "core/ir/graph.h"
#include "core/smt/formula.h"

enum {
  QUERY_STEPS = 150 * 1000, /* Z3's own measure, so that a verdict is the same on any machine */
  QUERY_MILLISECONDS = 2000,
  GIVEN_UP = 16, /* how many queries one that is given up counts as */
  MAX_TERMS = 400,
  MAX_ADDRESS_WORK = 100 * 1000,
};

#define OPS_BITS OPS_BETWEEN(AND, SHR)
#define OPS_EXPRESSIBLE ((OPS_BINARY & ~(OPS(POW) | OPS(THREEFRY))) | OPS(WHERE) | OPS(CAST))

struct Solver {
  Z3_context z3;
  guint spent, allowance;
};

typedef struct {
  Formula formula;
  gboolean uses_bits;
  GHashTable *listed;
  GPtrArray *nodes; /* of both sides, sources first */
} Query;

Solver *solver_new(guint allowance) {
  Solver *solver = g_new0(Solver, 1);
  solver->allowance = allowance;
  return solver;
}

void solver_allow(Solver *solver, guint more_queries) {
  solver->allowance = MAX(solver->allowance, solver->spent) + more_queries;
}

void solver_free(Solver *solver) {
  if (solver->z3 != NULL)
    Z3_del_context(solver->z3);
  g_free(solver);
}

static gboolean is_integral(Node *node) {
  return dtype_equal(node->dtype, dtype_scalar(node_scalar(node))) &&
         (scalar_is_integer(node_scalar(node)) || node_scalar(node) == TYPE_BOOL);
}

/* Whether a node is a term of its sources; else it is free. */
static gboolean is_expressible(Node *node) {
  if (node_is(node, OPS(BIND) | OPS(RESHAPE) | OPS(EXPAND) | OPS(PERMUTE) | OPS(RANGE)))
    return TRUE;
  return node_is(node, OPS_EXPRESSIBLE | OPS(SPECIAL)) && is_integral(node->src[node->n_src - 1]);
}

static guint n_operands(Node *node) {
  if (!is_expressible(node))
    return 0;
  return node_is(node, OPS_EXPRESSIBLE) ? node->n_src : 1;
}

/* Appends what is under `root` and not yet listed. FALSE if that is too much. */
static gboolean collect(Query *query, Node *root) {
  g_autoptr(GPtrArray) stack = g_ptr_array_new();
  g_ptr_array_add(stack, node_key(root));
  while (stack->len > 0 && stack->len + query->nodes->len <= MAX_TERMS) {
    Node *node = nodes_at(stack, stack->len - 1);
    guint missing = 0;
    while (missing < n_operands(node) && g_hash_table_contains(query->listed, node->src[missing]))
      missing++;
    if (missing < n_operands(node)) {
      g_ptr_array_add(stack, node_key(node->src[missing]));
      continue;
    }
    g_ptr_array_set_size(stack, (gint)stack->len - 1);
    if (g_hash_table_add(query->listed, node_key(node)))
      g_ptr_array_add(query->nodes, node_key(node));
    query->uses_bits |= node_scalar(node) != TYPE_BOOL && node_is(node, OPS_BITS);
  }
  return stack->len == 0;
}

/* A loop or a variable is one unknown whatever type it has been given, so it goes by its name. */
static Z3_ast free_term(Formula *formula, Node *node) {
  gboolean is_loop = node_is(node, OPS(RANGE) | OPS(SPECIAL));
  g_autofree char *name = is_loop                     ? turn_name(node)
                          : node->op == OP_DEFINE_VAR ? g_strconcat("=", node->name, NULL)
                                                      : g_strdup_printf("%%%u", node->id);
  ScalarType type = node_scalar(node);
  Bounds bounds = {is_loop ? 0 : scalar_min(type), scalar_max(type)};
  if (node->op == OP_DEFINE_VAR && type != TYPE_UINT64)
    bounds = (Bounds){node->arg[ARG_MIN], node->arg[ARG_MAX_VALUE]};
  Z3_ast term = formula_named(formula, name, type, bounds);
  if (is_loop) {
    Z3_ast count = formula_cast(formula, type, node_scalar(node->src[0]),
                                formula_of_node(formula, node->src[0]));
    g_ptr_array_add(formula->facts, formula_apply(formula, OP_CMPLT, type, term, count));
  }
  return term;
}

static Z3_ast state_difference(Query *query, Node *before, Node *after) {
  Formula *formula = &query->formula;
  for (guint i = 0; i < query->nodes->len; i++) {
    Node *node = nodes_at(query->nodes, i);
    Node *source = is_expressible(node) ? node->src[0] : NULL;
    if (node->op == OP_CONST || (source != NULL && node_is(node, OPS_EXPRESSIBLE)))
      continue;
    gboolean is_free = source == NULL || node_is(node, OPS(RANGE) | OPS(SPECIAL));
    formula_bind(formula, node,
                 is_free ? free_term(formula, node) : formula_of_node(formula, source), source);
  }
  Z3_ast differs = formula_differs(formula, before, after);
  Z3_ast claim = z3_and(formula->z3, formula_is_defined(formula, before), differs);
  return z3_and(formula->z3, claim, formula_facts(formula));
}

static gboolean read_model(Query *query, Z3_model model, Node *node, Wide *number) {
  Value value;
  if (!formula_read(&query->formula, model, formula_of_node(&query->formula, node),
                    node_scalar(node), &value))
    return FALSE;
  *number = value_to_wide(node_scalar(node), value);
  return TRUE;
}

/* Two reads of one buffer may need different values, so each is pinned where the sample reads it.
 * Where that is not known, the whole buffer gets the value. */
static void force_read(Sampler *sampler, Node *read, Wide value) {
  Node *load = read->op == OP_GEP ? read->src[0] : read;
  Node *buffer = load->op == OP_LOAD ? graph_buffer_of(load->src[0]) : NULL;
  if (buffer == NULL)
    return;
  sampler_force(sampler, buffer, value);
  g_autoptr(Evaluator) evaluator = evaluator_new(load->src[0], NULL);
  g_auto(World) world = {.choose = sampler_choose,
                         .chooser_data = sampler,
                         .extent = EXTENT_ONE_THREAD,
                         .budget = MAX_ADDRESS_WORK};
  const Cell *lanes = evaluator_run(evaluator, &world);
  const Cell *address = lanes == NULL ? NULL : &lanes[read->op == OP_GEP ? read->arg[0] : 0];
  if (address != NULL && address->flags == 0)
    sampler_pin(sampler, (Place){buffer_key(buffer, 0), address->value.i},
                cell_exact(node_scalar(read), value_from_wide(node_scalar(read), value)));
}

/* Loops and variables come first, since addresses depend on them. */
static void force_model(Query *query, Z3_model model, Sampler *sampler) {
  Wide value = 0;
  for (guint i = 0; i < query->nodes->len; i++) {
    Node *node = nodes_at(query->nodes, i);
    if (node_is(node, OPS_BETWEEN(DEFINE_VAR, BUFFER)) && read_model(query, model, node, &value))
      sampler_force(sampler, node, value);
  }
  for (guint i = 0; i < query->nodes->len; i++) {
    Node *node = nodes_at(query->nodes, i);
    if (node_is(node, OPS(LOAD) | OPS(GEP)) && read_model(query, model, node, &value))
      force_read(sampler, node, value);
  }
  sampler_forget(sampler);
}

gboolean solver_propose(Solver *solver, Node *before, Node *after, Sampler *sampler) {
  if (solver->spent >= solver->allowance || before == after || !is_integral(before) ||
      !is_integral(after))
    return FALSE;
  g_autoptr(GHashTable) listed = g_hash_table_new(NULL, NULL);
  g_autoptr(GPtrArray) nodes = g_ptr_array_new();
  Query query = {.listed = listed, .nodes = nodes};
  if (!collect(&query, before) || !collect(&query, after))
    return FALSE;

  Z3_context z3 = solver->z3 = solver->z3 != NULL ? solver->z3 : query_context_new();
  formula_init(&query.formula, z3, query.uses_bits ? ENCODING_BITS : ENCODING_INTEGERS);
  Z3_model model = NULL;
  Z3_lbool answer =
      query_ask(z3, query.uses_bits ? QUERY_BITS : QUERY_ANY,
                state_difference(&query, before, after), QUERY_STEPS, QUERY_MILLISECONDS, &model);
  if (answer == Z3_L_TRUE) {
    force_model(&query, model, sampler);
    Z3_model_dec_ref(z3, model);
  }
  formula_clear(&query.formula);
  solver->spent += answer == Z3_L_UNDEF ? GIVEN_UP : 1;
  return answer == Z3_L_TRUE;
}
