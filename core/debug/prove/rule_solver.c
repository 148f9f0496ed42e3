#include "core/debug/prove/rule_solver.h"

#include <string.h>

#include "core/ir/build.h"
#include "core/ir/graph.h"

/* A model within these is sure to be one that can be evaluated, and is far from overflowing. */
enum { SMALL_INDEX = 1 << 15, MODERATE_FLOAT = 1 << 14 };

static const Bounds no_bounds = {-UNBOUNDED, UNBOUNDED};

static void begin_formula(RuleSolver *solver, Encoding encoding) {
  formula_init(&solver->formula, solver->z3, encoding);
  solver->formula.bindings = solver->bindings;
  solver->formula.constants = solver->constants;
}

RuleSolver *rule_solver_new(const Prover *prover, const Rule *rule, Proof *proof) {
  RuleSolver *solver = g_new(RuleSolver, 1);
  Store *store = store_new();
  *solver = (RuleSolver){
      .typings.maker.store = store,
      .rule = rule,
      .effort = prover->effort,
      .proof = proof,
      .share = 1,
      .rewriter = rewriter_new(store, prover->book, NULL),
      .z3 = query_context_new(),
      .deadline = query_time() + prover->effort->ms_per_rule * G_TIME_SPAN_MILLISECOND,
      .constants = g_hash_table_new(NULL, NULL),
  };
  begin_formula(solver, ENCODING_MIXED);
  return solver;
}

void rule_solver_free(RuleSolver *solver) {
  formula_clear(&solver->formula);
  g_hash_table_unref(solver->constants);
  Z3_del_context(solver->z3);
  rewriter_free(solver->rewriter);
  store_free(solver->typings.maker.store);
  g_free(solver);
}

gboolean rule_solver_is_spent(const RuleSolver *solver) {
  return solver->steps >= solver->effort->steps_per_rule || query_time() > solver->deadline;
}

/* Typings */

static Node *unknown_leaf(Maker *maker, const char *name, OpSet ops, DType dtype) {
  RuleSolver *solver = (RuleSolver *)maker;
  solver->typings.incomplete |= solver->n_leaves == MAX_LEAVES;
  if (solver->n_leaves == MAX_LEAVES)
    return NULL;
  g_autofree char *invented = g_strdup_printf("#%u", solver->n_leaves);
  Node *unknown = build_unknown(maker->store, name != NULL ? name : invented, dtype, no_bounds);
  if (ops == OPS(CONST))
    g_hash_table_add(solver->constants, node_key(unknown));
  solver->leaves[solver->n_leaves++] = (UnknownLeaf){unknown, !op_in(OP_DEFINE_VAR, ops)};
  return unknown;
}

typedef struct {
  Attempt attempt;
  Formula *formula;
  guint n_numbers;
} ResultBuilder;

static Node *unknown_number(Attempt *attempt, const Term *term, DType wanted, Fit fit) {
  ResultBuilder *builder = (ResultBuilder *)attempt;
  Formula *formula = builder->formula;
  /* Where any type will do, a float would get another than `index`. */
  ScalarType type =
      wanted.lanes == 0 || scalar_is_float(wanted.scalar) ? TYPE_INDEX : wanted.scalar;
  DType dtype = dtype_vector(type, MAX(wanted.lanes, 1));
  Z3_ast has_room = NULL, value = formula_of_number(formula, term, type, fit, &has_room);
  formula->unsupported |=
      type != wanted.scalar &&
      Z3_get_bool_value(formula->z3, Z3_simplify(formula->z3, formula->modelled)) != Z3_L_TRUE;
  /* The rule fires only if it has, unless this is a side of a choice that is not taken. */
  if (attempt->open_choices == 0)
    g_ptr_array_add(formula->facts, has_room);
  Z3_lbool truth = type == TYPE_BOOL ? Z3_get_bool_value(formula->z3, value) : Z3_L_UNDEF;
  if (truth != Z3_L_UNDEF)
    return build_int(attempt->store, dtype, truth == Z3_L_TRUE);
  g_autofree char *name = g_strdup_printf("number %u", builder->n_numbers++);
  Node *number = build_unknown(attempt->store, name, dtype, no_bounds);
  formula_bind(formula, number, value, NULL);
  return wanted.lanes != 0 ? build_cast(attempt->store, number, wanted.scalar) : number;
}

/* A result may take the op and the sources of a name that is always an operation. */
static gboolean stands_for(Node *node, const Binding *binding) {
  return node != NULL && (node->op != OP_DEFINE_VAR || (binding->ops & ~OPS_ELEMENTWISE) != 0);
}

static Node *build_result(RuleSolver *solver) {
  const Rule *rule = solver->rule;
  for (guint i = 0; i < rule->n_bindings; i++)
    solver->formula.unsupported |= !stands_for(solver->bindings[i], &rule->bindings[i]);
  if (solver->formula.unsupported || !result_is_arithmetic(rule))
    return NULL;
  ResultBuilder builder = {{rule, solver->typings.maker.store, .bindings = solver->bindings,
                            .unknown_number = unknown_number},
                           &solver->formula};
  Node *result = term_result(&builder.attempt);
  solver->formula.unsupported |= builder.attempt.is_ambiguous;
  return solver->formula.unsupported ? NULL : result;
}

void rule_solver_encode(RuleSolver *solver, Encoding encoding, guint n_fixed, guint truths) {
  formula_clear(&solver->formula);
  begin_formula(solver, encoding);
  for (guint i = 0, fixed = 0; i < solver->n_leaves && fixed < n_fixed; i++)
    if (node_scalar(solver->leaves[i].unknown) == TYPE_BOOL)
      formula_bind(&solver->formula, solver->leaves[i].unknown,
                   (truths >> fixed++ & 1 ? Z3_mk_true : Z3_mk_false)(solver->z3), NULL);
  solver->after = build_result(solver);
}

gboolean rule_solver_next_typing(RuleSolver *solver) {
  Typings *typings = &solver->typings;
  gboolean is_first = solver->before == NULL;
  do {
    if (solver->proof->verdict == PROOF_REFUTED || (!is_first && !typings_advance(typings)))
      return FALSE;
    is_first = FALSE;
    g_hash_table_remove_all(solver->constants);
    solver->n_leaves = 0;
    typings->maker.leaf = unknown_leaf;
    solver->before =
        typings_instance(typings, solver->rule, pattern_least_lanes(solver->rule->pattern));
  } while (solver->before == NULL);
  memcpy(solver->bindings, typings->maker.bindings, sizeof solver->bindings);
  rule_solver_encode(solver, ENCODING_MIXED, 0, 0);
  return TRUE;
}

/* Claims */

static Z3_ast is_below(Z3_context z3, Z3_ast whole, gint limit) {
  Z3_sort sort = Z3_get_sort(z3, whole);
  return (Z3_get_sort_kind(z3, sort) == Z3_INT_SORT ? Z3_mk_lt : Z3_mk_bvslt)(
      z3, whole, Z3_mk_int(z3, limit, sort));
}

Z3_ast rule_solver_applies(RuleSolver *solver) {
  Z3_context z3 = solver->z3;
  Formula *formula = &solver->formula;
  formula_of_node(formula, solver->before);
  Z3_ast applies = z3_and(z3, formula_is_defined(formula, solver->before),
                          formula_of_guard(formula, solver->rule->guard));
  applies = z3_and(z3, applies, formula_facts(formula));
  if (formula->lanes != NULL && !pattern_admits_vectors(solver->rule->pattern))
    applies = z3_and(z3, applies, is_below(z3, formula->lanes, 2));
  if (formula->lanes != NULL && solver->before->dtype.lanes > 1)
    applies = z3_and(z3, applies, Z3_mk_not(z3, is_below(z3, formula->lanes, 2)));
  return applies;
}

static Z3_ast is_moderate(Z3_context z3, Z3_ast real) {
  Z3_sort sort = Z3_get_sort(z3, real);
  Z3_ast size = Z3_mk_fpa_abs(z3, real);
  return z3_or(z3, Z3_mk_eq(z3, real, z3_real(z3, 0, sort)),
               z3_and(z3, Z3_mk_fpa_lt(z3, size, z3_real(z3, MODERATE_FLOAT, sort)),
                      Z3_mk_fpa_gt(z3, size, z3_real(z3, 1.0 / MODERATE_FLOAT, sort))));
}

Z3_ast rule_solver_narrow(RuleSolver *solver, Z3_ast claim) {
  Z3_context z3 = solver->z3;
  Formula *formula = &solver->formula;
  if (formula->lanes != NULL)
    claim = z3_and(z3, claim, is_below(z3, formula->lanes, MAX_INSTANCE_LANES + 1));
  for (guint i = 0; i < solver->n_leaves; i++) {
    Node *leaf = solver->leaves[i].unknown;
    const Z3_ast terms[] = {formula_of_node(formula, leaf),
                            g_hash_table_lookup(formula->bounds[0], leaf),
                            g_hash_table_lookup(formula->bounds[1], leaf)};
    if (scalar_is_float(node_scalar(leaf)) && promise_is_of_reals(solver->rule->promise))
      claim = z3_and(z3, claim, is_moderate(z3, terms[0]));
    for (guint j = 0; j < G_N_ELEMENTS(terms) && node_scalar(leaf) == TYPE_INDEX; j++)
      if (terms[j] != NULL)
        claim = z3_and(z3, claim,
                       z3_and(z3, is_below(z3, terms[j], SMALL_INDEX),
                              Z3_mk_not(z3, is_below(z3, terms[j], -SMALL_INDEX))));
  }
  return claim;
}

/* Trying a model */

static gboolean read_leaf(Formula *formula, Z3_model model, UnknownLeaf *leaf) {
  ScalarType type = node_scalar(leaf->unknown);
  Value ends[2];
  if (!formula_read(formula, model, formula_of_node(formula, leaf->unknown), type, &leaf->value))
    return FALSE;
  for (guint upper = 0; upper < 2; upper++) {
    Z3_ast bound = g_hash_table_lookup(formula->bounds[upper], leaf->unknown);
    ends[upper] = leaf->value;
    if (bound != NULL && !formula_read(formula, model, bound, type, &ends[upper]))
      return FALSE;
  }
  leaf->bounds = (Bounds){value_to_wide(type, ends[0]), value_to_wide(type, ends[1])};
  return TRUE;
}

static Node *modelled_leaf(Maker *maker, const char *name, OpSet ops, DType dtype) {
  RuleSolver *solver = (RuleSolver *)maker;
  Store *store = maker->store;
  LeafForm form = solver->form;
  const UnknownLeaf *leaf = &solver->leaves[solver->n_modelled++];
  if (leaf->is_constant || form == LEAVES_CONSTANT)
    return build_const(store, dtype, leaf->value);
  Bounds bounds = leaf->bounds;
  if (form == LEAVES_WIDE && !scalar_is_float(dtype.scalar)) {
    if (!g_hash_table_contains(solver->formula.bounds[0], leaf->unknown))
      bounds.min = scalar_min(dtype.scalar);
    if (!g_hash_table_contains(solver->formula.bounds[1], leaf->unknown))
      bounds.max = scalar_max(dtype.scalar);
  }
  Node *variable = build_unknown(store, leaf->unknown->name, dtype, bounds);
  point_set(&solver->point, variable, EVERY_LANE, leaf->value);
  return variable;
}

static void try_instance(RuleSolver *solver, guint lanes) {
  solver->n_modelled = solver->point.count = 0;
  solver->typings.maker.leaf = modelled_leaf;
  Node *instance = typings_instance(&solver->typings, solver->rule, lanes);
  FiredRule fired;
  if (instance == NULL || !fired_rule_init(&fired, solver->rewriter, solver->rule, instance))
    return;
  PointOutcome outcome = fired_rule_judge(&fired, &solver->point, solver->proof);
  if (outcome != POINT_DIFFERS && solver->form == LEAVES_WIDE)
    search_points(&fired, solver->proof);
  else
    solver->proof->instances += outcome != POINT_EXCUSED;
}

static void try_model(RuleSolver *solver, Z3_model model) {
  Formula *formula = &solver->formula;
  Value lanes = {.i = 0};
  for (guint i = 0; i < solver->n_leaves; i++)
    if (!read_leaf(formula, model, &solver->leaves[i]))
      return;
  if (formula->lanes != NULL && !formula_read(formula, model, formula->lanes, TYPE_INDEX, &lanes))
    return;
  guint least = pattern_least_lanes(solver->rule->pattern);
  for (solver->form = 0; solver->form < N_LEAF_FORMS; solver->form++)
    if (solver->proof->verdict != PROOF_REFUTED)
      try_instance(solver, (guint)CLAMP(lanes.i, least, MAX_INSTANCE_LANES));
}

Answer rule_solver_ask(RuleSolver *solver, Z3_ast claim) {
  if (rule_solver_is_spent(solver))
    return ANSWER_UNKNOWN;
  Z3_model model = NULL;
  Z3_lbool found = query_ask(solver->z3, solver->formula.has_integers ? QUERY_ANY : QUERY_BITS,
                             claim, solver->effort->steps_per_query / solver->share,
                             solver->effort->ms_per_query / solver->share, &model);
  if (found == Z3_L_TRUE) {
    try_model(solver, model);
    Z3_model_dec_ref(solver->z3, model);
  }
  if (found != Z3_L_UNDEF)
    return found == Z3_L_TRUE ? ANSWER_MODEL : ANSWER_NEVER;
  solver->steps += solver->effort->steps_per_query;
  return ANSWER_UNKNOWN;
}
