/* Asks Z3, for every way in which a rule's pattern can be typed, whether the two sides can differ.
 * The question is always about the same bits. A mark only decides whether a difference that Z3
 * finds refutes the rule, so a marked rule is proved only if it has no need of its mark.
 *
 * The cheap ways come first: simplifying, in each case of the conditions; then, where sized
 * integers are divided, reasoning about them as integers; and last their bits. */
#include "core/debug/prove/rule_solver.h"
#include "core/ir/graph.h"

enum {
  MAX_EXPANSION = 1000, /* of a product of sums */
  MAX_CONDITIONS = 3,   /* that are taken case by case */
  MODEL_SHARE = 16,  /* a model that running the rule does not confirm costs this part of a query */
  EXCUSED_SHARE = 4, /* floats under a mark are seldom proved, so Z3 gives up on them sooner */
};

/* Rounding seldom explains a difference of this much of the value. */
#define LARGE_DIFFERENCE 0.0625

/* What the rule is held to, if not the same bits. */
static const char *allowance_of(const Rule *rule) {
  if (rule->promise == PROMISE_FAST_MATH)
    return "it is held to real arithmetic, at ordinary values";
  if (rule->promise == PROMISE_REORDERED)
    return "it is held to real arithmetic";
  return rule->promise == PROMISE_APPROXIMATE ? "it is held to its bound" : NULL;
}

/* That the sides are further apart than the rule's mark is likely to excuse. */
static Z3_ast differs_widely(RuleSolver *solver) {
  Z3_context z3 = solver->z3;
  if (allowance_of(solver->rule) == NULL || !scalar_is_float(node_scalar(solver->before)))
    return NULL;
  Z3_ast a = formula_of_node(&solver->formula, solver->before), even = Z3_mk_fpa_rne(z3);
  Z3_ast gap = Z3_mk_fpa_sub(z3, even, a, formula_of_node(&solver->formula, solver->after));
  Z3_ast room = Z3_mk_fpa_mul(z3, even, a, z3_real(z3, LARGE_DIFFERENCE, Z3_get_sort(z3, a)));
  return Z3_mk_not(z3, Z3_mk_fpa_leq(z3, Z3_mk_fpa_abs(z3, gap), Z3_mk_fpa_abs(z3, room)));
}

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

static gboolean holds_by_lemmas(RuleSolver *solver, Z3_ast failure) {
  Z3_context z3 = solver->z3;
  Formula *formula = &solver->formula;
  if (rule_solver_is_spent(solver))
    return FALSE;
  g_autoptr(GPtrArray) others = g_ptr_array_new();
  for (guint i = 0; i < solver->n_leaves; i++)
    if (Z3_get_sort(z3, formula_of_node(formula, solver->leaves[i].unknown)) == Z3_mk_int_sort(z3))
      g_ptr_array_add(others, formula_of_node(formula, solver->leaves[i].unknown));
  Z3_ast claim = multiplied_out(z3, z3_and(z3, failure, formula_product_lemmas(formula, others)));
  return query_ask(z3, QUERY_LINEAR, claim, solver->effort->steps_per_query,
                   solver->effort->ms_per_query, NULL) == Z3_L_FALSE;
}

/* That the rule applies and is wrong. NULL if that cannot be said. */
static Z3_ast failure_of(RuleSolver *solver) {
  if (solver->after == NULL)
    return NULL;
  Z3_ast differs = formula_differs(&solver->formula, solver->before, solver->after);
  Z3_ast failure = z3_and(solver->z3, rule_solver_applies(solver), differs);
  return solver->formula.unsupported ? NULL : failure;
}

static gboolean is_plainly_false(const RuleSolver *solver, Z3_ast claim) {
  return claim != NULL &&
         Z3_get_bool_value(solver->z3, multiplied_out(solver->z3, claim)) == Z3_L_FALSE;
}

static gboolean holds_by_cases(RuleSolver *solver) {
  guint n_conditions = 0;
  for (guint i = 0; i < solver->n_leaves && n_conditions < MAX_CONDITIONS; i++)
    n_conditions += node_scalar(solver->leaves[i].unknown) == TYPE_BOOL;
  for (guint truths = 0; n_conditions > 0 && truths < 1U << n_conditions; truths++) {
    rule_solver_encode(solver, ENCODING_MIXED, n_conditions, truths);
    if (!is_plainly_false(solver, failure_of(solver)))
      return FALSE;
  }
  return n_conditions > 0;
}

typedef struct {
  gboolean suits_integers; /* it divides a sized integer, or gives an index a size */
  gboolean has_bit_ops;
  gboolean is_bitwise; /* each bit of an index depends on that bit of the leaves alone */
} Makeup;

static void survey(Makeup *makeup, Node *root) {
  g_autoptr(GPtrArray) nodes = graph_toposort(root);
  for (guint i = 0; i < nodes->len; i++) {
    Node *node = nodes_at(nodes, i);
    gboolean is_index = node_scalar(node) == TYPE_INDEX;
    makeup->suits_integers |= !is_index && scalar_is_integer(node_scalar(node)) &&
                              (node_is(node, OPS_DIVISION) ||
                               (node->op == OP_CAST && node_scalar(node->src[0]) == TYPE_INDEX));
    makeup->has_bit_ops |=
        node_is(node, OPS_BETWEEN(AND, SHR) | OPS(BITCAST)) && node_scalar(node) != TYPE_BOOL;
    makeup->is_bitwise &= is_index && (node_is(node, OPS_BETWEEN(AND, XOR) | OPS(DEFINE_VAR)) ||
                                       node_is_number(node, 0) || node_is_number(node, -1));
  }
}

static gboolean has_exact_part(const Term *term) {
  for (guint i = 0; i < term->n_operands; i++)
    if (has_exact_part(term->operands[i]))
      return TRUE;
  return term->folding == FOLDING_EXACT;
}

static gboolean holds_in(RuleSolver *solver, Encoding encoding) {
  rule_solver_encode(solver, encoding, 0, 0);
  Z3_ast failure = failure_of(solver);
  return is_plainly_false(solver, failure) ||
         (failure != NULL && encoding != ENCODING_RING && holds_by_lemmas(solver, failure));
}

static gboolean holds_in_another_encoding(RuleSolver *solver, Node *after) {
  const Rule *rule = solver->rule;
  Makeup makeup = {.is_bitwise =
                       rule->guard == NULL && !term_has_kind(rule->result, TERM_HELPER, TERM_ANY)};
  survey(&makeup, solver->before);
  survey(&makeup, after);
  /* What is true of every bit by itself is true in any width. */
  if (makeup.is_bitwise && !has_exact_part(rule->result))
    return holds_in(solver, ENCODING_BITS);
  return makeup.suits_integers && !makeup.has_bit_ops &&
         (holds_in(solver, ENCODING_RING) || holds_in(solver, ENCODING_INTEGERS));
}

static gboolean typing_holds(RuleSolver *solver) {
  Z3_context z3 = solver->z3;
  Z3_ast failure = failure_of(solver);
  Node *after = solver->after;
  if (failure == NULL)
    return !solver->formula.unsupported;
  if (is_plainly_false(solver, failure) || holds_by_cases(solver) ||
      holds_in_another_encoding(solver, after))
    return TRUE;
  rule_solver_encode(solver, ENCODING_MIXED, 0, 0);
  failure = failure_of(solver);
  if (solver->formula.quotients->len > 0 && holds_by_lemmas(solver, failure))
    return TRUE;
  Answer answer = rule_solver_ask(solver, failure);
  if (answer != ANSWER_MODEL || solver->proof->verdict == PROOF_REFUTED)
    return answer == ANSWER_NEVER;
  solver->steps += solver->effort->steps_per_query / MODEL_SHARE;
  Z3_ast narrowed = rule_solver_narrow(solver, failure), wide = differs_widely(solver);
  if (narrowed != failure || wide != NULL)
    rule_solver_ask(solver, wide != NULL ? z3_and(z3, narrowed, wide) : narrowed);
  return FALSE;
}

static char *describe_open(guint32 types, const char *allowance, gboolean gave_up) {
  GString *note = g_string_new(allowance);
  const char *joint = allowance != NULL ? "; undecided for " : "undecided for ";
  for (ScalarType type = 0; type < N_SCALAR_TYPES; type++)
    if ((types >> type & 1) != 0) {
      g_string_append_printf(note, "%s%s", joint, scalar_name(type));
      joint = ", ";
    }
  if (gave_up && types != 0)
    g_string_append(note, ", and not asked for the types after that");
  return g_string_free(note, FALSE);
}

char *solve_instances(const Prover *prover, const Rule *rule, Proof *proof) {
  g_autoptr(RuleSolver) solver = rule_solver_new(prover, rule, proof);
  guint32 open_types = 0;
  const char *allowance = NULL;
  gboolean gave_up = FALSE;
  while (rule_solver_next_typing(solver)) {
    if ((gave_up = (open_types != 0 || allowance != NULL) && rule_solver_is_spent(solver)))
      break;
    Node *typed =
        solver->n_leaves > 0 ? solver->leaves[solver->n_leaves - 1].unknown : solver->before;
    gboolean is_excused = scalar_is_float(node_scalar(typed)) && allowance_of(rule) != NULL;
    solver->share = is_excused ? EXCUSED_SHARE : 1;
    if (typing_holds(solver))
      continue;
    if (is_excused)
      allowance = allowance_of(rule);
    else
      open_types |= 1U << node_scalar(typed);
  }
  if (solver->typings.incomplete)
    return g_strdup("it can be typed in too many ways");
  return open_types != 0 || allowance != NULL ? describe_open(open_types, allowance, gave_up)
                                              : NULL;
}
