/* Which of tinygrad's passes carry one program.
 *
 * A kernel's group holds its chain, among passes on fragments and, at its end, whatever ran next. A
 * schedule changes the names of its buffers on the way, so it takes several chains, and the names
 * of the passes say where each begins and ends. A pass whose name is not listed stays in its chain.
 */
#include <string.h>

#include "core/tinygrad/dialect/converter.h"

typedef enum {
  ROLE_CONTINUES,
  ROLE_BEGINS,         /* a chain whose results go by position */
  ROLE_BEGINS_BUFFERS, /* one whose results are buffers, and which goes on into the next group */
  ROLE_BEGINS_IF_NONE,
  ROLE_PLANS, /* begins one, if there is none, that drops its scratch buffers */
  ROLE_IS_LAST,
  ROLE_ENDS,  /* it is no longer part of the chain */
  ROLE_ASIDE, /* it works on another graph */
} PassRole;

static const struct {
  const char *name;
  PassRole role;
} ROLES[] = {
    {"multi_pm", ROLE_BEGINS},
    {"number the uops", ROLE_BEGINS},
    {"finalize call", ROLE_BEGINS_BUFFERS},
    {"schedule to linear", ROLE_BEGINS_IF_NONE},
    {"memory plan", ROLE_PLANS},
    {"Apply Kernelize Map", ROLE_IS_LAST},
    {"Apply Multi Map", ROLE_ENDS},
    {"unrewrite combined", ROLE_ENDS},
    {"precompile kernels", ROLE_ENDS},
    {"optimize local size", ROLE_ENDS},
    {"validate", ROLE_ENDS},
    {"substitute buffers", ROLE_ASIDE},
};

/* Passes on a fragment that means something only with what their caller knows. */
static const char *const CONTEXTUAL_PASSES[] = {"contiguous_view_offset", "kernel split",
                                                "params to buffers", "check_merge", "substitute"};

/* Groups that must have a chain. */
static const char *const SCHEDULE_GROUPS[] = {"Schedule", "Callify", "Process"};

static PassRole role_of(const TracePass *pass) {
  for (guint i = 0; i < G_N_ELEMENTS(ROLES); i++)
    if (g_str_equal(pass->name, ROLES[i].name))
      return ROLES[i].role;
  return ROLE_CONTINUES;
}

static gboolean starts_with_any(const char *name, const char *const *prefixes, guint count) {
  for (guint i = 0; i < count; i++)
    if (g_str_has_prefix(name, prefixes[i]))
      return TRUE;
  return FALSE;
}

ResultKind chain_result_kind(const Trace *trace, const Chain *chain) {
  PassRole role = role_of(trace_pass(trace, chain_pass(chain, 0)));
  return role == ROLE_PLANS                       ? RESULTS_BY_SURVIVORS
         : role == ROLE_BEGINS && !chain->is_part ? RESULTS_BY_POSITION
                                                  : RESULTS_BY_BUFFER;
}

/* What a root is */

static gboolean is_kernel(const Trace *trace, TraceId root) {
  const TraceNode *node = trace_node(trace, root);
  return form_of(node) == FORM_PROGRAM || g_str_has_prefix(node->op, "BLOCK") ||
         (form_of(node) == FORM_SINK && sink_is_kernel(trace, node));
}

static gboolean is_index_value(const Trace *trace, TraceId id) {
  const TraceNode *node = trace_node(trace, id);
  TypeForm type = type_form(node->dtype);
  Form form = form_of(node);
  return (type.is_weak || type.scalar == TYPE_BOOL) && form != FORM_STAGE && form != FORM_AFTER &&
         form != FORM_SAME && (form < FORM_RESHAPE || form > FORM_SHRINK);
}

static gboolean is_fragment(const Trace *trace, TraceId root) {
  const TraceNode *node = trace_node(trace, root);
  for (guint32 i = 0; i < node->n_src && form_of(node) == FORM_SINK; i++)
    if (!is_index_value(trace, node->src[i]))
      return FALSE;
  return form_of(node) == FORM_SINK ? node->n_src > 0 : !g_str_equal(node->dtype, "void");
}

static gboolean is_schedule(const Trace *trace, const TracePass *pass) {
  Form form = form_of(trace_node(trace, pass->input));
  gboolean is_known = role_of(pass) != ROLE_CONTINUES || !is_fragment(trace, pass->input);
  return form == FORM_CALL || form == FORM_LINEAR ||
         (form == FORM_SINK && is_known && !is_kernel(trace, pass->input));
}

static gboolean substitutes(const Trace *trace, guint32 index) {
  const TracePass *pass = trace_pass(trace, index);
  for (guint32 step = pass->first_step; step < pass->end_step; step++) {
    const TraceFiring *firing = trace_firing(trace, step);
    if (firing->pass == index && trace_rule(trace, firing->rule)->promise == PROMISE_CONTEXTUAL)
      return TRUE;
  }
  return FALSE;
}

static gboolean stands_alone(const Trace *trace, guint32 pass) {
  return !starts_with_any(trace_pass(trace, pass)->name, CONTEXTUAL_PASSES,
                          G_N_ELEMENTS(CONTEXTUAL_PASSES)) &&
         !substitutes(trace, pass);
}

gboolean tinygrad_keeps_value(Trace *trace, guint32 pass) {
  return is_fragment(trace, trace_pass(trace, pass)->input) && stands_alone(trace, pass);
}

/* Chains */

typedef struct {
  Trace *trace;
  ChainList *list;
  guint32 version;
  Chain *schedule, *body, *kernel; /* those that are open */
  gboolean crosses_groups, has_schedule;
  GPtrArray *strays; /* Chain */
  IdMap *cached;     /* the keys of the schedules so far */
  IdMap *compiled;   /* the last graphs of the kernels */
} Survey;

static Chain *begin_chain(Survey *survey, ChainKind kind, guint32 pass) {
  Chain *chain = chain_list_add(survey->list, kind);
  chain->version = survey->version;
  ids_add(chain->passes, pass);
  return chain;
}

/* In 0.12, a program that needs no kernel ends as an empty SINK, and its tensors stay as they were.
 * The last graph that still has them is the one to judge. */
static void drop_empty_graphs(const Trace *trace, Chain *chain) {
  while (chain->passes->len > 1 &&
         trace_node(trace, trace_pass(trace, chain_pass(chain, chain->passes->len - 1))->input)
                 ->n_src == 0)
    ids_pop(chain->passes);
}

static gboolean add_to_schedule(Survey *survey, guint32 index) {
  PassRole role = role_of(trace_pass(survey->trace, index));
  gboolean may_begin = role == ROLE_BEGINS_IF_NONE || role == ROLE_PLANS;
  if (role == ROLE_ASIDE || (survey->schedule == NULL && !may_begin && role != ROLE_BEGINS &&
                             role != ROLE_BEGINS_BUFFERS))
    return FALSE;
  if (role == ROLE_BEGINS || role == ROLE_BEGINS_BUFFERS || survey->schedule == NULL)
    survey->schedule = begin_chain(survey, CHAIN_SCHEDULE, index);
  else if (role != ROLE_ENDS)
    ids_add(survey->schedule->passes, index);
  else
    drop_empty_graphs(survey->trace, survey->schedule);
  survey->schedule->ends_by_substitution = role == ROLE_IS_LAST;
  survey->has_schedule = TRUE;
  survey->crosses_groups =
      role == ROLE_BEGINS_BUFFERS || (survey->crosses_groups && role == ROLE_CONTINUES);
  if (role == ROLE_ENDS || role == ROLE_IS_LAST || role == ROLE_PLANS)
    survey->schedule = NULL;
  return TRUE;
}

/* The body of a call is scheduled inside the one firing that replaces it. */
static void add_to_body(Survey *survey, guint32 index) {
  Trace *trace = survey->trace;
  const TracePass *pass = trace_pass(trace, index), *outer = trace_pass(trace, pass->parent);
  for (; outer->parent != TRACE_NONE; outer = trace_pass(trace, outer->parent))
    if (outer->n_firings > 0)
      return;
  if (role_of(outer) != ROLE_BEGINS_IF_NONE || !is_schedule(trace, pass))
    return;
  if (role_of(pass) == ROLE_BEGINS) {
    survey->body = begin_chain(survey, CHAIN_SCHEDULE, index);
    survey->body->is_part = TRUE;
  } else if (survey->body != NULL && (pass->n_firings > 0 || pass->end_step == pass->first_step) &&
             !g_str_equal(pass->name, "get_kernel_graph")) {
    ids_add(survey->body->passes, index);
  }
}

static gboolean add_to_kernel(Survey *survey, guint32 index, gboolean *is_over) {
  const TracePass *pass = trace_pass(survey->trace, index);
  *is_over |= survey->kernel != NULL && is_schedule(survey->trace, pass);
  if (*is_over || !is_kernel(survey->trace, pass->input))
    return FALSE;
  if (survey->kernel == NULL)
    survey->kernel = begin_chain(survey, CHAIN_KERNEL, index);
  else
    ids_add(survey->kernel->passes, index);
  id_map_set(survey->compiled, pass->output, index);
  return TRUE;
}

/* As a test of one matcher runs it, or as a method of Tensor does on the side. */
static void add_stray(Survey *survey, guint32 index) {
  const TracePass *pass = trace_pass(survey->trace, index);
  gboolean has_effects = is_kernel(survey->trace, pass->input);
  if ((has_effects || is_fragment(survey->trace, pass->input)) &&
      stands_alone(survey->trace, index))
    g_ptr_array_add(survey->strays,
                    begin_chain(survey, has_effects ? CHAIN_KERNEL : CHAIN_EXPRESSION, index));
}

static void add_gap(Survey *survey, guint32 pass, char *reason) {
  g_ptr_array_add(survey->list->gaps, gap_new(pass, reason));
}

/* In 0.12, a graph that was scheduled before is only turned into its key. Notes a new one's. */
static gboolean is_from_cache(Survey *survey, const TraceGroup *group) {
  const TracePass *first = trace_pass(survey->trace, group->first_pass);
  if (!g_str_equal(first->name, "rewrite for sched cache"))
    return FALSE;
  if (survey->has_schedule)
    id_map_set(survey->cached, first->output, 0);
  return id_map_has(survey->cached, first->output);
}

static void survey_group(Survey *survey, const TraceGroup *group) {
  gboolean is_over = group->kernel == TRACE_NONE;
  survey->kernel = survey->body = NULL;
  survey->has_schedule = FALSE;
  if (!survey->crosses_groups || !g_str_has_prefix(group->name, SCHEDULE_GROUPS[0]))
    survey->schedule = NULL;
  survey->crosses_groups = FALSE;
  for (guint32 index = group->first_pass; index < group->first_pass + group->n_passes; index++) {
    const TracePass *pass = trace_pass(survey->trace, index);
    if (pass->parent != TRACE_NONE)
      add_to_body(survey, index);
    else if (!add_to_kernel(survey, index, &is_over) &&
             !(is_schedule(survey->trace, pass) && add_to_schedule(survey, index)))
      add_stray(survey, index);
  }
  if (group->kernel != TRACE_NONE && survey->kernel == NULL)
    add_gap(survey, group->first_pass,
            g_strdup("the trace does not hold the graph that it began from"));
  if (!is_from_cache(survey, group) && !survey->has_schedule &&
      starts_with_any(group->name, SCHEDULE_GROUPS, G_N_ELEMENTS(SCHEDULE_GROUPS)))
    add_gap(survey, group->first_pass,
            g_strdup("this version's way of scheduling is not understood"));
}

/* A firing that gives a call its program says that a kernel was compiled, here or elsewhere. */
static void find_missing_kernels(Survey *survey) {
  Trace *trace = survey->trace;
  g_autoptr(IdMap) missing = id_map_new();
  guint count = 0, first_pass = 0;
  for (guint32 step = 1; step <= trace_n_steps(trace); step++) {
    const TraceFiring *firing = trace_firing(trace, step);
    const TraceNode *before = trace_node(trace, firing->before),
                    *after = trace_node(trace, firing->after);
    if (!g_str_equal(before->op, "CALL") || !g_str_equal(after->op, "CALL") ||
        MIN(before->n_src, after->n_src) == 0 ||
        form_of(trace_node(trace, before->src[0])) != FORM_SINK ||
        form_of(trace_node(trace, after->src[0])) != FORM_PROGRAM ||
        id_map_has(survey->compiled, after->src[0]) || id_map_has(missing, after->src[0]))
      continue;
    id_map_set(missing, after->src[0], step);
    first_pass = count++ == 0 ? firing->pass : first_pass;
  }
  if (count > 0)
    add_gap(
        survey, first_pass,
        g_strdup_printf(
            "%u kernel%s compiled in another process, and not recorded. Record with VIZ=1, or with PARALLEL=0",
            count, count == 1 ? " was" : "s were"));
}

/* An error may be caught. Then its group goes on, or the program schedules something else. */
static char *find_failure(const Trace *trace) {
  guint32 last_schedule = 0;
  for (guint32 i = 0; i < trace_n_groups(trace); i++)
    if (starts_with_any(trace_group(trace, i)->name, SCHEDULE_GROUPS,
                        G_N_ELEMENTS(SCHEDULE_GROUPS)))
      last_schedule = trace_group(trace, i)->first_pass;
  for (guint32 step = 1; step <= trace_n_steps(trace); step++) {
    const TraceFiring *firing = trace_firing(trace, step);
    const TraceNode *after = trace_node(trace, firing->after);
    const TraceGroup *group = trace_group(trace, trace_pass(trace, firing->pass)->group);
    guint32 outermost = group->first_pass + group->n_passes - 1;
    while (trace_pass(trace, outermost)->parent != TRACE_NONE)
      outermost = trace_pass(trace, outermost)->parent;
    if (g_str_equal(after->op, "REWRITE_ERROR") && firing->pass >= MAX(outermost, last_schedule))
      return g_strdup_printf("the rule at %s raised an error at step %u: %s",
                             trace_rule(trace, firing->rule)->name, step,
                             after->arg != NULL ? after->arg : "");
  }
  return g_strdup(trace_failure(trace));
}

ChainList *tinygrad_find_chains(Trace *trace) {
  g_autoptr(GPtrArray) strays = g_ptr_array_new();
  g_autoptr(IdMap) compiled = id_map_new();
  g_autoptr(IdMap) cached = id_map_new();
  Survey survey = {trace,
                   chain_list_new(),
                   version_of(trace),
                   .strays = strays,
                   .cached = cached,
                   .compiled = compiled};
  for (guint32 i = 0; i < trace_n_groups(trace); i++)
    if (trace_group(trace, i)->n_passes > 0)
      survey_group(&survey, trace_group(trace, i));
  /* Beside whole programs, a stray pass that has no meaning leaves no gap. */
  for (guint i = 0; i < strays->len && strays->len < survey.list->chains->len; i++)
    ((Chain *)strays->pdata[i])->is_part = TRUE;
  find_missing_kernels(&survey);
  survey.list->failure = find_failure(trace);
  return survey.list;
}
