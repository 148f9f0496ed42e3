/* Arithmetic is put as integers, on which division by a constant is quick. Only expressions with
 * bit operations are put as bit-vectors, in which an `index` has 64 bits. */
#include "core/debug/judge/solver.h"

#include "core/eval/evaluator.h"
#include "core/ir/arg.h"
#include "core/ir/graph.h"
#include "core/smt/query.h"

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
  Z3_context z3;
  Z3_solver facts;
  gboolean uses_bits;
  GHashTable *terms;  /* Node to Z3_ast. Bools are the numbers 0 and 1 */
  GPtrArray *nodes;   /* of both sides, sources first */
  GPtrArray *hazards; /* Z3_ast: that a divisor which only `after` has is zero */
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
    while (missing < n_operands(node) && g_hash_table_contains(query->terms, node->src[missing]))
      missing++;
    if (missing < n_operands(node)) {
      g_ptr_array_add(stack, node_key(node->src[missing]));
      continue;
    }
    g_ptr_array_set_size(stack, (gint)stack->len - 1);
    if (g_hash_table_insert(query->terms, node_key(node), NULL))
      g_ptr_array_add(query->nodes, node_key(node));
    query->uses_bits |= node_scalar(node) != TYPE_BOOL && node_is(node, OPS_BITS);
  }
  return stack->len == 0;
}

/* Terms. As a bit-vector, a value has 64 bits and is extended by its own signedness. */

static Z3_sort number_sort(const Query *query) {
  return query->uses_bits ? Z3_mk_bv_sort(query->z3, 64) : Z3_mk_int_sort(query->z3);
}

static Z3_ast number(const Query *query, Wide value) {
  if (query->uses_bits)
    return Z3_mk_unsigned_int64(query->z3, (guint64)value, number_sort(query));
  g_autoptr(GString) digits = g_string_new(NULL);
  wide_append(digits, value);
  return Z3_mk_numeral(query->z3, digits->str, number_sort(query));
}

static Z3_ast less(const Query *query, ScalarType type, Z3_ast a, Z3_ast b) {
  if (!query->uses_bits)
    return Z3_mk_lt(query->z3, a, b);
  return type == TYPE_UINT64 ? Z3_mk_bvult(query->z3, a, b) : Z3_mk_bvslt(query->z3, a, b);
}

static Z3_ast is_zero(const Query *query, Z3_ast a) {
  return Z3_mk_eq(query->z3, a, number(query, 0));
}

static Z3_ast truth(const Query *query, Z3_ast condition) {
  return Z3_mk_ite(query->z3, condition, number(query, 1), number(query, 0));
}

static Z3_ast add(const Query *query, Z3_ast a, Z3_ast b) {
  return query->uses_bits ? Z3_mk_bvadd(query->z3, a, b)
                          : Z3_mk_add(query->z3, 2, (Z3_ast[]){a, b});
}

static Z3_ast multiply(const Query *query, Z3_ast a, Z3_ast b) {
  return query->uses_bits ? Z3_mk_bvmul(query->z3, a, b)
                          : Z3_mk_mul(query->z3, 2, (Z3_ast[]){a, b});
}

static Z3_ast negate(const Query *query, Z3_ast a) {
  return multiply(query, a, number(query, -1));
}

static Z3_ast wrap(const Query *query, ScalarType type, Z3_ast a) {
  Z3_context z3 = query->z3;
  guint bits = 8 * scalar_size(type);
  if (type == TYPE_BOOL)
    return truth(query, Z3_mk_not(z3, is_zero(query, a)));
  if (type == TYPE_INDEX || (query->uses_bits && bits == 64))
    return a;
  if (query->uses_bits)
    return (scalar_is_signed(type) ? Z3_mk_sign_ext : Z3_mk_zero_ext)(
        z3, 64 - bits, Z3_mk_extract(z3, bits - 1, 0, a));
  Z3_ast raised = add(query, a, number(query, -scalar_min(type)));
  return add(query, Z3_mk_mod(z3, raised, number(query, (Wide)1 << bits)),
             number(query, scalar_min(type)));
}

static Z3_ast quotient(const Query *query, ScalarType type, gboolean floors, Z3_ast a, Z3_ast b) {
  Z3_context z3 = query->z3;
  if (query->uses_bits && type == TYPE_UINT64)
    return Z3_mk_bvudiv(z3, a, b);
  Z3_ast zero = number(query, 0), flips = less(query, type, b, zero);
  a = Z3_mk_ite(z3, flips, negate(query, a), a);
  b = Z3_mk_ite(z3, flips, negate(query, b), b);
  /* By a positive divisor, integers round down and bit-vectors towards zero. */
  Z3_ast native = query->uses_bits ? Z3_mk_bvsdiv(z3, a, b) : Z3_mk_div(z3, a, b);
  if (floors != query->uses_bits)
    return native;
  Z3_ast inexact = Z3_mk_not(z3, Z3_mk_eq(z3, multiply(query, native, b), a));
  Z3_ast differs = Z3_mk_and(z3, 2, (Z3_ast[]){less(query, type, a, zero), inexact});
  return Z3_mk_ite(z3, differs, add(query, native, number(query, floors ? -1 : 1)), native);
}

static Z3_ast bitwise(const Query *query, Op op, ScalarType type, Z3_ast a, Z3_ast b) {
  Z3_context z3 = query->z3;
  if (type == TYPE_BOOL && op == OP_XOR)
    return truth(query, Z3_mk_not(z3, Z3_mk_eq(z3, a, b)));
  if (type == TYPE_BOOL)
    return Z3_mk_ite(z3, is_zero(query, op == OP_AND ? a : b), a, b);
  if (op == OP_SHR)
    return (scalar_is_signed(type) ? Z3_mk_bvashr : Z3_mk_bvlshr)(z3, a, b);
  if (op == OP_SHL)
    return Z3_mk_bvshl(z3, a, b);
  return (op == OP_AND ? Z3_mk_bvand : op == OP_OR ? Z3_mk_bvor : Z3_mk_bvxor)(z3, a, b);
}

static Z3_ast binary(const Query *query, Op op, ScalarType type, Z3_ast a, Z3_ast b) {
  Z3_context z3 = query->z3;
  switch (op) {
  case OP_ADD:
    return add(query, a, b);
  case OP_MUL:
    return multiply(query, a, b);
  case OP_FLOORDIV:
  case OP_CDIV:
    return quotient(query, type, op == OP_FLOORDIV, a, b);
  case OP_FLOORMOD:
  case OP_CMOD:
    return add(query, a,
               negate(query, multiply(query, quotient(query, type, op == OP_FLOORMOD, a, b), b)));
  case OP_MAX:
  case OP_MIN:
    return Z3_mk_ite(z3, less(query, type, a, b), op == OP_MAX ? b : a, op == OP_MAX ? a : b);
  case OP_CMPLT:
    return truth(query, less(query, type, a, b));
  case OP_CMPEQ:
    return truth(query, Z3_mk_eq(z3, a, b));
  case OP_CMPNE:
    return truth(query, Z3_mk_not(z3, Z3_mk_eq(z3, a, b)));
  default:
    return bitwise(query, op, type, a, b);
  }
}

static Z3_ast term_of(const Query *query, Node *node) {
  return g_hash_table_lookup(query->terms, node);
}

static void assume(const Query *query, Z3_ast fact) {
  Z3_solver_assert(query->z3, query->facts, fact);
}

static void assume_at_most(const Query *query, ScalarType type, Z3_ast a, Z3_ast b) {
  assume(query, Z3_mk_not(query->z3, less(query, type, b, a)));
}

/* A loop or a variable is one unknown whatever type it has been given, so it goes by its name. */
static Z3_ast free_term(const Query *query, Node *node) {
  g_autofree char *name = node_is(node, OPS(RANGE) | OPS(SPECIAL)) ? turn_name(node)
                          : node->op == OP_DEFINE_VAR ? g_strconcat("=", node->name, NULL)
                                                      : g_strdup_printf("%%%u", node->id);
  Z3_ast term = Z3_mk_const(query->z3, Z3_mk_string_symbol(query->z3, name), number_sort(query));
  ScalarType type = node_scalar(node);
  gboolean is_declared = node->op == OP_DEFINE_VAR && type != TYPE_UINT64;
  assume_at_most(query, type, number(query, is_declared ? node->arg[ARG_MIN] : scalar_min(type)),
                 term);
  assume_at_most(query, type, term,
                 number(query, is_declared ? node->arg[ARG_MAX_VALUE] : scalar_max(type)));
  if (node_is(node, OPS(RANGE) | OPS(SPECIAL))) {
    assume_at_most(query, type, number(query, 0), term);
    assume(query, less(query, type, term, term_of(query, node->src[0])));
  }
  return term;
}

static Z3_ast express(const Query *query, Node *node) {
  if (node->op == OP_CONST)
    return number(query, node_integer(node));
  if (!is_expressible(node) || node_is(node, OPS(RANGE) | OPS(SPECIAL)))
    return free_term(query, node);
  Z3_ast a = term_of(query, node->src[0]);
  if (node->op == OP_WHERE)
    return Z3_mk_ite(query->z3, is_zero(query, a), term_of(query, node->src[2]),
                     term_of(query, node->src[1]));
  if (node_is(node, OPS_BINARY))
    a = binary(query, node->op, node_scalar(node->src[0]), a, term_of(query, node->src[1]));
  gboolean may_leave_type =
      node_is(node, OPS(CAST) | OPS_DIVISION | OPS(ADD) | OPS(MUL) | OPS(SHL));
  return may_leave_type ? wrap(query, node_scalar(node), a) : a;
}

/* The first `n_before` nodes are those of `before`, which is owed nothing if it divides by zero. */
static void state_difference(Query *query, Node *before, Node *after, guint n_before) {
  for (guint i = 0; i < query->nodes->len; i++) {
    Node *node = nodes_at(query->nodes, i);
    g_hash_table_insert(query->terms, node_key(node), express(query, node));
    if (!node_is(node, OPS_DIVISION))
      continue;
    Z3_ast divides_by_zero = is_zero(query, term_of(query, node->src[1]));
    if (i < n_before)
      assume(query, Z3_mk_not(query->z3, divides_by_zero));
    else
      g_ptr_array_add(query->hazards, divides_by_zero);
  }
  Z3_ast same = Z3_mk_eq(query->z3, term_of(query, before), term_of(query, after));
  g_ptr_array_add(query->hazards, Z3_mk_not(query->z3, same));
  assume(query, Z3_mk_or(query->z3, query->hazards->len, (Z3_ast *)query->hazards->pdata));
}

static gboolean read_model(const Query *query, Z3_model model, Node *node, Wide *number) {
  Z3_ast value = NULL;
  uint64_t bits = 0;
  int64_t negative = 0;
  if (!Z3_model_eval(query->z3, model, term_of(query, node), TRUE, &value))
    return FALSE;
  if (Z3_get_numeral_uint64(query->z3, value, &bits))
    *number = value_to_wide(node_scalar(node), (Value){.u = bits});
  else if (Z3_get_numeral_int64(query->z3, value, &negative))
    *number = negative;
  else
    return FALSE;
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
static void force_model(const Query *query, Sampler *sampler) {
  Z3_model model = Z3_solver_get_model(query->z3, query->facts);
  Z3_model_inc_ref(query->z3, model);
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
  Z3_model_dec_ref(query->z3, model);
}

static Z3_context start_z3(void) {
  Z3_config config = Z3_mk_config();
  Z3_context z3 = Z3_mk_context(config);
  Z3_del_config(config);
  Z3_set_error_handler(z3, NULL);
  return z3;
}

gboolean solver_propose(Solver *solver, Node *before, Node *after, Sampler *sampler) {
  if (solver->spent >= solver->allowance || before == after || !is_integral(before) ||
      !is_integral(after))
    return FALSE;
  g_autoptr(GHashTable) terms = g_hash_table_new(NULL, NULL);
  g_autoptr(GPtrArray) nodes = g_ptr_array_new();
  g_autoptr(GPtrArray) hazards = g_ptr_array_new();
  Query query = {.terms = terms, .nodes = nodes, .hazards = hazards};
  gboolean fits = collect(&query, before);
  guint n_before = nodes->len;
  if (!fits || !collect(&query, after))
    return FALSE;

  query.z3 = solver->z3 = solver->z3 != NULL ? solver->z3 : start_z3();
  query.facts = query_new(query.z3, query.uses_bits ? QUERY_BITS : QUERY_ANY, QUERY_STEPS);
  state_difference(&query, before, after, n_before);
  Z3_lbool answer = query_check(query.z3, query.facts, QUERY_MILLISECONDS);
  if (answer == Z3_L_TRUE)
    force_model(&query, sampler);
  Z3_solver_dec_ref(query.z3, query.facts);
  solver->spent += answer == Z3_L_UNDEF ? GIVEN_UP : 1;
  return answer == Z3_L_TRUE;
}
