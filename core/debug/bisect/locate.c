/* Which firing broke a pass. Between contextual firings a graph may mean nothing, so "wrong after
 * this step" is no proof; what counts is the last graph that was still right. */
#include "core/debug/bisect/docket.h"
#include "core/trace/replay.h"

enum { MAX_GRAPHS_TRIED = 64 };

Judgement docket_judge_graph(Docket *docket, Reference *reference, guint32 pass, guint32 step,
                             Counterexample **counterexample) {
  const TracePass *about = trace_pass(docket->trace, pass);
  TraceId root =
      step + 1 >= about->end_step ? about->output : replay_pass(docket->trace, pass, step);
  g_autoptr(GError) error = NULL;
  Node *graph = trace_ir_node(docket->ir, root, &error);
  if (graph != NULL)
    return reference_judge(reference, graph, counterexample);
  if (counterexample != NULL)
    *counterexample = counterexample_of_malformed(error->message);
  return JUDGED_WRONG;
}

typedef struct {
  Docket *docket;
  Reference *reference;
  guint32 pass;
  GArray *steps; /* the pass's own */
} Search;

static guint32 step_at(const GArray *steps, guint position) {
  return g_array_index(steps, guint32, position);
}

static gboolean is_right_after(const Search *search, guint32 step) {
  return docket_judge_graph(search->docket, search->reference, search->pass, step, NULL) ==
         JUDGED_RIGHT;
}

/* A step before `end` that turns a right graph into one that is not. */
static guint32 halve(const Search *search, guint32 end) {
  guint low = 0, high = 0;
  while (high + 1 < search->steps->len && step_at(search->steps, high + 1) < end)
    high++;
  while (low < high) {
    guint middle = (low + high) / 2;
    if (is_right_after(search, step_at(search->steps, middle)))
      low = middle + 1;
    else
      high = middle;
  }
  return step_at(search->steps, low);
}

/* The pass's own firings that cannot be cleared alone. */
static GArray *list_doubtful(const Search *search) {
  Docket *docket = search->docket;
  GArray *doubtful = g_array_new(FALSE, FALSE, sizeof(guint32));
  for (guint i = 0; i < search->steps->len; i++) {
    guint32 step = step_at(search->steps, i);
    if (docket->result->judgements[step] == JUDGED_UNDECIDED &&
        docket_judge(docket, step, NULL) != JUDGED_RIGHT)
      g_array_append_val(doubtful, step);
  }
  return doubtful;
}

static void note_other_rules(Docket *docket, const GArray *doubtful, guint first) {
  g_autofree gboolean *is_named = g_new0(gboolean, trace_n_rules(docket->trace));
  for (guint i = first; i < doubtful->len; i++) {
    guint32 rule = trace_firing(docket->trace, step_at(doubtful, i))->rule;
    if (i > first && !is_named[rule])
      g_array_append_val(docket->result->other_rules, rule);
    is_named[rule] = TRUE;
  }
}

guint32 docket_locate(Docket *docket, Reference *reference, guint32 pass) {
  const TracePass *about = trace_pass(docket->trace, pass);
  g_autoptr(GArray) steps = g_array_new(FALSE, FALSE, sizeof(guint32));
  for (guint32 step = about->first_step; step < about->end_step; step++)
    if (trace_firing(docket->trace, step)->pass == pass)
      g_array_append_val(steps, step);
  if (steps->len == 0)
    return 0;
  Search search = {docket, reference, pass, steps};
  g_autoptr(GArray) doubtful = list_doubtful(&search);
  guint stride = doubtful->len / MAX_GRAPHS_TRIED + 1;
  for (guint i = doubtful->len; i > 0;) {
    i -= MIN(i, stride);
    guint32 step = step_at(doubtful, i);
    if (step != step_at(steps, 0) && !is_right_after(&search, step - 1))
      continue;
    if (is_right_after(&search, step))
      return halve(&search, about->end_step);
    note_other_rules(docket, doubtful, i);
    return step;
  }
  return halve(&search, doubtful->len > 0 ? step_at(doubtful, 0) : about->end_step);
}
