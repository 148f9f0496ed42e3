/* A backtracking matcher. solve() takes the first of a list of goals, each a pattern and a node,
 * and puts the goals of its sources in front of the rest. When none is left, the guard is tested
 * and the result built. The list lives on the C stack, so any failure, even of the guard, goes back
 * and tries an earlier commutative op the other way round. A call that fails leaves the bindings as
 * it found them. To explain a miss, the same code notes the failure that got furthest. */
#include "core/rewrite/match.h"

#include <string.h>

typedef struct Goal {
  const Pattern *pattern;
  Node *node;
  const struct Goal *next;
} Goal;

/* Each commutative op can double the work. Only a pathological pattern comes near this. */
enum { MAX_TRIES = 100000 };

typedef struct {
  Attempt *attempt;
  Node *result;
  guint matched, tries;
  gboolean pattern_only; /* while the sources under a `*` are checked */
} Matcher;

static gboolean solve_goal(Matcher *matcher, const Goal *goal);

static gboolean note(Matcher *matcher, Miss found) {
  Miss *miss = matcher->attempt->miss;
  found.matched = matcher->matched;
  gboolean deeper = MAX(found.kind, miss->kind) >= MISS_GUARD ? found.kind > miss->kind
                    : found.matched != miss->matched          ? found.matched > miss->matched
                                                              : found.kind > miss->kind;
  if (deeper) {
    *miss = found;
    memcpy(miss->bindings, matcher->attempt->bindings,
           matcher->attempt->rule->n_bindings * sizeof(Node *));
  }
  return FALSE;
}

static gboolean miss_in_pattern(Matcher *matcher, MissKind kind, const Goal *goal) {
  return G_UNLIKELY(matcher->attempt->miss != NULL) &&
         note(matcher, (Miss){kind, 0, goal->pattern->span, goal->pattern, goal->node});
}

static gboolean miss_in_term(Matcher *matcher, MissKind kind, const Term *term) {
  const Attempt *attempt = matcher->attempt;
  return attempt->miss != NULL &&
         note(matcher, (Miss){kind, 0, term->span, .term = term, .reason = attempt->complaint,
                              .rewriter = attempt->rewriter});
}

/* Once the pattern has matched */

static gboolean guard_holds(Matcher *matcher, const Term *guard) {
  if (guard->kind == TERM_AND)
    return guard_holds(matcher, guard->operands[0]) && guard_holds(matcher, guard->operands[1]);
  if (matcher->attempt->rewriter == NULL && term_has_kind(guard, TERM_HELPER, TERM_USES))
    return TRUE;
  Number truth;
  matcher->attempt->complaint = NULL;
  if (term_number(matcher->attempt, guard, &truth) && number_is_true(truth))
    return TRUE;
  return miss_in_term(matcher, MISS_GUARD, guard);
}

static gboolean conclude(Matcher *matcher) {
  Attempt *attempt = matcher->attempt;
  const Rule *rule = attempt->rule;
  Node *root = attempt->bindings[ROOT_BINDING];
  gboolean dry = attempt->rewriter == NULL || rule->result == NULL;
  if (rule->guard != NULL && !guard_holds(matcher, rule->guard))
    return FALSE;
  attempt->complaint = NULL;
  attempt->n_items = 0;
  matcher->result = dry ? root : term_result(attempt);
  if (matcher->result == NULL)
    return miss_in_term(matcher, MISS_DECLINED, rule->result);
  return dry || matcher->result != root || miss_in_term(matcher, MISS_UNCHANGED, rule->result);
}

/* The pattern */

static inline gboolean solve(Matcher *matcher, const Goal *goal) {
  return goal != NULL ? solve_goal(matcher, goal) : matcher->pattern_only || conclude(matcher);
}

static gboolean solve_sources(Matcher *matcher, const Goal *goal, guint count, gboolean swapped) {
  Goal goals[MAX_PATTERN_SOURCES];
  const Goal *next = goal->next;
  for (guint i = count; i-- > 0;) {
    goals[i] = (Goal){goal->pattern->sources[i], goal->node->src[swapped ? 1 - i : i], next};
    next = &goals[i];
  }
  return solve(matcher, next);
}

/* A node may have thousands of sources, so these are matched one by one, each the first way that
 * works. */
static gboolean solve_repeated(Matcher *matcher, const Goal *goal) {
  guint fixed = goal->pattern->n_sources - 1;
  gsize size = matcher->attempt->rule->n_bindings * sizeof(Node *);
  Node *saved[MAX_BINDINGS];
  memcpy(saved, matcher->attempt->bindings, size);
  Matcher each = {matcher->attempt, .matched = matcher->matched, .pattern_only = TRUE};
  gboolean solved = TRUE;
  for (guint i = fixed; solved && i < goal->node->n_src; i++) {
    each.tries = 0;
    solved = solve(&each, &(Goal){goal->pattern->sources[fixed], goal->node->src[i], NULL});
  }
  solved = solved && solve_sources(matcher, goal, fixed, FALSE);
  if (!solved)
    memcpy(matcher->attempt->bindings, saved, size);
  return solved;
}

static gboolean solve_node(Matcher *matcher, const Goal *goal) {
  const Pattern *pattern = goal->pattern;
  Node *node = goal->node;
  guint count = pattern->n_sources;
  if (pattern->arity == ARITY_REPEAT_LAST)
    /* With none to match, the names under the star would stay unbound. */
    return node->n_src >= count ? solve_repeated(matcher, goal)
                                : miss_in_pattern(matcher, MISS_SOURCES, goal);
  if (pattern->arity == ARITY_EXACT ? node->n_src != count : node->n_src < count)
    return miss_in_pattern(matcher, MISS_SOURCES, goal);
  if (solve_sources(matcher, goal, count, FALSE))
    return TRUE;
  return count > 0 && node_is(node, OPS_COMMUTATIVE) && node->src[0] != node->src[1] &&
         ++matcher->tries < MAX_TRIES && solve_sources(matcher, goal, count, TRUE);
}

static gboolean solve_kind(Matcher *matcher, const Goal *goal) {
  const Pattern *pattern = goal->pattern;
  if (pattern->kind == PATTERN_NODE)
    return pattern->n_sources == 0 && pattern->arity == ARITY_AT_LEAST ? solve(matcher, goal->next)
                                                                       : solve_node(matcher, goal);
  if (pattern->kind == PATTERN_LITERAL)
    return solve(matcher, goal->next);
  for (guint i = 0; i < pattern->n_sources && ++matcher->tries < MAX_TRIES; i++)
    if (solve(matcher, &(Goal){pattern->sources[i], goal->node, goal->next}))
      return TRUE;
  return FALSE;
}

static gboolean is_the_literal(const Pattern *pattern, Node *constant) {
  Value value;
  return pattern_literal_value(pattern, node_scalar(constant), &value) &&
         value_same(node_scalar(constant), value, node_value(constant));
}

/* Seldom called, and kept from crowding the registers of solve_goal(). */
G_GNUC_NO_INLINE static gboolean have_one_op(Node *a, Node *b) {
  return a->op == b->op && a->n_arg == b->n_arg && g_strcmp0(a->name, b->name) == 0 &&
         (a->n_arg == 0 || memcmp(a->arg, b->arg, a->n_arg * sizeof *a->arg) == 0) &&
         (!node_is(a, OPS(CAST) | OPS(BITCAST)) || a->dtype.scalar == b->dtype.scalar);
}

static gboolean solve_goal(Matcher *matcher, const Goal *goal) {
  const Pattern *pattern = goal->pattern;
  Node *node = goal->node;
  if (!node_is(node, pattern->ops))
    return miss_in_pattern(matcher, MISS_OP, goal);
  if (!type_set_contains(pattern->types, node->dtype) && !matcher->attempt->ignores_types)
    return miss_in_pattern(matcher, MISS_TYPE, goal);
  if (pattern->kind == PATTERN_LITERAL && !is_the_literal(pattern, node))
    return miss_in_pattern(matcher, MISS_LITERAL, goal);

  Node *unnamed = NULL;
  Node **slot =
      pattern->binding == NO_BINDING ? &unnamed : &matcher->attempt->bindings[pattern->binding];
  Node *earlier = *slot;
  if (earlier == NULL)
    *slot = node;
  else if (earlier != node && !(pattern->binds_op && have_one_op(earlier, node)))
    return miss_in_pattern(matcher, MISS_REPEAT, goal);
  matcher->matched++;
  if (solve_kind(matcher, goal))
    return TRUE;
  matcher->matched--;
  *slot = earlier;
  return FALSE;
}

Node *attempt_rule(Attempt *attempt, Node *node) {
  attempt->bindings[ROOT_BINDING] = node;
  for (guint i = 1; i < attempt->rule->n_bindings; i++)
    attempt->bindings[i] = NULL;
  Matcher matcher = {attempt};
  return solve(&matcher, &(Goal){attempt->rule->pattern, node, NULL}) ? matcher.result : NULL;
}
