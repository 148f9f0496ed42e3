/* A kernel's first pass runs on the calling thread, in the program's store, since it cuts the
 * kernel out of the whole graph. What that gives is lowered in a store of its own, and each pass is
 * kept as packed nodes and events that refer to them.
 *
 * Under this release's rules it is lowered as a lone kernel, so equal kernels are lowered once, and
 * not at all if the cache has them. Other rules might look at a slot's number. */
#include "core/compiler/pipeline/ahead.h"

#include <stdatomic.h>

#include "core/base/tasks.h"
#include "core/ir/graph.h"
#include "core/program/lone_kernel.h"
#include "core/program/lowering.h"
#include "core/program/packing.h"

enum {
  MIN_KERNELS = 6,
  MAX_LOWERING_THREADS = 8,
  /* A longer pass is left to the pipeline, so that runaway rules fill one store and not many. */
  MAX_FIRINGS_AHEAD = 100000,
  PATIENCE_US = 50000,
};

/* A pass that has ended. Nodes are named by their positions among those packed so far. */
typedef struct {
  guint pass; /* from the first of a kernel */
  GBytes *nodes;
  GArray *events;
  guint32 output, n_firings;
  const char *options; /* the kernel's, after it */
} Outcome;

/* The passes of a kernel after its first. */
typedef struct {
  Outcome *outcomes;
  GStringChunk *strings;
  RuleCost *costs;
  gsize bytes;
  /* These are under the Ahead's lock while a thread works on it. */
  guint n_outcomes;
  gboolean has_ended, is_complete;
} Lowered;

/* What a thread is given. */
typedef struct {
  Lowered *lowered;
  Recipe *recipe;
  const LoneKernel *lone; /* else `graph`, with the program's slots */
  GBytes *graph;
  GBytes *key; /* of a lone kernel */
} Order;

typedef struct {
  Node *graph;    /* after the first pass; NULL if that was not run */
  GArray *events; /* of that pass, until they are handed over */
  guint32 n_firings;
  LoneKernel *lone;
  const Lowered *lowered;
  guint n_handed;
} Place;

struct Ahead {
  Compilation *compilation;
  Passes passes;
  Journal *journal;
  Cache *cache; /* or NULL */
  gboolean keeps_passes, shares_kernels;
  Recipe *settings; /* the recipe, as far as lowering may depend on it */
  GBytes *encoded_settings;

  Lowering lowering;
  Rewriter *rewriter; /* of the first passes, which owns some of their names */
  Place *places;      /* by kernel */
  GPtrArray *orders;
  GHashTable *ordered; /* a key to its Lowered */
  GPtrArray *unpacked; /* the nodes of the kernel that is being handed over */

  Tasks *tasks;
  GMutex lock;
  GCond ended;
  atomic_bool is_cancelled;
};

static void lowered_free(gpointer data) {
  Lowered *lowered = data;
  for (guint i = 0; i < lowered->n_outcomes; i++) {
    g_bytes_unref(lowered->outcomes[i].nodes);
    g_array_unref(lowered->outcomes[i].events);
  }
  g_free(lowered->outcomes);
  g_string_chunk_free(lowered->strings);
  g_free(lowered->costs);
  g_free(lowered);
}

static void order_free(gpointer data) {
  Order *order = data;
  g_clear_pointer(&order->lowered, lowered_free);
  recipe_free(order->recipe);
  g_clear_pointer(&order->graph, g_bytes_unref);
  g_clear_pointer(&order->key, g_bytes_unref);
  g_free(order);
}

static gsize size_of_costs(const Ahead *ahead) {
  return rule_book_size(ahead->compilation->book) * sizeof(RuleCost);
}

/* The copy has no spare room. */
static GArray *take_events(Rewriter *rewriter) {
  GArray *events = rewriter_journal(rewriter)->events;
  GArray *copy = g_array_sized_new(FALSE, FALSE, sizeof(Event), events->len);
  g_array_append_vals(copy, events->data, events->len);
  g_array_set_size(events, 0);
  return copy;
}

/* On the other threads */

typedef struct {
  Ahead *ahead;
  Lowered *lowered;
  Rewriter *rewriter;
  Packer *packer;
  Kernel *kernel;
  guint32 steps_kept;
} Work;

static const char *keep_string(Work *work, const char *text) {
  return text != NULL ? g_string_chunk_insert_const(work->lowered->strings, text) : NULL;
}

static void pack_event(Work *work, Event *event) {
  const Store *store = rewriter_store(work->rewriter);
  event->node = packer_add(work->packer, store_node(store, event->node));
  if (event->kind == EVENT_BEGIN_PASS) {
    event->begin.name = keep_string(work, event->begin.name);
    event->begin.rule_sets = keep_string(work, event->begin.rule_sets);
  } else if (event->kind == EVENT_FIRING) {
    event->firing.after = packer_add(work->packer, store_node(store, event->firing.after));
    event->firing.name = keep_string(work, event->firing.name);
  }
}

static void keep_outcome(Work *work, const Pass *pass) {
  Lowered *lowered = work->lowered;
  Outcome outcome = {(guint)(pass - work->ahead->passes.first), NULL, take_events(work->rewriter),
                     .n_firings = rewriter_steps(work->rewriter) - work->steps_kept,
                     .options = keep_string(work, work->kernel->options)};
  work->steps_kept += outcome.n_firings;
  for (guint i = 0; i < outcome.events->len; i++)
    pack_event(work, &g_array_index(outcome.events, Event, i));
  outcome.output = packer_add(work->packer, work->kernel->graph);
  outcome.nodes = packer_take(work->packer);
  memcpy(lowered->costs, rewriter_journal(work->rewriter)->costs, size_of_costs(work->ahead));
  lowered->bytes += g_bytes_get_size(outcome.nodes) + outcome.events->len * sizeof(Event);
  G_GNUC_UNUSED g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&work->ahead->lock);
  lowered->outcomes[lowered->n_outcomes++] = outcome;
}

static gboolean run_later_passes(Work *work) {
  Passes passes = work->ahead->passes;
  Node **graph = &work->kernel->graph;
  for (const Pass *pass = passes.first + 1; pass < passes.end; pass++) {
    if (!rewriter_wants_pass(work->rewriter, pass, *graph))
      continue;
    if (work->ahead->is_cancelled ||
        (*graph = pass_run(work->rewriter, pass, *graph, NULL)) == NULL)
      return FALSE;
    if (work->ahead->keeps_passes)
      keep_outcome(work, pass);
    g_array_set_size(rewriter_journal(work->rewriter)->events, 0);
  }
  if (!work->ahead->keeps_passes)
    keep_outcome(work, passes.end - 1);
  return TRUE;
}

static Program *program_of(const Order *order) {
  if (order->lone != NULL)
    return lone_kernel_program(order->lone, "");
  Program *holder = program_new();
  g_autoptr(GPtrArray) nodes = g_ptr_array_new();
  unpack_nodes(order->graph, holder->store, NULL, nodes);
  program_add_kernel(holder, "", nodes_at(nodes, nodes->len - 1));
  return holder;
}

static void carry_out(gpointer item, gpointer data) {
  const Order *order = item;
  Ahead *ahead = data;
  Program *whole = ahead->compilation->program;
  g_autoptr(Program) own = program_of(order);
  Lowering lowering = {order->lone != NULL ? own : whole, order->recipe, whole->target,
                       program_kernel(own, 0)};
  g_autoptr(Rewriter) rewriter = rewriter_new(own->store, ahead->compilation->book, &lowering);
  rewriter_limit_firings(rewriter, MAX_FIRINGS_AHEAD);
  g_autoptr(Packer) packer = packer_new(NULL);
  gboolean is_complete =
      run_later_passes(&(Work){ahead, order->lowered, rewriter, packer, lowering.kernel});
  G_GNUC_UNUSED g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&ahead->lock);
  order->lowered->has_ended = TRUE;
  order->lowered->is_complete = is_complete;
  g_cond_signal(&ahead->ended);
}

/* Giving out the work */

/* Everything else stays, so that a new field of a recipe is part of the key. */
static Recipe *settings_of(const Recipe *recipe) {
  Recipe *settings = recipe_copy(recipe);
  g_clear_pointer(&settings->source, text_file_free);
  g_ptr_array_set_size(settings->builtin_rules, 0);
  g_clear_pointer(&settings->backend, g_free);
  g_clear_pointer(&settings->options, g_free);
  g_clear_pointer(&settings->resolved_for, g_free);
  g_hash_table_remove_all(settings->kernel_options);
  g_hash_table_remove_all(settings->resolved_options);
  g_hash_table_remove_all(settings->settings);
  g_hash_table_remove_all(settings->inputs);
  settings->seed = 0;
  return settings;
}

static Order *add_order(Ahead *ahead, const char *options) {
  Lowered *lowered = g_new(Lowered, 1);
  *lowered =
      (Lowered){g_new(Outcome, ahead->passes.end - ahead->passes.first), g_string_chunk_new(1024),
                g_malloc0(size_of_costs(ahead)), size_of_costs(ahead)};
  Order *order = g_new(Order, 1);
  *order = (Order){lowered, recipe_copy(ahead->settings)};
  order->recipe->options = g_strdup(options);
  g_ptr_array_add(ahead->orders, order);
  return order;
}

static const Lowered *order_unshared(Ahead *ahead, Node *graph, const char *options) {
  Order *order = add_order(ahead, options);
  g_autoptr(Packer) packer = packer_new(NULL);
  packer_add(packer, graph);
  order->graph = packer_take(packer);
  return order->lowered;
}

static const Lowered *find_or_order(Ahead *ahead, const LoneKernel *lone, const char *options) {
  g_autofree char *kind =
      g_strdup_printf("lowered %d %zu %s", ahead->keeps_passes, strlen(options), options);
  g_autoptr(GBytes) key = cache_key_new(kind, ahead->encoded_settings, lone->form);
  const Lowered *lowered = ahead->cache != NULL ? cache_find(ahead->cache, key) : NULL;
  if (lowered != NULL || (lowered = g_hash_table_lookup(ahead->ordered, key)) != NULL)
    return lowered;
  Order *order = add_order(ahead, options);
  order->lone = lone;
  order->key = g_bytes_ref(key);
  g_hash_table_insert(ahead->ordered, g_bytes_ref(key), order->lowered);
  return order->lowered;
}

static gboolean run_first_pass(Ahead *ahead, guint number) {
  const Kernel *original = program_kernel(ahead->compilation->program, number);
  const Pass *pass = ahead->passes.first;
  Kernel kernel = {original->name, original->graph};
  ahead->lowering.kernel = &kernel;
  ahead->lowering.kernel_number = number;
  guint32 steps = rewriter_steps(ahead->rewriter);
  Node *graph = rewriter_wants_pass(ahead->rewriter, pass, kernel.graph)
                    ? pass_run(ahead->rewriter, pass, kernel.graph, NULL)
                    : NULL;
  ahead->lowering.kernel = NULL;
  /* A user's first pass may apply the options, which the later passes would have to know. */
  g_autofree char *options = kernel.options;
  if (graph == NULL || options != NULL)
    return FALSE;
  ahead->places[number] =
      (Place){graph, take_events(ahead->rewriter), rewriter_steps(ahead->rewriter) - steps};
  return TRUE;
}

static void order_kernel(Ahead *ahead, guint number) {
  const Compilation *compilation = ahead->compilation;
  Place *place = &ahead->places[number];
  const char *options = recipe_options_for(compilation->recipe, number);
  if (ahead->shares_kernels)
    place->lone = lone_kernel_new(compilation->program, place->graph, LONE_TO_LOWER);
  place->lowered = place->lone != NULL ? find_or_order(ahead, place->lone, options)
                                       : order_unshared(ahead, place->graph, options);
}

static void add_costs(Ahead *ahead, const RuleCost *costs) {
  for (guint i = 0, count = rule_book_size(ahead->compilation->book); i < count; i++) {
    ahead->journal->costs[i].attempts += costs[i].attempts;
    ahead->journal->costs[i].nanoseconds += costs[i].nanoseconds;
  }
}

static Ahead *ahead_new(Compilation *compilation, const CompileHooks *hooks, Passes passes,
                        Journal *journal) {
  Program *program = compilation->program;
  Ahead *ahead = g_new(Ahead, 1);
  *ahead = (Ahead){
      compilation,
      passes,
      journal,
      hooks->cache,
      .keeps_passes = hooks->keep_trace || hooks->on_pass != NULL || hooks->on_firing != NULL,
      .shares_kernels = !recipe_has_foreign_rules(compilation->recipe),
      .settings = settings_of(compilation->recipe),
      .lowering = {program, compilation->recipe, program->target},
      .rewriter = rewriter_new(program->store, compilation->book, &ahead->lowering),
      .places = g_new0(Place, program->kernels->len),
      .orders = g_ptr_array_new_with_free_func(order_free),
      .ordered = cache_table_new(NULL),
      .unpacked = g_ptr_array_new(),
  };
  ahead->encoded_settings = recipe_encode(ahead->settings);
  rewriter_limit_firings(ahead->rewriter, MAX_FIRINGS_AHEAD);
  g_mutex_init(&ahead->lock);
  g_cond_init(&ahead->ended);
  return ahead;
}

Ahead *ahead_start(Compilation *compilation, const CompileHooks *hooks, Passes passes,
                   Journal *journal) {
  guint n_kernels = compilation->program->kernels->len;
  if (n_kernels < MIN_KERNELS || passes.end - passes.first < 2 || hooks->in_order ||
      hooks->watched_rule != NULL || hooks->benchmark_without_recording ||
      compilation->recipe->skipped_step != 0)
    return NULL;
  Ahead *ahead = ahead_new(compilation, hooks, passes, journal);
  guint n_cut = 0;
  while (n_cut < n_kernels && run_first_pass(ahead, n_cut))
    order_kernel(ahead, n_cut++);
  guint threads = hooks->threads != 0 ? hooks->threads : processor_count();
  ahead->tasks = tasks_start(ahead->orders, carry_out, ahead, MIN(threads, MAX_LOWERING_THREADS));
  if (ahead->tasks == NULL && ahead->orders->len > 0) {
    ahead_free(ahead);
    return NULL;
  }
  add_costs(ahead, rewriter_journal(ahead->rewriter)->costs);
  compilation->n_reused = n_cut - ahead->orders->len;
  return ahead;
}

static void fill_cache(Ahead *ahead) {
  for (guint i = 0; i < ahead->orders->len; i++) {
    Order *order = ahead->orders->pdata[i];
    gsize bytes = order->lowered->bytes;
    if (order->key != NULL && order->lowered->is_complete)
      cache_add(ahead->cache, order->key, g_steal_pointer(&order->lowered), lowered_free, bytes);
  }
}

void ahead_free(Ahead *ahead) {
  ahead->is_cancelled = TRUE;
  g_clear_pointer(&ahead->tasks, tasks_finish);
  if (ahead->cache != NULL)
    fill_cache(ahead);
  for (guint i = 0; i < ahead->compilation->program->kernels->len; i++) {
    g_clear_pointer(&ahead->places[i].events, g_array_unref);
    g_clear_pointer(&ahead->places[i].lone, lone_kernel_free);
  }
  g_free(ahead->places);
  g_ptr_array_unref(ahead->orders);
  g_hash_table_unref(ahead->ordered);
  g_ptr_array_unref(ahead->unpacked);
  rewriter_free(ahead->rewriter);
  recipe_free(ahead->settings);
  g_bytes_unref(ahead->encoded_settings);
  g_mutex_clear(&ahead->lock);
  g_cond_clear(&ahead->ended);
  g_free(ahead);
}

/* Handing over */

static Handed hand_first_pass(Ahead *ahead, Place *place, Kernel *kernel, Passes *passes) {
  g_autoptr(GArray) events = g_steal_pointer(&place->events);
  g_array_append_vals(ahead->journal->events, events->data, events->len);
  g_ptr_array_set_size(ahead->unpacked, 0);
  kernel->graph = place->graph;
  return (Handed){passes->first++, place->n_firings};
}

static Handed hand_outcome(Ahead *ahead, Place *place, Kernel *kernel, Passes *passes) {
  const Outcome *outcome = &place->lowered->outcomes[place->n_handed++];
  GPtrArray *nodes = ahead->unpacked;
  unpack_nodes(outcome->nodes, ahead->compilation->program->store,
               place->lone != NULL ? place->lone->slots : NULL, nodes);
  for (guint i = 0; i < outcome->events->len; i++) {
    Event event = g_array_index(outcome->events, Event, i);
    event.node = nodes_at(nodes, event.node)->id;
    if (event.kind == EVENT_FIRING)
      event.firing.after = nodes_at(nodes, event.firing.after)->id;
    g_array_append_val(ahead->journal->events, event);
  }
  kernel->graph = nodes_at(nodes, outcome->output);
  g_free(kernel->options);
  kernel->options = g_strdup(outcome->options);
  passes->first = ahead->passes.first + outcome->pass;
  return (Handed){passes->first++, outcome->n_firings};
}

/* It does not wake for each pass, which would cost more than some passes do. */
static gboolean await_outcome(Ahead *ahead, const Place *place, gboolean *has_ended) {
  const Lowered *lowered = place->lowered;
  gint64 deadline = g_get_monotonic_time() + PATIENCE_US;
  G_GNUC_UNUSED g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&ahead->lock);
  while (place->n_handed == lowered->n_outcomes && !lowered->has_ended &&
         g_cond_wait_until(&ahead->ended, &ahead->lock, deadline))
    ;
  *has_ended = lowered->has_ended;
  return place->n_handed < lowered->n_outcomes;
}

Handed ahead_advance(Ahead *ahead, guint number, Passes *passes) {
  Place *place = &ahead->places[number];
  Kernel *kernel = program_kernel(ahead->compilation->program, number);
  gboolean has_ended = FALSE;
  if (place->graph == NULL)
    return (Handed){NULL};
  if (place->events != NULL)
    return hand_first_pass(ahead, place, kernel, passes);
  if (await_outcome(ahead, place, &has_ended))
    return hand_outcome(ahead, place, kernel, passes);
  if (!has_ended)
    return (Handed){.is_late = TRUE};
  add_costs(ahead, place->lowered->costs);
  if (place->lowered->is_complete)
    passes->first = passes->end;
  return (Handed){NULL};
}
