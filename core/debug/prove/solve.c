/* Asks Z3 about every way in which a rule's pattern can be typed. The rule engine itself builds the
 * result, over unknown leaves, so the formula is of the graph that the rule really makes. */
#include "core/base/arena.h"
#include "core/debug/prove/formula.h"
#include "core/debug/prove/instance.h"
#include "core/debug/prove/methods.h"
#include "core/debug/prove/query.h"
#include "core/debug/prove/trial.h"
#include "core/ir/build.h"
#include "core/ir/graph.h"

enum {
  MAX_CHOICES = 64,
  MAX_LEAVES = MAX_POINT_VALUES / 2,
  MAX_TYPINGS = 20000,
  MAX_EXPANSION = 1000,  /* of a product of sums */
  SMALL_INDEX = 1 << 15, /* a model within this is sure to be one that can be evaluated */
};

typedef struct {
  Node *unknown;
  gboolean is_constant;
  Value value; /* these two come from a model */
  Bounds bounds;
} Leaf;

typedef struct {
  Maker maker;
  const ProofEffort *effort;
  Rewriter *rewriter;
  Z3_context z3;
  Proof *proof;
  gint64 deadline;
  guint32 open_types; /* those for which Z3 had no answer that holds */
  gboolean exhausted; /* a limit was reached before every typing was asked about */
  guint64 steps;

  /* The choices that make the present typing, counted through like an odometer. */
  guint n_choices, n_made;
  guint choices[MAX_CHOICES], limits[MAX_CHOICES];
  guint n_leaves;
  Leaf leaves[MAX_LEAVES];
  GHashTable *constants;
  Point point;
} Solver;

/* Typings */

static guint next_choice(Maker *maker, guint count) {
  Solver *solver = (Solver *)maker;
  solver->exhausted |= count > 1 && solver->n_made == MAX_CHOICES;
  if (count == 1 || solver->n_made == MAX_CHOICES)
    return 0;
  if (solver->n_made == solver->n_choices)
    solver->choices[solver->n_choices++] = 0;
  solver->limits[solver->n_made] = count;
  return solver->choices[solver->n_made++];
}

static gboolean advance(Solver *solver) {
  for (; solver->n_choices > 0; solver->n_choices--)
    if (++solver->choices[solver->n_choices - 1] < solver->limits[solver->n_choices - 1])
      return TRUE;
  return FALSE;
}

static Node *unknown_leaf(Maker *maker, const char *name, OpSet ops, DType dtype) {
  Solver *solver = (Solver *)maker;
  solver->exhausted |= solver->n_leaves == MAX_LEAVES;
  if (solver->n_leaves == MAX_LEAVES)
    return NULL;
  g_autofree char *invented = g_strdup_printf("_%u", solver->n_leaves);
  Node *unknown = build_unknown(maker->store, name != NULL ? name : invented, dtype,
                                (Bounds){-UNBOUNDED, UNBOUNDED});
  if (ops == OPS(CONST))
    g_hash_table_add(solver->constants, node_key(unknown));
  solver->leaves[solver->n_leaves++] = (Leaf){unknown, !op_in(OP_DEFINE_VAR, ops)};
  return unknown;
}

static Node *make_typing(Solver *solver, const Rule *rule,
                         Node *(*leaf)(Maker *, const char *, OpSet, DType)) {
  solver->maker.leaf = leaf;
  solver->n_made = solver->n_leaves = solver->point.count = 0;
  return make_instance(&solver->maker, rule, pattern_least_lanes(rule->pattern));
}

/* Confirming a model */

static Node *modelled_leaf(Maker *maker, const char *name, OpSet ops, DType dtype) {
  Solver *solver = (Solver *)maker;
  const Leaf *leaf = &solver->leaves[solver->n_leaves++];
  if (leaf->is_constant)
    return build_const(maker->store, dtype, leaf->value);
  Node *variable = build_unknown(maker->store, leaf->unknown->name, dtype, leaf->bounds);
  for (guint lane = 0; lane < dtype.lanes; lane++)
    point_set(&solver->point, variable, lane, leaf->value);
  return variable;
}

static gboolean read_leaf(Formula *formula, Z3_model model, Leaf *leaf) {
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

static gboolean refutes(Solver *solver, const Rule *rule) {
  Node *instance = make_typing(solver, rule, modelled_leaf);
  Trial trial;
  return instance != NULL && trial_begin(&trial, solver->rewriter, rule, instance) &&
         trial_judge(&trial, &solver->point, solver->proof) == TRIAL_DIFFERS;
}

/* The model may need a leaf to be a constant, to have bounds or to be the same node as another. */
static gboolean confirm(Solver *solver, const Rule *rule, Formula *formula, Z3_model model) {
  guint count = solver->n_leaves;
  for (guint i = 0; i < count; i++)
    if (!read_leaf(formula, model, &solver->leaves[i]))
      return FALSE;
  if (refutes(solver, rule))
    return TRUE;
  for (guint i = 0; i < count; i++)
    solver->leaves[i].is_constant = TRUE;
  return refutes(solver, rule);
}

/* The result */

static gboolean asks_about_a_node(const Term *term) {
  for (guint i = 0; i < term->n_operands; i++)
    if (asks_about_a_node(term->operands[i]))
      return TRUE;
  return term->binding != NO_BINDING && term->kind != TERM_BITS && term->kind != TERM_DTYPE;
}

/* A copy in which each number that depends on a leaf, such as `x.vmin`, is one more binding. */
static const Term *bind_numbers(Solver *solver, Formula *formula, Arena *arena, const Term *term,
                                guint *n_bindings) {
  Term *copy = arena_copy(arena, term, sizeof *term);
  if (term->numeric && asks_about_a_node(term) && *n_bindings < MAX_BINDINGS) {
    g_autofree char *name = g_strdup_printf("#%u", *n_bindings);
    Node *number = build_unknown(solver->maker.store, name, dtype_scalar(TYPE_INDEX),
                                 (Bounds){-UNBOUNDED, UNBOUNDED});
    g_hash_table_insert(formula->values, node_key(number), formula_of_number(formula, term));
    solver->maker.bindings[*n_bindings] = number;
    *copy = (Term){TERM_BINDING, .binding = (gint)(*n_bindings)++};
    /* An `index` would not give way to a condition, as a number does. */
    for (guint i = 0; i < solver->n_leaves; i++)
      formula->unsupported |= node_scalar(solver->leaves[i].unknown) == TYPE_BOOL;
  } else if (term->numeric) {
    formula->unsupported |= asks_about_a_node(term);
  } else if (term->n_operands > 0) {
    copy->operands = arena_array(arena, const Term *, term->n_operands);
    for (guint i = 0; i < term->n_operands; i++)
      copy->operands[i] = bind_numbers(solver, formula, arena, term->operands[i], n_bindings);
  }
  return copy;
}

/* NULL if the result cannot have these types, so that the rule never fires for them. */
static Node *build_result(Solver *solver, Formula *formula, const Rule *rule) {
  g_autoptr(Arena) arena = arena_new();
  Rule copy = *rule;
  copy.result = bind_numbers(solver, formula, arena, rule->result, &copy.n_bindings);
  Attempt attempt = {&copy, solver->maker.store, solver->rewriter, NULL, solver->maker.bindings};
  return formula->unsupported ? NULL : term_result(&attempt);
}

static Z3_ast all_of(Z3_context z3, GPtrArray *truths) {
  return truths->len == 0 ? Z3_mk_true(z3) : Z3_mk_and(z3, truths->len, (Z3_ast *)truths->pdata);
}

/* That the rule fires, its pattern is defined, and its result is not, or differs. */
static Z3_ast failure_of(Solver *solver, Formula *formula, const Rule *rule, Node *before) {
  Z3_context z3 = solver->z3;
  for (guint i = 0; i < rule->n_bindings; i++)
    formula->unsupported |= solver->maker.bindings[i] == NULL;
  Node *after = formula->unsupported ? NULL : build_result(solver, formula, rule);
  if (after == NULL)
    return Z3_mk_false(z3);
  Z3_ast expected = formula_of_node(formula, before);
  Z3_ast applies = all_of(z3, formula->divisors);
  if (rule->guard != NULL)
    applies = z3_and(z3, applies, formula_of_guard(formula, rule->guard));
  g_ptr_array_set_size(formula->divisors, 0);
  Z3_ast same = Z3_mk_eq(z3, expected, formula_of_node(formula, after));
  Z3_ast fails = Z3_mk_not(z3, z3_and(z3, same, all_of(z3, formula->divisors)));
  return z3_and(z3, z3_and(z3, all_of(z3, formula->facts), applies), fails);
}

/* Asking */

typedef enum { ANSWER_HOLDS, ANSWER_REFUTED, ANSWER_UNCONFIRMED, ANSWER_UNKNOWN } Answer;

/* Multiplying out settles the laws of a ring, which are hopeless bit by bit. */
static Z3_ast multiplied_out(Z3_context z3, Z3_ast claim) {
  Z3_params params = Z3_mk_params(z3);
  Z3_params_inc_ref(z3, params);
  Z3_params_set_bool(z3, params, Z3_mk_string_symbol(z3, "som"), TRUE);
  Z3_params_set_uint(z3, params, Z3_mk_string_symbol(z3, "som_blowup"), MAX_EXPANSION);
  Z3_params_set_bool(z3, params, Z3_mk_string_symbol(z3, "bv_sort_ac"), TRUE);
  Z3_ast simplified = Z3_simplify_ex(z3, claim, params);
  Z3_params_dec_ref(z3, params);
  return simplified != NULL ? simplified : claim;
}

static Answer ask(Solver *solver, const Rule *rule, Formula *formula, Z3_ast failure) {
  Z3_context z3 = solver->z3;
  Z3_solver query = query_new(z3, formula->has_integers ? QUERY_ANY : QUERY_BITS,
                              solver->effort->steps_per_query);
  Z3_solver_assert(z3, query, failure);
  Z3_lbool found = Z3_get_error_code(z3) == Z3_OK
                       ? query_check(z3, query, solver->effort->ms_per_query)
                       : Z3_L_UNDEF;
  Answer answer = found == Z3_L_FALSE ? ANSWER_HOLDS : ANSWER_UNKNOWN;
  Z3_model model = found == Z3_L_TRUE ? Z3_solver_get_model(z3, query) : NULL;
  if (model != NULL) {
    Z3_model_inc_ref(z3, model);
    answer = confirm(solver, rule, formula, model) ? ANSWER_REFUTED : ANSWER_UNCONFIRMED;
    Z3_model_dec_ref(z3, model);
  }
  Z3_solver_dec_ref(z3, query);
  solver->steps += answer == ANSWER_UNKNOWN ? solver->effort->steps_per_query : 0;
  return answer;
}

/* The same failure, with every `index` and its bounds small. NULL if it has none. */
static Z3_ast with_small_indices(Solver *solver, Formula *formula, Z3_ast failure) {
  Z3_context z3 = solver->z3;
  Z3_ast narrowed = failure, limit = Z3_mk_int(z3, SMALL_INDEX, Z3_mk_int_sort(z3));
  for (guint i = 0; i < solver->n_leaves; i++) {
    Node *leaf = solver->leaves[i].unknown;
    const Z3_ast terms[] = {formula_of_node(formula, leaf),
                            g_hash_table_lookup(formula->bounds[0], leaf),
                            g_hash_table_lookup(formula->bounds[1], leaf)};
    for (guint j = 0; j < G_N_ELEMENTS(terms) && node_scalar(leaf) == TYPE_INDEX; j++)
      if (terms[j] != NULL)
        narrowed = z3_and(z3, narrowed,
                          z3_and(z3, Z3_mk_lt(z3, terms[j], limit),
                                 Z3_mk_gt(z3, terms[j], Z3_mk_unary_minus(z3, limit))));
  }
  return narrowed != failure ? narrowed : NULL;
}

static gboolean holds_by_lemmas(const Solver *solver, Formula *formula, Z3_ast failure) {
  Z3_context z3 = solver->z3;
  if (formula->quotients->len == 0)
    return FALSE;
  g_autoptr(GPtrArray) others = g_ptr_array_new();
  for (guint i = 0; i < solver->n_leaves; i++)
    if (node_scalar(solver->leaves[i].unknown) == TYPE_INDEX)
      g_ptr_array_add(others, formula_of_node(formula, solver->leaves[i].unknown));
  Z3_ast claim = multiplied_out(z3, z3_and(z3, failure, formula_product_lemmas(formula, others)));
  Z3_solver query = query_new(z3, QUERY_LINEAR, solver->effort->steps_per_query);
  Z3_solver_assert(z3, query, claim);
  gboolean holds = query_check(z3, query, solver->effort->ms_per_query) == Z3_L_FALSE;
  Z3_solver_dec_ref(z3, query);
  return holds;
}

static gboolean is_spent(const Solver *solver) {
  return solver->steps >= solver->effort->steps_per_rule ||
         g_get_monotonic_time() > solver->deadline;
}

static gboolean typing_holds(Solver *solver, const Rule *rule, Node *before) {
  g_auto(Formula) formula;
  formula_init(&formula, solver->z3, solver->maker.bindings, solver->constants);
  Z3_ast failure = failure_of(solver, &formula, rule, before);
  if (formula.unsupported)
    return FALSE;
  if (Z3_get_bool_value(solver->z3, multiplied_out(solver->z3, failure)) == Z3_L_FALSE ||
      (!is_spent(solver) && holds_by_lemmas(solver, &formula, failure)))
    return TRUE;
  Z3_ast small = with_small_indices(solver, &formula, failure);
  Answer answer = is_spent(solver) ? ANSWER_UNKNOWN : ask(solver, rule, &formula, failure);
  if (answer == ANSWER_UNCONFIRMED && small != NULL) {
    make_typing(solver, rule, unknown_leaf);
    ask(solver, rule, &formula, small);
  }
  return answer == ANSWER_HOLDS;
}

static char *describe_open(const Solver *solver) {
  if (solver->exhausted)
    return g_strdup("it can be typed in too many ways");
  GString *note = g_string_new(NULL);
  for (ScalarType type = 0; type < N_SCALAR_TYPES; type++)
    if ((solver->open_types >> type & 1) != 0)
      g_string_append_printf(note, "%s%s", note->len > 0 ? ", " : "undecided for ",
                             scalar_name(type));
  return g_string_free(note, FALSE);
}

static void solve_each_typing(Solver *solver, const Rule *rule) {
  guint tried = 0;
  do {
    g_hash_table_remove_all(solver->constants);
    Node *before = make_typing(solver, rule, unknown_leaf);
    Node *typed = before != NULL && solver->n_leaves > 0
                      ? solver->leaves[solver->n_leaves - 1].unknown
                      : before;
    if (before != NULL && !typing_holds(solver, rule, before))
      solver->open_types |= 1U << node_scalar(typed);
    solver->exhausted |= ++tried == MAX_TYPINGS;
  } while (!solver->exhausted && solver->proof->verdict != PROOF_REFUTED && advance(solver));
}

void solve_instances(const Prover *prover, const Rule *rule, Proof *proof) {
  const ProofEffort *effort = prover->effort;
  g_autoptr(Store) store = store_new();
  g_autoptr(Rewriter) rewriter = rewriter_new(store, prover->book, NULL);
  g_autoptr(GHashTable) constants = g_hash_table_new(NULL, NULL);
  Z3_config config = Z3_mk_config();
  Solver solver = {
      {store, next_choice},  effort, rewriter,
      Z3_mk_context(config), proof,  g_get_monotonic_time() + (gint64)effort->ms_per_rule * 1000,
      .constants = constants};
  Z3_del_config(config);
  Z3_set_error_handler(solver.z3, NULL);
  solve_each_typing(&solver, rule);
  Z3_del_context(solver.z3);
  if (proof->verdict == PROOF_REFUTED)
    return;
  if (solver.open_types == 0 && !solver.exhausted)
    proof->verdict = PROOF_PROVED;
  else
    proof->note = describe_open(&solver);
}
