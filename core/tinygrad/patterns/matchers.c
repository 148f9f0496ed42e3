/* Finds the rules and the matchers in every expression of the source.
 *
 * A rule is a pair in the list of a PatternMatcher, or a pair of a UPat and a function in any other
 * list. A matcher is a sum of such lists and of other matchers. It counts as holding only the rules
 * that no condition stands over, so that one firing of its own vouches for all of them. */
#include <string.h>

#include "core/tinygrad/patterns/library.h"

enum { MAX_RULES = 1 << 14, MAX_FORMS = 256, MAX_MATCHER_DEPTH = 200 };
/* Of the evaluator's steps, and parts of expressions. All of tinygrad takes under a tenth. */
enum { BUDGET = 4 << 20 };

typedef struct {
  Matcher *matcher;
  const Expr *sum;
  const Scope *scope;
} Sum;

typedef struct {
  Library *library;
  GHashTable *by_pair; /* an Expr to its SourceRule */
  GHashTable *lists;   /* a call of PatternMatcher to the rules that are surely in it */
  GArray *sums;
  gint64 budget;
} Collector;

typedef struct {
  gboolean is_item;   /* of a list, or the argument of `append` */
  gboolean is_listed; /* for a PatternMatcher */
  GPtrArray *sure;    /* where such a rule goes; NULL under a condition */
  const Matcher *sum; /* that it is a term of, or within */
  const char *name;   /* that it is assigned to */
} Context;

static gboolean is_call_of(const Expr *expr, const char *name) {
  return expr->kind == EXPR_CALL && expr->n_items > 1 && expr->items[0]->kind != EXPR_STRING &&
         g_strcmp0(expr->items[0]->text, name) == 0;
}

static gboolean is_sum(const Expr *expr) {
  return expr->kind == EXPR_BINARY && expr->op == OPERATOR_ADD;
}

static gboolean has_list(const Expr *expr) {
  return is_sum(expr) ? has_list(expr->items[1]) || has_list(expr->items[0])
                      : is_call_of(expr, "PatternMatcher");
}

static const Object *value_for(Collector *collector, const Expr *expr, const Scope *scope,
                               const char **failure) {
  Evaluator evaluator = evaluator_for(collector->library->package);
  collector->budget -= evaluator.budget;
  const Object *value = work_out(&evaluator, expr, scope);
  collector->budget += evaluator.budget;
  *failure = evaluator.failure;
  return value;
}

static gboolean is_rule(Collector *collector, const Expr *pair, const Scope *scope,
                        Context context) {
  if (pair->kind != EXPR_TUPLE || pair->n_items != 2 || !context.is_item)
    return FALSE;
  if (context.is_listed)
    return TRUE;
  Span span = pair->items[0]->span;
  const char *failure = NULL;
  if (g_strstr_len(scope->module->source->text + span.start, span.end - span.start, "UPat") == NULL)
    return FALSE;
  const Object *function = value_for(collector, pair->items[1], scope, &failure);
  return function == NULL || function->kind == OBJECT_FUNCTION;
}

static SourceRule *new_rule(Collector *collector, const Expr *pair, const Scope *scope,
                            Context context) {
  const Source *source = scope->module->source;
  SourceRule *rule = g_new(SourceRule, 1);
  *rule = (SourceRule){
      {NULL, source->name, source_line(source, pair->span.start),
       arena_strndup(collector->library->package->arena, source->text + pair->span.start,
                     pair->span.end - pair->span.start)},
      scope->module,
      pair,
      g_array_new(FALSE, FALSE, sizeof(RuleForm)),
      .matcher = context.is_listed ? context.sum : NULL};
  g_ptr_array_add(collector->library->rules, rule);
  g_hash_table_insert(collector->by_pair, (gpointer)pair, rule);
  g_hash_table_add(scope->module->needed, (gpointer)scope->top);
  if (context.sure != NULL)
    g_ptr_array_add(context.sure, rule);
  return rule;
}

static void add_rule(Collector *collector, const Expr *pair, const Scope *scope, Context context) {
  SourceRule *rule = g_hash_table_lookup(collector->by_pair, pair);
  if (rule == NULL)
    rule = new_rule(collector, pair, scope, context);
  const char *failure = NULL;
  const Object *pattern = value_for(collector, pair->items[0], scope, &failure);
  if (pattern != NULL && pattern->kind == OBJECT_PATTERN && rule->forms->len < MAX_FORMS)
    g_array_append_vals(rule->forms, &(RuleForm){pattern->pattern, scope}, 1);
  else
    rule->unread = failure != NULL ? failure : "it is no UPat";
}

static void scan(Collector *collector, const Expr *expr, const Scope *scope, Context context);

/* Where its turns cannot be known, it is scanned once, with its names unknown. */
static void scan_comprehension(Collector *collector, const Expr *expr, const Scope *scope,
                               Context context) {
  Span span = expr->items[0]->span;
  if (!context.is_listed &&
      g_strstr_len(scope->module->source->text + span.start, span.end - span.start, "UPat") == NULL)
    return;
  g_autoptr(GPtrArray) turns = g_ptr_array_new();
  Evaluator evaluator = evaluator_for(collector->library->package);
  collector->budget -= evaluator.budget;
  if (!work_out_turns(&evaluator, expr, scope, turns)) {
    for (guint i = 1; i < expr->n_items; i++)
      if (expr->items[i]->kind == EXPR_FOR)
        scope = scope_assign(evaluator.package, scope, expr->items[i]->items[0], NULL);
    g_ptr_array_set_size(turns, 0);
    g_ptr_array_add(turns, (gpointer)scope);
    context.sure = NULL;
  }
  collector->budget += evaluator.budget;
  context.is_item = TRUE;
  for (guint i = 0; i < turns->len; i++)
    scan(collector, expr->items[0], turns->pdata[i], context);
}

static const Matcher *add_matcher(Collector *collector, const Expr *sum, const Scope *scope,
                                  const char *name) {
  Matcher *matcher = g_new(Matcher, 1);
  *matcher = (Matcher){name, g_ptr_array_new()};
  g_ptr_array_add(collector->library->matchers, matcher);
  g_array_append_vals(collector->sums, &(Sum){matcher, sum, scope}, 1);
  return matcher;
}

static Context context_within(Collector *collector, const Expr *expr, Context context) {
  if (is_call_of(expr, "PatternMatcher")) {
    GPtrArray *sure = g_hash_table_lookup(collector->lists, expr);
    if (sure == NULL)
      g_hash_table_insert(collector->lists, (gpointer)expr, sure = g_ptr_array_new());
    return (Context){FALSE, TRUE, sure, context.sum};
  }
  context.name = NULL;
  if (expr->kind == EXPR_CONDITIONAL)
    return (Context){context.is_item, context.is_listed, NULL,
                     context.is_listed ? context.sum : NULL};
  context.is_item = expr->kind == EXPR_LIST;
  if (expr->kind == EXPR_LIST || expr->kind == EXPR_STARRED || is_sum(expr))
    return context;
  return (Context){is_call_of(expr, "append")};
}

static void scan(Collector *collector, const Expr *expr, const Scope *scope, Context context) {
  if (--collector->budget < 0 || collector->library->rules->len == MAX_RULES)
    return;
  if (is_rule(collector, expr, scope, context)) {
    add_rule(collector, expr, scope, context);
  } else if (expr->kind == EXPR_GENERATOR || expr->kind == EXPR_LIST_COMPREHENSION) {
    scan_comprehension(collector, expr, scope, context);
  } else {
    if (context.sum == NULL && has_list(expr))
      context.sum = add_matcher(collector, expr, scope, context.name);
    context = context_within(collector, expr, context);
    for (guint i = 0; i < expr->n_items; i++)
      scan(collector, expr->items[i], scope, context);
  }
}

static void add_terms(Collector *collector, Matcher *matcher, const Expr *expr, const Scope *scope,
                      guint depth) {
  GPtrArray *listed = g_hash_table_lookup(collector->lists, expr);
  collector->budget -= 1 + (listed != NULL ? listed->len : 0);
  if (collector->budget < 0 || depth == MAX_MATCHER_DEPTH)
    return;
  if (listed != NULL)
    g_ptr_array_extend(matcher->rules, listed, NULL, NULL);
  for (guint i = 0; i < 2 && is_sum(expr); i++)
    add_terms(collector, matcher, expr->items[i], scope, depth + 1);
  Evaluator evaluator = evaluator_for(collector->library->package);
  const Scope *binding = expr->kind == EXPR_NAME ? scope_find(&evaluator, scope, expr->text) : NULL;
  if (binding != NULL && binding->expr != NULL)
    add_terms(collector, matcher, binding->expr, binding->before, depth + 1);
}

/* One within a loop is scanned for each turn, if those can be known. */
static void scan_root(Collector *collector, const Scope *root) {
  const Statement *loop = root->definition;
  Span span = root->expr->span;
  const char *failure = NULL;
  const Object *turns = loop != NULL && g_strstr_len(root->module->source->text + span.start,
                                                     span.end - span.start, "UPat") != NULL
                            ? value_for(collector, loop->value, root->outer, &failure)
                            : NULL;
  gboolean repeats = turns != NULL && object_is_sequence(turns);
  for (guint i = 0; i < (repeats ? turns->count : 1) && collector->budget > 0; i++) {
    const Scope *scope = repeats ? scope_assign(collector->library->package, root->outer,
                                                loop->items.at[0], turns->items[i])
                                 : NULL;
    scan(collector, root->expr, scope != NULL ? scope : root->outer, (Context){.name = root->name});
  }
}

void library_collect(Library *library) {
  g_autoptr(GHashTable) by_pair = g_hash_table_new(NULL, NULL);
  g_autoptr(GHashTable) lists =
      g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)g_ptr_array_unref);
  g_autoptr(GArray) sums = g_array_new(FALSE, FALSE, sizeof(Sum));
  Collector collector = {library, by_pair, lists, sums, BUDGET};
  for (guint i = 0; i < library->package->roots->len; i++)
    scan_root(&collector, library->package->roots->pdata[i]);
  for (guint i = 0; i < sums->len; i++) {
    const Sum *sum = &g_array_index(sums, Sum, i);
    add_terms(&collector, sum->matcher, sum->sum, sum->scope, 0);
  }
}
