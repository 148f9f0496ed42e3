/* Decides which nodes get a line of their own. Effects do, and so do values that close loops. Any
 * other value is written in place, unless it is shared or would make its line too long. */
#include "core/dialect/loop_plan.h"

#include <string.h>

#include "core/dialect/infix.h"

enum {
  WIDEST_LINE = 100,
  WIDEST_REPEATED_INDEX = 44,
  WIDEST_REPEATED_VIEW = 30,
  NARROWEST_NAMED = 20,
  NAME_WIDTH = 3,
  MAX_OPEN_LOOPS = 64,
  MAX_HAZARD_CHECKS = 1 << 20,
};

static gboolean is_void(const TraceNode *node) {
  return g_str_equal(node->dtype, "void");
}

static const OpTraits *traits_of(const LoopPlan *plan, const TraceNode *node) {
  return op_traits(plan->schedules->dialect->ops, node->op);
}

static gboolean opens_block(const OpTraits *traits) {
  return traits->role == ROLE_LOOP || traits->role == ROLE_IF;
}

static gboolean is_leaf(const OpTraits *traits) {
  return traits->role >= ROLE_CONSTANT && traits->role <= ROLE_BUFFER;
}

static gboolean is_stage(const Planned *node) {
  return node->traits->closes_loops && node->traits->family == FAMILY_ACCESS &&
         node->traits->own != OP_STORE;
}

/* Edges */

gboolean is_moving_window(const LoopPlan *plan, const Planned *node) {
  if (node->traits->own != OP_SHRINK || node->node->n_src != 3 || node->node->arg != NULL)
    return FALSE;
  const OpTraits *offset = traits_of(plan, trace_node(plan->schedules->trace, node->node->src[1]));
  return !offset->gathers && offset->role != ROLE_CONSTANT;
}

static Edge edge_of_closer(const Planned *user, const TraceNode *source, const OpTraits *traits) {
  if (is_stage(user) || (user->traits->own == OP_STORE && g_str_has_prefix(source->dtype, "bool")))
    return EDGE_VALUE;
  return opens_block(traits) || !is_void(source) ? EDGE_LOOP : EDGE_ORDER;
}

Edge plan_edge(const LoopPlan *plan, const Planned *user, guint32 position) {
  const OpTraits *own = user->traits;
  if (is_leaf(own))
    return EDGE_NONE;
  if (user->is_call)
    return user->node->src + position >= user->call.arguments ? EDGE_VALUE : EDGE_NONE;
  if (own->family == FAMILY_SHAPE && position > 0)
    return position == 1 && is_moving_window(plan, user) ? EDGE_VALUE : EDGE_NONE;
  if (own->own == OP_BIND && position > 0)
    return EDGE_NONE;
  const TraceNode *source = trace_node(plan->schedules->trace, user->node->src[position]);
  if (own->closes_loops && position >= own->first_closed)
    return edge_of_closer(user, source, traits_of(plan, source));
  if (opens_block(own) || own->role == ROLE_AFTER || own->own == OP_ASSIGN)
    return position <= (own->own == OP_ASSIGN) ? EDGE_VALUE : EDGE_ORDER;
  if (own->role == ROLE_SINK)
    return is_void(source) ? EDGE_ORDER : EDGE_VALUE;
  gboolean only_orders =
      user->is_void && (own->family == FAMILY_CONTROL || own->family == FAMILY_LANES);
  return only_orders ? EDGE_ORDER : EDGE_VALUE;
}

static gboolean is_of_another_kernel(const LoopPlan *plan, TraceId id, const TraceNode *node) {
  const Schedules *schedules = plan->schedules;
  guint32 kernel = node->n_src > 0 && traits_of(plan, node)->own == OP_ASSIGN
                       ? id_map_get(schedules->kernel_of_body, id)
                       : TRACE_NONE;
  return kernel != TRACE_NONE && plan->group != TRACE_NONE &&
         trace_group(schedules->trace, plan->group)->kernel != TRACE_NONE &&
         schedule_kernel(schedules, kernel)->group != plan->group;
}

static Planned describe(const LoopPlan *plan, TraceId id) {
  const ScheduleReader *reader = plan->schedules->dialect->schedules;
  const TraceNode *node = trace_node(plan->schedules->trace, id);
  if (is_of_another_kernel(plan, id, node) &&
      is_leaf(traits_of(plan, trace_node(plan->schedules->trace, node->src[0]))))
    node = trace_node(plan->schedules->trace, node->src[0]);
  TraceId argument;
  const char *function =
      reader->function != NULL ? reader->function(plan->schedules->trace, id, &argument) : NULL;
  if (function != NULL) {
    TraceNode call = {function, node->dtype, NULL, 1,
                      arena_copy(plan->arena, &argument, sizeof argument)};
    node = arena_copy(plan->arena, &call, sizeof call);
  }
  Planned planned = {id, node, traits_of(plan, node), is_void(node)};
  if (planned.traits->family == FAMILY_CONTROL || planned.traits->family == FAMILY_OTHER)
    planned.is_call =
        reader->call != NULL && reader->call(plan->schedules->trace, id, &planned.call);
  return planned;
}

typedef struct {
  Planned node;
  guint32 next_source;
} Visit;

static void find_nodes(LoopPlan *plan, TraceId root) {
  g_autoptr(GArray) path = g_array_new(FALSE, FALSE, sizeof(Visit));
  g_array_append_val(path, ((Visit){describe(plan, root)}));
  while (path->len > 0) {
    Visit *visit = &g_array_index(path, Visit, path->len - 1);
    if (visit->next_source == visit->node.node->n_src) {
      id_map_set(plan->positions, visit->node.id, plan->nodes->len);
      g_array_append_val(plan->nodes, visit->node);
      g_array_set_size(path, path->len - 1);
      continue;
    }
    guint32 position = visit->next_source++;
    TraceId source = visit->node.node->src[position];
    if (!id_map_has(plan->positions, source) &&
        plan_edge(plan, &visit->node, position) != EDGE_NONE)
      g_array_append_val(path, ((Visit){describe(plan, source)}));
  }
}

static Planned *source_of(const LoopPlan *plan, const Planned *user, guint32 position) {
  return planned_of(plan, user->node->src[position]);
}

/* Loops */

gboolean loops_contain(Loops loops, guint32 loop) {
  for (guint i = 0; i < loops.count; i++)
    if (loops.at[i] == loop)
      return TRUE;
  return FALSE;
}

typedef struct {
  guint count;
  guint32 at[MAX_OPEN_LOOPS];
} LoopList;

static void add_loops(LoopList *list, Loops more, Loops except) {
  for (guint i = 0; i < more.count && list->count < MAX_OPEN_LOOPS; i++)
    if (!loops_contain((Loops){list->count, list->at}, more.at[i]) &&
        !loops_contain(except, more.at[i]))
      list->at[list->count++] = more.at[i];
}

static gint by_number(gconstpointer a, gconstpointer b) {
  return (*(const guint32 *)a > *(const guint32 *)b) - (*(const guint32 *)a < *(const guint32 *)b);
}

static Loops keep_loops(LoopPlan *plan, const LoopList *list) {
  return (Loops){list->count, list->count > 0
                                  ? arena_copy(plan->arena, list->at, list->count * sizeof(guint32))
                                  : NULL};
}

/* A source that is an expression closes all the loops that it is made of. An AFTER is outside the
 * loops that it waits for the end of. */
static void find_loops(LoopPlan *plan, Planned *node) {
  LoopList open = {0}, closed = {0}, ended = {0};
  for (guint32 i = 0; i < node->node->n_src; i++) {
    Edge edge = plan_edge(plan, node, i);
    const Planned *source = edge != EDGE_NONE ? source_of(plan, node, i) : NULL;
    if (edge == EDGE_LOOP || (edge == EDGE_VALUE && is_stage(node) && i > 0))
      add_loops(&closed, opens_block(source->traits) ? (Loops){1, &source->loop} : source->open,
                (Loops){0});
    else if (edge == EDGE_ORDER && node->traits->role == ROLE_AFTER && source->is_void)
      add_loops(&ended, source->closed, (Loops){0});
  }
  node->closed = keep_loops(plan, &closed);
  if (opens_block(node->traits))
    add_loops(&open, (Loops){1, &node->loop}, (Loops){0});
  for (guint32 i = 0; i < node->node->n_src; i++)
    if (plan_edge(plan, node, i) != EDGE_NONE)
      add_loops(&open, source_of(plan, node, i)->open,
                ended.count > 0 ? (Loops){ended.count, ended.at} : node->closed);
  qsort(open.at, open.count, sizeof(guint32), by_number);
  node->open = keep_loops(plan, &open);
}

static void find_names_and_loops(LoopPlan *plan) {
  g_autoptr(GHashTable) loops = g_hash_table_new(g_str_hash, g_str_equal);
  for (guint32 i = 0; i < plan->nodes->len; i++) {
    Planned *node = planned_at(plan, i);
    g_autofree char *name = is_leaf(node->traits) && node->traits->role != ROLE_CONSTANT
                                ? schedules_title(plan->schedules, node->id)
                                : NULL;
    name = name != NULL ? name : infix_name(plan->schedules->dialect->ops, node->node);
    if (name == NULL && node->traits->role == ROLE_LOOP)
      name = g_strdup_printf("L_%u", g_hash_table_size(loops));
    node->name = name != NULL ? arena_strndup(plan->arena, name, strlen(name)) : NULL;
    node->loop = i;
    gpointer first;
    if (node->traits->role == ROLE_LOOP && g_hash_table_lookup_extended(loops, name, NULL, &first))
      node->loop = GPOINTER_TO_UINT(first);
    else if (node->traits->role == ROLE_LOOP)
      g_hash_table_insert(loops, (gpointer)node->name, GUINT_TO_POINTER(i));
    find_loops(plan, node);
  }
}

/* Lines */

static gboolean is_store(const Planned *node) {
  return (node->traits->own == OP_STORE || node->traits->own == OP_ASSIGN) &&
         node->node->n_src >= 2;
}

/* From the root down. What is written in each of its users repeats its own operands. */
static void count_uses(LoopPlan *plan) {
  for (guint32 i = plan->nodes->len; i-- > 0;) {
    Planned *node = planned_at(plan, i);
    node->is_place |= strchr(node->node->dtype, '<') != NULL || node->traits->role == ROLE_AFTER;
    for (guint32 j = 0; j < node->node->n_src; j++) {
      if (plan_edge(plan, node, j) != EDGE_VALUE)
        continue;
      Planned *source = source_of(plan, node, j);
      source->uses = MIN(source->uses + (node->is_place ? MAX(node->uses, 1) : 1), G_MAXUINT16);
      gboolean passes_on =
          node->is_place && !is_store(node) &&
          (node->traits->family == FAMILY_BUFFER || node->traits->family == FAMILY_SHAPE);
      source->is_place |=
          j == 0 && (is_store(node) || node->traits->role == ROLE_LOAD || passes_on);
    }
  }
}

static gboolean is_scratch(const Planned *node) {
  const char *arg = node->node->arg != NULL ? node->node->arg : "";
  return is_leaf(node->traits) && node->name != NULL &&
         (node->traits->own == OP_DEFINE_REG || node->traits->own == OP_DEFINE_LOCAL ||
          strstr(arg, "space=reg") != NULL || strstr(arg, "space=local") != NULL);
}

static Writing writing_of(const Planned *node) {
  const OpTraits *traits = node->traits;
  if (is_scratch(node))
    return WRITE_SCRATCH;
  if (node->name != NULL || is_leaf(traits) || opens_block(traits))
    return WRITE_INLINE;
  if (is_store(node))
    return WRITE_STORE;
  if (node->is_call)
    return node->uses > 0 ? WRITE_VALUE : WRITE_EFFECT;
  if (node->is_void)
    return traits->gathers || traits->closes_loops || traits->family == FAMILY_LANES ||
                   traits->role == ROLE_AFTER || traits->own == OP_NOOP
               ? WRITE_INLINE
               : WRITE_EFFECT;
  if (is_stage(node) && node->node->n_src > 0)
    return WRITE_STAGE;
  if (traits->own == OP_REDUCE && node->closed.count > 0)
    return WRITE_REDUCE;
  guint widest = node->is_index                   ? WIDEST_REPEATED_INDEX
                 : traits->family == FAMILY_SHAPE ? WIDEST_REPEATED_VIEW
                                                  : 0;
  gboolean is_shared = node->uses > 1 && node->width > widest;
  return (is_shared && !node->is_place) || traits->own == OP_CONTIGUOUS ? WRITE_VALUE
                                                                        : WRITE_INLINE;
}

static guint width_as_operand(const Planned *node) {
  return node->writing == WRITE_INLINE || node->name != NULL ? node->width : NAME_WIDTH;
}

static guint measure(const LoopPlan *plan, const Planned *node) {
  if (node->name != NULL)
    return (guint)MIN(strlen(node->name), WIDEST_LINE);
  const OpTraits *traits = node->traits;
  gboolean is_constant = traits->role == ROLE_CAST && node->node->n_src == 1 &&
                         source_of(plan, node, 0)->traits->role == ROLE_CONSTANT;
  guint width = traits->role == ROLE_AFTER || traits->role == ROLE_LOAD || is_constant ? 0
                : traits->role == ROLE_VIEW                                            ? 40
                : traits->family == FAMILY_SHAPE || traits->own == OP_REDUCE_AXIS      ? 16
                : traits->symbol != NO_OPERATOR || traits->family == FAMILY_BUFFER     ? 2
                                                                                       : 7;
  for (guint32 i = 0; i < node->node->n_src; i++)
    if (plan_edge(plan, node, i) == EDGE_VALUE &&
        (i < 2 || node->node->src[i] != node->node->src[i - 1]))
      width = MIN(width + width_as_operand(source_of(plan, node, i)) + (i > 0), G_MAXUINT16);
  return width;
}

/* Names the widest operand that can be, or all that can be if there are many. */
static gboolean name_operands(const LoopPlan *plan, const Planned *node) {
  Planned *widest = NULL;
  for (guint32 i = 0; i < node->node->n_src; i++) {
    Planned *source = plan_edge(plan, node, i) == EDGE_VALUE ? source_of(plan, node, i) : NULL;
    if (source == NULL || source->writing != WRITE_INLINE || source->name != NULL ||
        source->is_place || source->is_void || source->width < NARROWEST_NAMED)
      continue;
    widest = widest == NULL || source->width > widest->width ? source : widest;
    source->writing = node->node->n_src > 3 ? WRITE_VALUE : WRITE_INLINE;
  }
  if (widest != NULL)
    widest->writing = WRITE_VALUE;
  return widest != NULL;
}

static gboolean is_index(const LoopPlan *plan, const Planned *node) {
  if (node->name != NULL)
    return node->traits->family == FAMILY_INDEX || strstr(node->node->dtype, "weak") != NULL ||
           (node->node->arg != NULL && strstr(node->node->arg, "min=") != NULL);
  for (guint32 i = 0; i < node->node->n_src; i++)
    if (plan_edge(plan, node, i) == EDGE_VALUE && !source_of(plan, node, i)->is_index)
      return FALSE;
  return !node->is_call;
}

static void choose_lines(LoopPlan *plan) {
  for (guint32 i = 0; i < plan->nodes->len; i++) {
    Planned *node = planned_at(plan, i);
    node->is_index = is_index(plan, node);
    node->width = measure(plan, node);
    while (node->width > WIDEST_LINE && node->traits->role != ROLE_SINK &&
           name_operands(plan, node))
      node->width = measure(plan, node);
    node->writing = writing_of(node);
  }
}

/* Loads that cannot wait */

/* The buffer under an address, and the text of its index if that is a constant. */
static const Planned *buffer_of(const LoopPlan *plan, const Planned *access, const char **index) {
  const Planned *node = source_of(plan, access, 0);
  const Planned *offset = node->traits->role == ROLE_INDEX && node->node->n_src == 2 &&
                                  strchr(node->node->dtype, 'x') == NULL
                              ? source_of(plan, node, 1)
                              : NULL;
  if (offset != NULL && offset->traits->role == ROLE_CAST && offset->node->n_src == 1)
    offset = source_of(plan, offset, 0);
  *index = offset != NULL && offset->traits->role == ROLE_CONSTANT ? offset->name : NULL;
  while (node->name == NULL && node->node->n_src > 0 && plan_edge(plan, node, 0) == EDGE_VALUE)
    node = source_of(plan, node, 0);
  return node;
}

typedef struct {
  guint32 position;
  const Planned *buffer;
  const char *index;
} Access;

static gboolean is_overwritten(const GArray *stores, Access load, guint32 until) {
  for (guint i = 0; i < stores->len; i++) {
    const Access *store = &g_array_index(stores, Access, i);
    if (store->position > load.position && store->position < until &&
        store->buffer == load.buffer &&
        (store->index == NULL || load.index == NULL || g_str_equal(store->index, load.index)))
      return TRUE;
  }
  return FALSE;
}

/* A load is written where its value is used. If a store may change that value first, it is named.
 */
static void name_early_loads(LoopPlan *plan) {
  g_autoptr(GArray) stores = g_array_new(FALSE, FALSE, sizeof(Access));
  g_autofree guint32 *written_at = g_new0(guint32, plan->nodes->len);
  gsize checks = 0;
  for (guint32 i = plan->nodes->len; i-- > 0;) {
    Planned *node = planned_at(plan, i);
    Access access = {i};
    gboolean loads =
        node->traits->role == ROLE_LOAD && node->node->n_src > 0 && node->writing == WRITE_INLINE;
    if (loads || node->writing == WRITE_STORE)
      access.buffer = buffer_of(plan, node, &access.index);
    if (node->writing == WRITE_STORE)
      g_array_append_val(stores, access);
    Loops later = planned_at(plan, written_at[i])->open;
    gboolean enters_loop = later.count > 0 && !loops_contain(node->open, later.at[later.count - 1]);
    if (loads && ((checks += stores->len) > MAX_HAZARD_CHECKS ||
                  is_overwritten(stores, access, enters_loop ? G_MAXUINT32 : written_at[i])))
      node->writing = WRITE_VALUE;
    for (guint32 j = 0; j < node->node->n_src; j++) {
      guint32 source = id_map_get(plan->positions, node->node->src[j]);
      if (plan_edge(plan, node, j) == EDGE_VALUE)
        written_at[source] =
            MAX(written_at[source], node->writing == WRITE_INLINE ? written_at[i] : i);
    }
  }
}

LoopPlan *loop_plan_new(const Schedules *schedules, guint32 group, TraceId root) {
  LoopPlan *plan = g_new(LoopPlan, 1);
  *plan = (LoopPlan){schedules, group, arena_new(), g_array_new(FALSE, FALSE, sizeof(Planned)),
                     id_map_new()};
  find_nodes(plan, root);
  find_names_and_loops(plan);
  count_uses(plan);
  choose_lines(plan);
  name_early_loads(plan);
  return plan;
}

void loop_plan_free(LoopPlan *plan) {
  arena_free(plan->arena);
  g_array_unref(plan->nodes);
  id_map_free(plan->positions);
  g_free(plan);
}
