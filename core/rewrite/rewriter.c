#include <time.h>

#include "core/base/error.h"
#include "core/ir/graph.h"
#include "core/ir/text.h"
#include "core/ir/verify.h"
#include "core/rewrite/driver.h"

/* Reading the clock costs about as much as an attempt, so past the first few only a sample is
 * timed. */
enum { TIMING_INTERVAL = 64, ALWAYS_TIMED = 8 };
/* How many of the latest firings are kept to blame for runaway growth. */
enum { N_RECENT = 256, MOST_BLAMED = 6 };

typedef struct {
  const PassStateKind *kind;
  gpointer data;
} PassState;

struct Rewriter {
  Store *store;
  RuleBook *book;
  gpointer environment;

  Journal journal;
  gboolean recording;
  guint32 steps;
  Watch watch;
  guint32 skipped_step;
  const Rule *skipped_rule;
  Node *skipped_node;

  RunningPass *pass;
  guint depth;
  Workspace workspaces[MAX_PASS_DEPTH];
  const Rule *calling; /* the rule whose helper is running */
  const char *reason;
  GStringChunk *names;
  const Rule *named; /* whose firings are now called `firing_name` */
  const char *firing_name;

  guint64 most_firings, firings_left; /* in a pass */
  const Rule *recent[N_RECENT];
  GError *failure;
  GByteArray *fit; /* what the verifier remembers */
};

Rewriter *rewriter_new(Store *store, RuleBook *book, gpointer environment) {
  Rewriter *rewriter = g_new0(Rewriter, 1);
  rewriter->store = store;
  rewriter->book = book;
  rewriter->environment = environment;
  rewriter->journal.events = g_array_new(FALSE, FALSE, sizeof(Event));
  rewriter->journal.costs = g_new0(RuleCost, rule_book_size(book));
  rewriter->recording = TRUE;
  rewriter->most_firings = G_MAXUINT64;
  rewriter->names = g_string_chunk_new(256);
  rewriter->fit = g_byte_array_new();
  return rewriter;
}

void rewriter_free(Rewriter *rewriter) {
  for (guint depth = 0; depth < MAX_PASS_DEPTH; depth++)
    workspace_clear(&rewriter->workspaces[depth]);
  g_array_unref(rewriter->journal.events);
  g_free(rewriter->journal.costs);
  g_string_chunk_free(rewriter->names);
  g_clear_error(&rewriter->failure);
  g_byte_array_unref(rewriter->fit);
  g_free(rewriter);
}

void rewriter_skip_step(Rewriter *rewriter, guint32 step) {
  rewriter->skipped_step = step;
}

void rewriter_limit_firings(Rewriter *rewriter, guint64 most) {
  rewriter->most_firings = MAX(most, 1);
}

void rewriter_watch(Rewriter *rewriter, const Watch *watch) {
  rewriter->watch = *watch;
}

void rewriter_stop_recording(Rewriter *rewriter) {
  rewriter->recording = FALSE;
}

Journal *rewriter_journal(Rewriter *rewriter) {
  return &rewriter->journal;
}

guint32 rewriter_steps(const Rewriter *rewriter) {
  return rewriter->steps;
}

/* Failing */

gboolean rewriter_has_failed(const Rewriter *rewriter) {
  return rewriter->failure != NULL;
}

Node *rewriter_abort(Rewriter *rewriter, GError *error) {
  if (rewriter->failure == NULL)
    rewriter->failure = error;
  else
    g_error_free(error);
  return NULL;
}

void rewriter_fail_endless(Rewriter *rewriter, const RunningPass *pass, const GPtrArray *rules,
                           const char *how, Node *node) {
  g_autoptr(GPtrArray) named = g_ptr_array_new();
  g_autoptr(GString) list = g_string_new(NULL);
  for (guint i = 0; i < rules->len && named->len < MOST_BLAMED; i++) {
    const Rule *rule = g_ptr_array_index(rules, i);
    if (rule == NULL || g_ptr_array_find(named, rule, NULL))
      continue;
    g_ptr_array_add(named, (gpointer)rule);
    g_string_append_printf(list, "\n  %s (%s:%u)", rule->name, rule->source->name, rule->line);
  }
  g_autofree char *description = node_describe(node);
  rewriter_abort(rewriter, g_error_new(UOPVIZ_ERROR, ERROR_COMPILE,
                                       "rewrite loop in pass %s, at %s: these rules %s:%s",
                                       pass->name, description, how, list->str));
}

static void fail_by_growth(Rewriter *rewriter, const RunningPass *pass, Node *node) {
  g_autoptr(GPtrArray) rules = g_ptr_array_new();
  for (guint i = 0; i < N_RECENT; i++)
    g_ptr_array_add(rules, (gpointer)rewriter->recent[i]);
  rewriter_fail_endless(rewriter, pass, rules, "grow the graph past its limit", node);
}

static void fail_by_depth(Rewriter *rewriter, const RunningPass *pass) {
  g_autoptr(GPtrArray) rules = g_ptr_array_new();
  g_ptr_array_add(rules, (gpointer)rewriter->calling);
  rewriter_fail_endless(rewriter, pass, rules, "nest passes past their limit", pass->input);
}

/* Firing */

static guint64 now(void) {
  struct timespec time;
  clock_gettime(CLOCK_MONOTONIC, &time);
  return (guint64)time.tv_sec * 1000000000 + (guint64)time.tv_nsec;
}

static gboolean is_skipped(Rewriter *rewriter, const Rule *rule, Node *node) {
  if (rewriter->skipped_rule == NULL && rewriter->recording &&
      rewriter->steps + 1 == rewriter->skipped_step) {
    rewriter->skipped_rule = rule;
    rewriter->skipped_node = node;
  }
  return rule == rewriter->skipped_rule && node == rewriter->skipped_node;
}

static void record_firing(Rewriter *rewriter, const Rule *rule, Node *before, Node *after) {
  if (rewriter->recording) {
    Event event = {
        EVENT_FIRING, before->id,
        .firing = {rule->index, after->id, rule == rewriter->named ? rewriter->firing_name : NULL}};
    g_array_append_val(rewriter->journal.events, event);
  }
  rewriter->steps++;
  rewriter->recent[rewriter->firings_left % N_RECENT] = rule;
  if (--rewriter->firings_left == 0 || store_size(rewriter->store) > MAX_STORE_NODES)
    fail_by_growth(rewriter, rewriter->pass, before);
}

/* `clock` is when the attempt just before this one ended, if that was timed; else 0. */
static Node *try_rule(Rewriter *rewriter, const Rule *rule, Node *node, Miss *miss,
                      guint64 *clock) {
  Node *bindings[MAX_BINDINGS];
  Attempt attempt = {rule, rewriter->store, rewriter, miss, bindings};
  RuleCost *cost = &rewriter->journal.costs[rule->index];
  guint64 weight = ++cost->attempts <= ALWAYS_TIMED        ? 1
                   : cost->attempts % TIMING_INTERVAL == 0 ? TIMING_INTERVAL
                                                           : 0;
  if (weight == 0 || !rewriter->recording) {
    *clock = 0;
    return attempt_rule(&attempt, node);
  }
  guint64 start = *clock != 0 ? *clock : now();
  Node *result = attempt_rule(&attempt, node);
  *clock = now();
  cost->nanoseconds += (*clock - start) * weight;
  return result;
}

/* `miss`, if not NULL, receives that of the watched rule. */
static Node *first_match(Rewriter *rewriter, const RuleTable *table, Node *node, const Rule **rule,
                         Miss *miss) {
  Outline outline = outline_of(node);
  const Rule *watched = rewriter->watch.rule;
  guint64 clock = 0;
  for (guint i = 0; i < table->n_sets; i++) {
    const RuleIndex *set = table->sets[i];
    for (guint k = set->first[node->op], end = set->first[node->op + 1]; k < end; k++) {
      const Rule *candidate = set->rules[k];
      if (!filter_passes(&candidate->filter, &outline) && candidate != watched)
        continue;
      Node *result =
          try_rule(rewriter, candidate, node, candidate == watched ? miss : NULL, &clock);
      if (rewriter->failure != NULL)
        return NULL;
      if (result != NULL && !is_skipped(rewriter, candidate, node)) {
        *rule = candidate;
        return result;
      }
    }
  }
  return NULL;
}

static Node *watched_match(Rewriter *rewriter, RunningPass *pass, Node *node, const Rule **rule) {
  Miss miss = {MISS_NONE};
  Node *result = first_match(rewriter, pass->table, node, rule, &miss);
  gboolean missed = miss.kind != MISS_NONE && *rule != rewriter->watch.rule;
  rewriter->watch.visit(rewriter->watch.data, pass->name, pass->rule_sets, node,
                        missed ? &miss : NULL, *rule, rewriter->steps);
  return result;
}

Node *rewriter_fire(Rewriter *rewriter, RunningPass *pass, Node *node, const Rule **rule) {
  Node *result = NULL;
  if (pass->table == NULL) {
    result = pass_replacement(rewriter->store, pass, node);
    *rule = result != NULL ? pass->substituting : NULL;
  } else if (G_UNLIKELY(rewriter->watch.rule != NULL)) {
    result = watched_match(rewriter, pass, node, rule);
  } else {
    result = first_match(rewriter, pass->table, node, rule, NULL);
  }
  if (result != NULL)
    record_firing(rewriter, *rule, node, result);
  return result;
}

/* Passes */

static void clear_state(gpointer data) {
  PassState *state = data;
  if (state->kind->destroy != NULL && state->data != NULL)
    state->kind->destroy(state->data);
}

static Node *walk_pass(Rewriter *rewriter, RunningPass *pass) {
  RunningPass *outer = rewriter->pass;
  pass->workspace = &rewriter->workspaces[rewriter->depth++];
  rewriter->pass = pass;
  Node *output = walk_graph(rewriter, pass);
  rewriter->pass = outer;
  rewriter->depth--;
  g_clear_pointer(&pass->uses, g_hash_table_unref);
  g_clear_pointer(&pass->states, g_array_unref);
  g_clear_pointer(&pass->replacements, id_map_free);
  return output;
}

static Node *run_pass(Rewriter *rewriter, RunningPass *pass) {
  if (rewriter->depth == MAX_PASS_DEPTH)
    fail_by_depth(rewriter, pass);
  if (rewriter->failure != NULL) {
    g_clear_pointer(&pass->replacements, id_map_free);
    return pass->input;
  }
  if (!rewriter->recording)
    return walk_pass(rewriter, pass);
  GArray *events = rewriter->journal.events;
  guint begun = events->len;
  Event begin = {EVENT_BEGIN_PASS, pass->input->id,
                 .begin = {pass->name, pass->rule_sets, pass->order}};
  g_array_append_val(events, begin);
  guint64 start = now();
  Node *output = walk_pass(rewriter, pass);
  Event end = {EVENT_END_PASS, output->id, .nanoseconds = now() - start};
  /* Helpers start many nested passes in which nothing happens. */
  if (rewriter->depth > 0 && events->len == begun + 1)
    g_array_set_size(events, begun);
  else if (rewriter->failure == NULL)
    g_array_append_val(events, end);
  return output;
}

Node *rewrite_nested(Rewriter *rewriter, const char *name, const char *rule_sets, PassOrder order,
                     Node *root) {
  RunningPass pass = {name, rule_sets, order, rule_book_table(rewriter->book, rule_sets),
                      .input = root};
  pass.ops = rewriter->watch.rule != NULL ? OPS_ANY : pass.table->ops;
  if (order == ORDER_POST_ONCE)
    pass.replacements = id_map_new();
  return run_pass(rewriter, &pass);
}

Node *rewrite_substitute(Rewriter *rewriter, const char *name, Node *root, Node *const *from,
                         Node *const *to, guint count) {
  if (name == NULL)
    name = rewriter->named != NULL ? rewriter->firing_name : rewriter->calling->name;
  RunningPass pass = {name, "", ORDER_PRE_ONCE, NULL, id_map_new(), rewriter->calling, root};
  for (guint i = 0; i < count; i++)
    if (from[i] != to[i]) {
      id_map_set(pass.replacements, from[i]->id, to[i]->id);
      pass.ops |= (OpSet)1 << from[i]->op;
    }
  return run_pass(rewriter, &pass);
}

Node *rewriter_run(Rewriter *rewriter, const char *name, const char *rule_sets, PassOrder order,
                   Node *root, GError **error) {
  guint64 usual = MAX_FIRINGS_BASE + (guint64)MAX_FIRINGS_PER_NODE * store_size(rewriter->store);
  rewriter->firings_left = MIN(usual, rewriter->most_firings);
  Node *output = rewrite_nested(rewriter, name, rule_sets, order, root);
  if (rewriter->failure == NULL)
    return output;
  g_propagate_error(error, g_steal_pointer(&rewriter->failure));
  return NULL;
}

gboolean rewriter_verify(Rewriter *rewriter, Node *root, Stage stage, GError **error) {
  return verify_graph_again(rewriter->fit, root, stage, error);
}

gboolean rewriter_wants_pass(Rewriter *rewriter, const Pass *pass, Node *root) {
  Attempt attempt = {pass->condition, rewriter->store, rewriter, .bindings = &root};
  Number truth;
  return !pass->dropped &&
         (pass->condition == NULL ||
          (term_number(&attempt, pass->condition->guard, &truth) && number_is_true(truth)));
}

gint rewriter_count_uses(Rewriter *rewriter, Node *tried, Node *node) {
  return rewriter->pass != NULL
             ? (gint)walk_count_uses(rewriter->store, rewriter->pass, tried, node)
             : -1;
}

/* For helpers */

Node *rewriter_call(Rewriter *rewriter, const Rule *rule, const Helper *helper,
                    Node *const *arguments, const char **reason) {
  const Rule *outer = rewriter->calling;
  rewriter->calling = rule;
  rewriter->named = NULL;
  rewriter->reason = "the helper declined";
  Node *result = helper->function(rewriter, arguments);
  rewriter->calling = outer;
  if (result == NULL)
    *reason = rewriter->reason;
  return result;
}

const char *rewriter_caller(const Rewriter *rewriter) {
  return rewriter->calling->name;
}

void rewriter_name_firing(Rewriter *rewriter, const char *name) {
  rewriter->named = rewriter->calling;
  rewriter->firing_name = g_string_chunk_insert_const(rewriter->names, name);
}

Store *rewriter_store(const Rewriter *rewriter) {
  return rewriter->store;
}

gpointer rewriter_environment(const Rewriter *rewriter) {
  return rewriter->environment;
}

Node *decline(Rewriter *rewriter, const char *reason) {
  rewriter->reason = reason;
  return NULL;
}

gpointer rewriter_pass_state(Rewriter *rewriter, const PassStateKind *kind) {
  RunningPass *pass = rewriter->pass;
  if (pass->states == NULL) {
    pass->states = g_array_new(FALSE, FALSE, sizeof(PassState));
    g_array_set_clear_func(pass->states, clear_state);
  }
  for (guint i = 0; i < pass->states->len; i++)
    if (g_array_index(pass->states, PassState, i).kind == kind)
      return g_array_index(pass->states, PassState, i).data;
  PassState state = {kind, kind->create(rewriter, pass->input)};
  g_array_append_val(pass->states, state);
  return state.data;
}
