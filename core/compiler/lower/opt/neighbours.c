#include "core/compiler/lower/opt/neighbours.h"

#include "core/compiler/lower/opt/plan.h"

/* Only the first axes of a kernel with more get options of their own. */
enum { MAX_SEARCHED_AXES = 8 };

/* The amounts to try with each option; a list ends at -1. */
static const gint64 amounts[N_OPTION_KINDS][8] = {
    [OPTION_UPCAST] = {2, 3, 4, 8, 16, 64, -1},
    [OPTION_UNROLL] = {0, 2, 4, -1},
    [OPTION_LOCAL] = {2, 4, 8, 16, 32, -1},
    [OPTION_GROUP] = {4, 16, 64, -1},
    [OPTION_THREAD] = {0, 2, 16, -1},
    [OPTION_PADTO] = {-1},
    [OPTION_SWAP] = {0, 1, 2, 3, -1},
    [OPTION_TC] = {0, -1},
    [OPTION_SPLIT] = {4, 16, -1},
    [OPTION_MERGE] = {0, -1},
    [OPTION_PARTIAL] = {16, 64, -1},
    [OPTION_OVERLAP] = {-1},
    [OPTION_PEEL] = {0, -1},
    [OPTION_PACK] = {0, 1, -1},
    [OPTION_STAGE] = {4, 8, 16, 32, -1},
    [OPTION_KEEP] = {0, -1},
};

typedef struct {
  Store *store;
  const Target *target;
  Node *kernel;
  const GArray *options;
  GHashTable *seen;
  GPtrArray *found;
} Neighbourhood;

/* The list with `removed` options at `position` replaced by `added`, which may be NULL. */
static void offer(Neighbourhood *around, guint position, guint removed, const Option *added) {
  g_autoptr(GArray) options = g_array_copy((GArray *)around->options);
  g_array_remove_range(options, position, removed);
  g_array_insert_vals(options, position, added, added != NULL);
  g_autoptr(Plan) plan = plan_start(around->store, around->target, around->kernel);
  for (guint i = 0; i < options->len; i++)
    if (!plan_add(plan, g_array_index(options, Option, i), NULL))
      return;
  if (g_hash_table_add(around->seen, node_key(plan->nest->root)))
    g_ptr_array_add(around->found, options_format(plan->options, plan->options->len));
}

static void offer_changes(Neighbourhood *around, guint position) {
  Option option = g_array_index(around->options, Option, position);
  gint64 amount = option.amount;
  gint64 others[] = {amount * 2, amount / 2, amount + 1,    amount - 1,
                     amount + 2, amount - 2, amount * 3 / 4};
  gboolean has_size = option.kind != OPTION_SWAP && option.kind != OPTION_PACK && amount > 0;
  for (guint i = 0; has_size && i < G_N_ELEMENTS(others); i++) {
    option.amount = others[i];
    if (option.amount > 1 && option.amount <= G_MAXINT32)
      offer(around, position, 1, &option);
  }
  offer(around, position, 1, NULL);
}

/* Most options do not fit at all, which is quicker to find out than to apply the whole list. */
static void offer_additions(Neighbourhood *around, const Plan *start, guint position) {
  Node *graph = nodes_at(start->graphs, position);
  g_autoptr(Nest) nest = nest_new(around->store, around->target, graph);
  for (OptionKind kind = 0; kind < N_OPTION_KINDS; kind++) {
    for (guint axis = 0; axis < MIN(nest->axes->len, MAX_SEARCHED_AXES); axis++) {
      for (const gint64 *amount = amounts[kind]; *amount >= 0; amount++) {
        Option option = {kind, axis, *amount};
        if (!nest_apply(nest, &option, NULL) || nest->root == graph)
          continue;
        offer(around, position, 0, &option);
        nest_set_root(nest, graph);
      }
    }
  }
}

static void shuffle_from(GPtrArray *lists, guint first) {
  g_autoptr(GRand) random = g_rand_new_with_seed(lists->len);
  for (guint i = first; i + 1 < lists->len; i++) {
    guint other = (guint)g_rand_int_range(random, (gint32)i, (gint32)lists->len);
    gpointer list = lists->pdata[i];
    lists->pdata[i] = lists->pdata[other];
    lists->pdata[other] = list;
  }
}

/* Packing, staging and sharing out fix the loops, so an option that reshapes them goes before
 * those. */
static guint first_final_option(const GArray *options) {
  for (guint i = 0; i < options->len; i++) {
    OptionKind kind = g_array_index(options, Option, i).kind;
    if (kind == OPTION_PACK || kind == OPTION_STAGE || kind == OPTION_THREAD || kind == OPTION_PEEL)
      return i;
  }
  return options->len;
}

GPtrArray *options_neighbours(Store *store, const Target *target, Node *kernel, const char *options,
                              GHashTable *seen) {
  g_autoptr(Plan) start = plan_start(store, target, kernel);
  Neighbourhood around = {store,          target, kernel,
                          start->options, seen,   g_ptr_array_new_with_free_func(g_free)};
  if (!nest_is_plain(start->nest) || !plan_add_text(start, options, NULL))
    return around.found;
  g_hash_table_add(seen, node_key(start->nest->root));
  for (guint i = 0; i < start->options->len; i++)
    offer_changes(&around, i);
  shuffle_from(around.found, 0);
  guint changes = around.found->len;
  offer_additions(&around, start, start->options->len);
  if (first_final_option(start->options) < start->options->len)
    offer_additions(&around, start, first_final_option(start->options));
  shuffle_from(around.found, changes / 2);
  return around.found;
}
