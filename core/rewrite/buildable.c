/* Builds the result over unknown leaves, for one typing of the pattern after another, until that
 * succeeds. For most rules it does at once. */
#include "core/rewrite/buildable.h"

#include "core/rewrite/instance.h"
#include "core/rewrite/match.h"

typedef struct {
  Attempt attempt;
  gboolean uncertain; /* a number's type depends on its value */
} Check;

static Node *any_leaf(Maker *maker, const char *name, OpSet ops, DType dtype) {
  return build_unknown(maker->store, "leaf", dtype, (Bounds){-UNBOUNDED, UNBOUNDED});
}

static Node *any_number(Attempt *attempt, const Term *term, DType wanted, Fit fit) {
  ((Check *)attempt)->uncertain |= wanted.lanes == 0;
  return wanted.lanes == 0 ? NULL : build_unknown(attempt->store, "number", wanted, (Bounds){0, 1});
}

/* Sets the attempt's complaint if the pattern has a typing at all. */
static gboolean may_build(Check *check, guint lanes) {
  const Rule *rule = check->attempt.rule;
  Typings typings = {{check->attempt.store, .leaf = any_leaf}};
  gboolean built = FALSE;
  do {
    if (typings_instance(&typings, rule, lanes) == NULL)
      continue;
    for (guint i = 0; i < rule->n_bindings; i++)
      check->uncertain |= (check->attempt.bindings[i] = typings.maker.bindings[i]) == NULL;
    built = check->uncertain || term_result(&check->attempt) != NULL;
  } while (!built && typings_advance(&typings));
  return built || check->uncertain || typings.incomplete;
}

/* Whether it looks into its nodes, for which unknown leaves cannot then stand. */
static gboolean looks_inside(const Term *term) {
  for (guint i = 0; i < term->n_operands; i++)
    if (looks_inside(term->operands[i]))
      return TRUE;
  return term->kind == TERM_HELPER || (term->kind == TERM_BUILD && term->n_operands > 1) ||
         (term_is_list(term) && term->kind != TERM_LIST);
}

gboolean rule_check_buildable(const Rule *rule, GError **error) {
  gboolean is_lanewise = result_is_arithmetic(rule);
  /* A bare name or a cast also matches pointers or effects, which no instance is. */
  if (!pattern_is_arithmetic(rule->pattern) || looks_inside(rule->result) ||
      (!is_lanewise && (rule->pattern->ops & ~OPS_ALU) != 0))
    return TRUE;
  g_autoptr(Store) store = store_new();
  Node *bindings[MAX_BINDINGS];
  Check check = {{rule, store, .bindings = bindings, .unknown_number = any_number}};
  guint least = pattern_least_lanes(rule->pattern), most = is_lanewise ? least : MAX_INSTANCE_LANES;
  for (guint lanes = least; lanes <= most; lanes++)
    if (may_build(&check, lanes))
      return TRUE;
  return check.attempt.complaint == NULL ||
         source_fail(rule->source, rule->result->span, error,
                     "this cannot be built for any type that the pattern matches: %s",
                     check.attempt.complaint);
}
