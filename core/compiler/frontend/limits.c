/* Bounds the time, memory and stack that a script can take.
 *
 * A *step* is one expression evaluated, in the script or the library. A *round* is one pass of a
 * loop of the script, or one call of a function of its own. Rounds stop a simple endless loop soon,
 * and steps stop one that does more each time. Each outermost statement brings steps of its own, so
 * straight-line code may be of any length. */
#include "core/compiler/frontend/interpreter.h"

enum {
  MAX_ROUNDS = 1000000,
  MAX_STEPS = 10000000,
  STEPS_PER_STATEMENT = 20000,
  STEPS_PER_BYTE = 200,
  MAX_DEPTH = MAX_EXPR_DEPTH + 2000,
  ITEMS_PER_ERROR = 2048, /* wording one is slow */
};

void budget_start(Context *context) {
  context->budget = (Budget){MAX_STEPS, MAX_ROUNDS};
}

void budget_extend(Context *context, const Statement *statement) {
  gint64 length = statement->span.end - statement->span.start;
  gint64 own = STEPS_PER_STATEMENT + STEPS_PER_BYTE * length;
  context->budget.steps = MIN(context->budget.steps, MAX_STEPS) + own;
}

static gboolean reject_work(Context *context, int limit, const char *unit) {
  gboolean is_loop = context->budget.busiest_rounds > 0;
  if (is_loop) {
    context->site = context->budget.busiest_loop;
    context->callee = NULL;
  }
  return reject_beyond(context, "this %s runs too long: the limit is %d %s",
                       is_loop ? "loop" : "statement", limit, unit) != NULL;
}

gboolean spend_items(Context *context, Wide count) {
  if (count > MAX_LIST_ITEMS - (Wide)context->budget.items_spent)
    return reject(context, "the lists of this kernel are too large: the limit is %d items",
                  MAX_LIST_ITEMS) != NULL;
  context->budget.items_spent += (gsize)count;
  return TRUE;
}

gboolean spend_steps(Context *context, gint64 count) {
  context->budget.steps -= count;
  return context->budget.steps >= 0 || reject_work(context, MAX_STEPS, "steps");
}

gboolean spend_round(Context *context, Span loop, guint *rounds) {
  Budget *budget = &context->budget;
  if (in_library(context))
    return spend_steps(context, 1);
  if (rounds != NULL && ++*rounds > budget->busiest_rounds) {
    budget->busiest_loop = loop;
    budget->busiest_rounds = *rounds;
  }
  return --budget->rounds >= 0 || reject_work(context, MAX_ROUNDS, "rounds and calls");
}

void end_loop(Context *context, Span loop) {
  if (!in_library(context) && context->budget.busiest_loop.start == loop.start)
    context->budget.busiest_rounds = 0;
}

gboolean descend(Context *context, guint levels) {
  if (context->budget.depth + levels > MAX_DEPTH)
    return reject(context, "calls are nested too deeply here; does this recursion ever end?") !=
           NULL;
  context->budget.depth += levels;
  return TRUE;
}

gboolean drop_error(Context *context) {
  gboolean has_failed = context->error != NULL;
  g_clear_error(&context->error);
  context->raised = NULL;
  return !has_failed || spend_items(context, ITEMS_PER_ERROR);
}
