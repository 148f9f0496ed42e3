/* The driver shows visit() each node that it meets. Where the rule was not tried there, its pattern
 * is matched on the side, to tell a miss from a match that another rule took first. Each node keeps
 * the one encounter that tells most, and the answer lists the closest of those. Watching must not
 * change what the compilation does. */
#include "core/debug/explain/why_not.h"

#include "core/ir/text.h"
#include "core/rewrite/explain.h"

enum { MOST_FINDINGS = 5 };

typedef struct {
  const Recipe *recipe;
  RuleBook *book; /* the same rules as the compilation's, to look things up in before it ends */
  const Rule *rule;
  Node *subject;       /* or NULL */
  GHashTable *holding; /* the rule sets of a pass, to whether they hold the rule */
  GHashTable *best;    /* a node, to its Encounter */
  guint firings;
} Inquiry;

static void encounter_free(gpointer data) {
  Encounter *encounter = data;
  g_free(encounter->node);
  g_free(encounter->pass);
  g_free(encounter->reason);
  g_free(encounter);
}

void why_not_free(WhyNot *answer) {
  g_free(answer->rule);
  g_free(answer->where);
  g_free(answer->text);
  g_ptr_array_unref(answer->encounters);
  g_free(answer);
}

/* Explaining one attempt */

static char *explain_absence(const Inquiry *inquiry, const char *pass) {
  g_autoptr(GString) passes = g_string_new(NULL);
  guint count = 0;
  const Pass *all = rule_book_passes(inquiry->book, &count);
  for (guint i = 0; i < count; i++)
    if (!all[i].dropped && rule_book_sets_hold(inquiry->book, all[i].rule_sets, inquiry->rule))
      g_string_append_printf(passes, "%s%s", passes->len > 0 ? ", " : "", all[i].name);
  return g_strdup_printf("the pattern matches, but pass %s does not have this rule; its set, %s, "
                         "runs in %s",
                         pass, inquiry->rule->set, passes->len > 0 ? passes->str : "no pass");
}

static char *explain_outcome(const Inquiry *inquiry, const Encounter *encounter,
                             const Rule *winner) {
  switch (encounter->outcome) {
  case OUTCOME_FIRED:
    return g_strdup_printf("it did fire on this node, at step %u", encounter->step);
  case OUTCOME_OUTRANKED:
    return g_strdup_printf("the pattern matches, but the earlier rule %s (%s:%u) won, at step %u",
                           winner->name, winner->source->name, winner->line, encounter->step + 1);
  case OUTCOME_SWITCHED_OFF:
    return g_strdup(inquiry->rule->promise == PROMISE_FAST_MATH && !inquiry->recipe->fast_math
                        ? "the pattern matches, but the rule fires only under --fast-math"
                        : "the pattern matches, but the rule or this firing is disabled");
  case OUTCOME_NOT_IN_PASS:
    return explain_absence(inquiry, encounter->pass);
  default:
    return g_strdup("the pattern matches, but no pass tried its rules on this node: its sources "
                    "were rewritten first");
  }
}

static gboolean pass_holds_rule(Inquiry *inquiry, const char *rule_sets) {
  gpointer holds = NULL;
  if (!g_hash_table_lookup_extended(inquiry->holding, rule_sets, NULL, &holds)) {
    holds = GINT_TO_POINTER(rule_book_sets_hold(inquiry->book, rule_sets, inquiry->rule));
    g_hash_table_insert(inquiry->holding, (gpointer)rule_sets, holds);
  }
  return holds != NULL;
}

/* Of a rule that the compilation did not get to try, and whose pattern matches. */
static RuleOutcome outcome_of_match(Inquiry *inquiry, const char *rule_sets, const Rule *winner) {
  if (rule_sets == NULL)
    return OUTCOME_NEVER_TRIED;
  if (!pass_holds_rule(inquiry, rule_sets))
    return OUTCOME_NOT_IN_PASS;
  gboolean enabled = rule_book_is_enabled(inquiry->book, inquiry->rule);
  return enabled && winner != NULL ? OUTCOME_OUTRANKED : OUTCOME_SWITCHED_OFF;
}

/* What a pass that has the rule says of a node outweighs what the others do. */
static gboolean tells_more(const Encounter *new, const Encounter *old, gboolean tried) {
  if (old == NULL || (tried && old->outcome == OUTCOME_NOT_IN_PASS))
    return TRUE;
  return new->outcome != OUTCOME_NOT_IN_PASS &&
         (new->outcome > old->outcome ||
          (new->outcome == old->outcome &&new->closeness > old->closeness));
}

static void keep(Inquiry *inquiry, Node *node, Encounter encounter, const Miss *miss,
                 const Rule *winner) {
  const Rule *rule = inquiry->rule;
  Span span = encounter.outcome == OUTCOME_MISSED ? miss->span : rule->pattern->span;
  encounter.span = (Span){span.start - rule->span.start, span.end - rule->span.start};
  encounter.hash = node->hash;
  encounter.node = node_describe(node);
  encounter.reason = encounter.outcome == OUTCOME_MISSED
                         ? explain_miss(rule, miss)
                         : explain_outcome(inquiry, &encounter, winner);
  encounter.pass = g_strdup(encounter.pass);
  g_hash_table_insert(inquiry->best, (gpointer)node, g_memdup2(&encounter, sizeof encounter));
}

/* A node that only a type keeps from matching is nearer than any other that the pattern misses. */
static guint closeness_of(const Rule *rule, Node *node, const Miss *miss) {
  if (miss->kind >= MISS_GUARD)
    return MAX_RULE_PARTS * (guint)miss->kind;
  Miss untyped = {MISS_NONE};
  Node *bindings[MAX_BINDINGS];
  Attempt attempt = {rule, NULL, NULL, &untyped, bindings, .ignores_types = TRUE};
  if (miss->kind == MISS_TYPE &&
      (attempt_rule(&attempt, node) != NULL || untyped.kind >= MISS_GUARD))
    return MAX_RULE_PARTS * MISS_GUARD - 1;
  return miss->matched;
}

static void visit(gpointer data, const char *pass, const char *rule_sets, Node *node,
                  const Miss *miss, const Rule *winner, guint32 steps_so_far) {
  Inquiry *inquiry = data;
  gboolean fired = winner != NULL && winner->index == inquiry->rule->index;
  inquiry->firings += (guint)fired;
  if (inquiry->subject != NULL ? node->hash != inquiry->subject->hash
                               : !node_is(node, inquiry->rule->pattern->ops))
    return;
  Encounter encounter = {OUTCOME_MISSED, .pass = (char *)pass,
                         .step = steps_so_far + (guint32)fired};
  Miss dry = {MISS_NONE};
  Node *bindings[MAX_BINDINGS];
  Attempt attempt = {inquiry->rule, NULL, NULL, &dry, bindings};
  gboolean tried = miss != NULL;
  if (fired)
    encounter.outcome = OUTCOME_FIRED;
  else if (!tried && attempt_rule(&attempt, node) != NULL)
    encounter.outcome = outcome_of_match(inquiry, rule_sets, winner);
  miss = tried ? miss : &dry;
  if (encounter.outcome == OUTCOME_MISSED)
    encounter.closeness = closeness_of(inquiry->rule, node, miss);
  encounter.was_tried = tried;
  if (tells_more(&encounter, g_hash_table_lookup(inquiry->best, node), tried))
    keep(inquiry, node, encounter, miss, winner);
}

/* The answer */

/* A match on the side has skipped the helpers, so a true refusal after the pattern outweighs it. */
static gint weight_of(const Encounter *encounter) {
  gboolean was_refused = encounter->outcome == OUTCOME_MISSED && encounter->was_tried &&
                         encounter->closeness >= MAX_RULE_PARTS * MISS_GUARD;
  return was_refused ? 2 * OUTCOME_NOT_IN_PASS + 1 : 2 * (gint)encounter->outcome;
}

static gint compare_encounters(gconstpointer left, gconstpointer right) {
  const Encounter *a = *(const Encounter *const *)left;
  const Encounter *b = *(const Encounter *const *)right;
  if (a->repeats != b->repeats)
    return a->repeats < b->repeats ? -1 : 1;
  if (weight_of(a) != weight_of(b))
    return weight_of(b) - weight_of(a);
  if (a->closeness != b->closeness)
    return a->closeness > b->closeness ? -1 : 1;
  return a->step != b->step ? (a->step < b->step ? -1 : 1) : (a->hash < b->hash ? -1 : 1);
}

/* Each reason is given once before any is given again. */
static void sort_encounters(GPtrArray *encounters) {
  g_autoptr(GHashTable) counts = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
  g_ptr_array_sort(encounters, compare_encounters);
  for (guint i = 0; i < encounters->len; i++) {
    Encounter *encounter = encounters->pdata[i];
    char *place =
        g_strdup_printf("%d %u %u", encounter->outcome, encounter->span.start, encounter->span.end);
    encounter->repeats = GPOINTER_TO_UINT(g_hash_table_lookup(counts, place));
    g_hash_table_insert(counts, place, GUINT_TO_POINTER(encounter->repeats + 1));
  }
  g_ptr_array_sort(encounters, compare_encounters);
}

static gboolean is_a_firing(gpointer node, gpointer encounter, gpointer unused) {
  return ((const Encounter *)encounter)->outcome == OUTCOME_FIRED;
}

static WhyNot *conclude(Inquiry *inquiry) {
  const Rule *rule = inquiry->rule;
  if (inquiry->subject == NULL)
    g_hash_table_foreach_remove(inquiry->best, is_a_firing, NULL);
  else if (g_hash_table_size(inquiry->best) == 0)
    visit(inquiry, NULL, NULL, inquiry->subject, NULL, NULL, 0);
  WhyNot *answer = g_new(WhyNot, 1);
  *answer =
      (WhyNot){g_strdup(rule->name), g_strdup_printf("%s:%u", rule->source->name, rule->line),
               g_strndup(rule->source->text + rule->span.start, rule->span.end - rule->span.start),
               inquiry->firings, g_ptr_array_new_with_free_func(encounter_free)};
  g_autoptr(GList) encounters = g_hash_table_get_values(inquiry->best);
  g_hash_table_steal_all(inquiry->best);
  for (GList *encounter = encounters; encounter != NULL; encounter = encounter->next)
    g_ptr_array_add(answer->encounters, encounter->data);
  sort_encounters(answer->encounters);
  g_ptr_array_set_size(answer->encounters, (gint)MIN(answer->encounters->len, MOST_FINDINGS));
  return answer;
}

WhyNot *why_not(const Recipe *recipe, const char *rule, Node *node, guint32 kernel,
                GError **error) {
  g_autoptr(RuleBook) book = recipe_load_rules(recipe, error);
  const Rule *found = book != NULL ? rule_book_find(book, rule, error) : NULL;
  if (found == NULL)
    return NULL;
  g_autoptr(GHashTable) holding = g_hash_table_new(g_str_hash, g_str_equal);
  g_autoptr(GHashTable) best = g_hash_table_new_full(NULL, NULL, NULL, encounter_free);
  Inquiry inquiry = {recipe, book, found, node, holding, best};
  CompileHooks hooks = {.watched_rule = rule,
                        .watch = {.visit = visit, .data = &inquiry},
                        .watches_one_kernel = node == NULL && kernel != TRACE_NONE,
                        .watched_kernel = kernel};
  g_autoptr(Compilation) compilation = compile(recipe, &hooks, error);
  return compilation != NULL ? conclude(&inquiry) : NULL;
}
