/* Finds where a chain went wrong, on the inputs that show it.
 *
 * A half-finished graph may mean nothing, so "wrong after this step" proves nothing. What counts is
 * the last graph that was still right. That is sought first among the passes' boundaries, from the
 * end, and then among the firings of the pass that follows, of which only those that cannot be
 * cleared alone are candidates. If a rewrite inside the blamed firing is wrong by itself, the blame
 * passes on to it. */
#include "core/debug/bisect/chain.h"
#include "core/trace/replay.h"
#include "core/trace/walk.h"

enum { MAX_GRAPHS_TRIED = 64, MAX_FIRINGS_TRIED = 4000, MAX_INNER_PASSES = 400 };

typedef struct {
  ChainCheck *check;
  Trace *trace;
  const Counterexample *lead;
  IdMap *judgements; /* of the graphs that have been tried */
} Search;

/* A pass's input or its output. */
typedef struct {
  guint32 pass;
  gboolean is_output;
  TraceId root;
} Boundary;

static Judgement judge_graph(Search *search, TraceId root) {
  if (!id_map_has(search->judgements, root)) {
    g_auto(Comparison) comparison = chain_compare(search->check, root, search->lead);
    id_map_set(search->judgements, root, comparison.judgement);
  }
  return (Judgement)id_map_get(search->judgements, root);
}

static Boundary boundary_at(const Search *search, guint position) {
  guint32 index = chain_pass(search->check->chain, position / 2);
  const TracePass *pass = trace_pass(search->trace, index);
  return (Boundary){index, position % 2 == 1, position % 2 == 1 ? pass->output : pass->input};
}

/* Firings */

static TraceId graph_after(const Search *search, guint32 pass, guint32 step) {
  const TracePass *about = trace_pass(search->trace, pass);
  return step + 1 >= about->end_step ? about->output : replay_pass(search->trace, pass, step);
}

static gboolean is_right_after(Search *search, guint32 pass, guint32 step) {
  return judge_graph(search, graph_after(search, pass, step)) == JUDGED_RIGHT;
}

static GArray *own_steps(const Trace *trace, guint32 pass) {
  GArray *steps = ids_new();
  const TracePass *about = trace_pass(trace, pass);
  for (guint32 step = about->first_step; step < about->end_step; step++)
    if (trace_firing(trace, step)->pass == pass)
      ids_add(steps, step);
  return steps;
}

/* One of `steps`, from `first` to `last`, that turns a right graph into one that is not. */
static guint32 halve(Search *search, guint32 pass, const GArray *steps, guint32 first,
                     guint32 last) {
  guint low = 0, high = steps->len - 1;
  while (low < high && ids_at(steps, low) < first)
    low++;
  while (low < high && ids_at(steps, high) > last)
    high--;
  while (low < high) {
    guint middle = (low + high) / 2;
    if (is_right_after(search, pass, ids_at(steps, middle)))
      low = middle + 1;
    else
      high = middle;
  }
  return ids_at(steps, low);
}

static GArray *list_doubtful(const Search *search, const GArray *steps) {
  GArray *doubtful = ids_new();
  for (guint i = 0; i < steps->len; i++) {
    guint32 step = ids_at(steps, i);
    guint8 *judgement = chain_judgement(search->check, step);
    if (*judgement == JUDGED_UNDECIDED && i < MAX_FIRINGS_TRIED &&
        chain_judge_firing(search->check, step, NULL) == JUDGED_RIGHT)
      *judgement = JUDGED_RIGHT;
    if (*judgement != JUDGED_RIGHT)
      ids_add(doubtful, step);
  }
  return doubtful;
}

static void note_other_rules(Finding *finding, const Trace *trace, const GArray *doubtful) {
  g_autofree gboolean *is_named = g_new0(gboolean, trace_n_rules(trace));
  is_named[trace_firing(trace, finding->step)->rule] = TRUE;
  for (guint i = 0; i < doubtful->len; i++) {
    guint32 rule = trace_firing(trace, ids_at(doubtful, i))->rule;
    if (ids_at(doubtful, i) > finding->step && !is_named[rule])
      ids_add(finding->other_rules, rule);
    is_named[rule] |= ids_at(doubtful, i) > finding->step;
  }
}

/* A half-finished graph may mean nothing, so that halving stops too early. A later firing that
 * breaks a claim which holds even there is the better suspect. */
static gboolean blame_broken_firm_claim(const Search *search, Finding *finding,
                                        const GArray *doubtful) {
  for (guint i = 0; i < MIN(doubtful->len, MAX_FIRINGS_TRIED); i++) {
    guint32 step = ids_at(doubtful, i);
    if (step > finding->step &&
        (finding->alone = chain_break_firm_claim(search->check, step)) != NULL) {
      finding->step = step;
      return TRUE;
    }
  }
  return FALSE;
}

/* In a pass whose input is right and whose output is not. */
static void find_step(Search *search, Finding *finding) {
  guint32 pass = finding->pass;
  g_autoptr(GArray) steps = own_steps(search->trace, pass);
  if (steps->len == 0)
    return;
  g_autoptr(GArray) doubtful = list_doubtful(search, steps);
  guint stride = doubtful->len / MAX_GRAPHS_TRIED + 1;
  guint32 first = 0, last = G_MAXUINT32;
  for (guint i = doubtful->len; i > 0 && first == 0;) {
    i -= MIN(i, stride);
    guint32 step = ids_at(doubtful, i);
    if (step != ids_at(steps, 0) && !is_right_after(search, pass, step - 1))
      last = step - 1;
    else if (is_right_after(search, pass, step))
      first = step + 1;
    else
      first = last = step;
  }
  finding->step = halve(search, pass, steps, first, last);
  Judgement alone = chain_judge_firing(search->check, finding->step, &finding->alone);
  if (alone != JUDGED_WRONG && !blame_broken_firm_claim(search, finding, doubtful))
    note_other_rules(finding, search->trace, doubtful);
}

/* Inner rewrites */

static Finding *check_inner_pass(const Search *search, guint32 pass) {
  g_autoptr(GArray) passes = ids_new();
  ids_add(passes, pass);
  Chain chain = {CHAIN_EXPRESSION, passes, search->check->chain->version};
  g_autoptr(ChainCheck) check = chain_check_new(search->check->job, &chain);
  chain_check_run(check);
  return check->findings->len > 0 ? g_ptr_array_steal_index(check->findings, 0) : NULL;
}

/* Among the passes after `last_right`, those that ran on the way to the finding. */
static Finding *find_inner(const Search *search, guint32 last_right, const Finding *finding) {
  const Dialect *dialect = search->check->job->dialect;
  const TracePass *outer = trace_pass(search->trace, finding->pass);
  guint32 end_step = finding->step > 0 ? finding->step : outer->first_step, first_step = end_step;
  while (first_step > outer->first_step &&
         trace_firing(search->trace, first_step - 1)->pass != finding->pass)
    first_step--;
  guint tried = 0;
  for (guint32 index = last_right + 1; dialect->keeps_value != NULL && tried < MAX_INNER_PASSES &&
                                       index < trace_n_passes(search->trace);
       index++) {
    const TracePass *pass = trace_pass(search->trace, index);
    if (pass->first_step >= end_step)
      break;
    if (pass->n_firings == 0 || index == finding->pass ||
        (index > finding->pass && pass->first_step < first_step) ||
        !dialect->keeps_value(search->trace, index))
      continue;
    tried++;
    Finding *inner = check_inner_pass(search, index);
    if (inner != NULL)
      return inner;
  }
  return NULL;
}

static Counterexample *effect_at(const Search *search, TraceId root) {
  g_auto(Comparison) comparison = chain_compare(search->check, root, search->lead);
  return g_steal_pointer(&comparison.counterexample);
}

Finding *chain_locate(ChainCheck *check) {
  g_autoptr(IdMap) judgements = id_map_new();
  g_autoptr(Counterexample) lead = g_steal_pointer(&check->comparison.counterexample);
  Search search = {check, check->job->trace, lead, judgements};
  guint wrong = 2 * check->chain->passes->len - 1, right = wrong;
  id_map_set(judgements, boundary_at(&search, wrong).root, JUDGED_WRONG);
  id_map_set(judgements, boundary_at(&search, 0).root, JUDGED_RIGHT);
  guint last = wrong;
  right -= check->chain->ends_by_substitution && last > 1 ? 2 : 0;
  for (Judgement judgement;
       (judgement = judge_graph(&search, boundary_at(&search, right).root)) != JUDGED_RIGHT;
       right--)
    wrong = judgement == JUDGED_WRONG ? right : wrong;
  if (check->chain->ends_by_substitution && wrong == last && right + 2 < last)
    wrong = right + 1;

  Boundary boundary = boundary_at(&search, wrong);
  Finding *finding = finding_new(boundary.pass, 0);
  if (boundary.is_output)
    find_step(&search, finding);
  Finding *inner = find_inner(&search, boundary_at(&search, MAX(right, 1) - 1).pass, finding);
  if (inner != NULL) {
    finding_free(finding);
    finding = inner;
    finding->alone = finding->alone != NULL ? finding->alone : g_steal_pointer(&finding->effect);
    g_clear_pointer(&finding->effect, counterexample_free);
  }
  finding->effect = effect_at(&search, boundary.root);
  if (finding->effect == NULL)
    finding->effect = g_steal_pointer(&lead);
  return finding;
}
