/* A guard can be too narrow for a random instance to pass, so Z3 is asked for one that does. If
 * there is none in any typing, the rule never fires. */
#include "core/debug/prove/rule_solver.h"

/* A typing costs about as much as this many random instances. */
enum { INSTANCES_PER_TYPING = 200 };

/* How far the rule got in the typing where it got furthest. */
typedef enum { NO_TYPING, NO_RESULT, NO_CHANGE, NO_VALUES, MAY_FIRE } Reach;

static Reach try_typing(RuleSolver *solver) {
  if (solver->formula.unsupported)
    return MAY_FIRE;
  if (solver->after == NULL && result_is_arithmetic(solver->rule))
    return NO_RESULT;
  /* With a guard, the search may have missed that it fires the other way round. */
  if (solver->after == solver->before && solver->rule->guard == NULL)
    return NO_CHANGE;
  Z3_ast applies = rule_solver_applies(solver);
  if (solver->formula.unsupported)
    return MAY_FIRE;
  Z3_ast narrowed = rule_solver_narrow(solver, applies);
  Answer answer = rule_solver_ask(solver, narrowed);
  if (answer == ANSWER_NEVER && narrowed != applies)
    answer = rule_solver_ask(solver, applies);
  return answer == ANSWER_NEVER ? NO_VALUES : MAY_FIRE;
}

const char *satisfy_guard(const Prover *prover, const Rule *rule, Proof *proof) {
  static const char *const reasons[] = {
      [NO_TYPING] = "no types fit its pattern",
      [NO_RESULT] = "its result cannot be built for any type that it matches",
      [NO_CHANGE] = "its result is the node that it matched",
      [NO_VALUES] = "wherever it could change a node, its guard is false or it divides by zero",
      [MAY_FIRE] = NULL,
  };
  if (rule->guard == NULL && proof->instances > 0)
    return NULL;
  g_autoptr(RuleSolver) solver = rule_solver_new(prover, rule, proof);
  Reach furthest = NO_TYPING;
  guint most = prover->effort->instances / INSTANCES_PER_TYPING;
  for (guint tried = 0; (tried < most || proof->instances == 0) && rule_solver_next_typing(solver);
       tried++) {
    Reach reach = try_typing(solver);
    furthest = MAX(furthest, reach);
  }
  /* A bare name or a cast also matches pointers or effects, which no typing is. */
  gboolean is_complete = !solver->typings.incomplete &&
                         ((rule->pattern->ops & ~OPS_ALU) == 0 || result_is_arithmetic(rule));
  return is_complete && proof->instances == 0 ? reasons[furthest] : NULL;
}
