/* A graph does not say what runs inside which loop; only which nodes *close* one. So the plan is
 * made from the root down. An END, a REDUCE, a CONTRACT or a STORE opens a task for each loop that
 * it closes, and asks for its sources as seen from the innermost. A node that is asked for climbs
 * out of the loops that it does not depend on, and gets one task in the loop where it stops. In
 *
 *   REDUCE(LOAD(a[i]) * LOAD(b[0]), i)
 *
 * the second LOAD thus runs once, ahead of the loop over i. A loop that nothing closes is *free*:
 * the world picks one turn of it, which is what lets a node be evaluated apart from its kernel.
 *
 * A task joins its loop's body only after all that it asked for, so operands always run first. The
 * requests wait on a stack, since a graph may be deeper than C's. A LINEAR has its order already,
 * and is only checked to nest. A graph without a meaning sets `problem`, and is never run. */
#include "core/eval/plan.h"

#include <string.h>

#include "core/eval/sharing.h"
#include "core/eval/tensor.h"
#include "core/ir/arg.h"
#include "core/ir/graph.h"

enum { MAX_UNROLLED_AXES = 64, MAX_STEPS = 1 << 22 };

typedef struct {
  guint64 axes; /* the unrolled axes that the node varies along, a bit for each */
  Task *tasks;
} Facts;

typedef struct {
  gint64 id, size;
  Task *free;
} UnrolledAxis;

/* Finds or makes the task of `node` as seen from `loop`; or, without a node, appends `*task`. */
typedef struct {
  Node *node;
  Task *loop;
  Task **task;
} Job;

typedef struct {
  EvalPlan *plan;
  GHashTable *opaque, *facts;
  GPtrArray *surveyed; /* the nodes that a survey starts from */
  UnrolledAxis axes[MAX_UNROLLED_AXES];
  guint n_axes;
  gsize n_tasks;
  gboolean has_wmma;
  GHashTable *launched; /* the local and global RANGEs whose turns meet at a BARRIER */
  GArray *fresh;        /* the jobs of the node in hand, in their order */
} Planner;

static gboolean is_opaque(const Planner *planner, Node *node) {
  return planner->opaque != NULL && g_hash_table_contains(planner->opaque, node);
}

static Facts *facts_of(Planner *planner, Node *node) {
  Facts *facts = g_hash_table_lookup(planner->facts, node);
  if (facts == NULL) {
    facts = arena_array(planner->plan->arena, Facts, 1);
    g_hash_table_insert(planner->facts, node_key(node), facts);
  }
  return facts;
}

/* Unrolled axes */

static guint n_listed(Node *node) {
  return arg_list_length(node->op, node->n_arg);
}

/* The position, in the planner's table, of an axis of an UNROLL or a CONTRACT. */
static guint listed_axis(Planner *planner, Node *node, guint position) {
  gint64 id = arg_list(node, LIST_AXES)[position], size = arg_list(node, LIST_SIZES)[position];
  guint at = 0;
  while (at < planner->n_axes && planner->axes[at].id != id)
    at++;
  if (at == MAX_UNROLLED_AXES) {
    planner->plan->problem = "it has too many unrolled axes";
    return 0;
  }
  if (at == planner->n_axes)
    planner->axes[planner->n_axes++] = (UnrolledAxis){id, size};
  if (planner->axes[at].size != size)
    planner->plan->problem = "an unrolled axis has two sizes";
  return at;
}

static guint64 bit(guint position) {
  return G_GUINT64_CONSTANT(1) << position;
}

static guint64 listed_axes(Planner *planner, Node *node) {
  guint64 axes = 0;
  for (guint i = 0; i < n_listed(node); i++)
    axes |= bit(listed_axis(planner, node, i));
  return axes;
}

static guint64 source_axes(Planner *planner, Node *node) {
  guint64 axes = 0;
  guint count = node_is(node, OPS(AFTER) | OPS(RANGE) | OPS(END)) ? 1 : node->n_src;
  for (guint i = 0; i < count; i++)
    axes |= facts_of(planner, node->src[i])->axes;
  return axes;
}

static guint64 varying_axes(Planner *planner, Node *node) {
  if (node->op == OP_UNROLL)
    return source_axes(planner, node) | listed_axes(planner, node);
  if (node->op == OP_CONTRACT)
    return source_axes(planner, node) & ~listed_axes(planner, node);
  guint64 axes = node->op == OP_STORE || planner->n_axes == 0 ? 0 : source_axes(planner, node);
  for (guint i = 1; node->op == OP_REDUCE && i < node->n_src; i++)
    if (node->src[i]->op == OP_UNROLL)
      axes &= ~listed_axes(planner, node->src[i]);
  return axes;
}

/* An opaque node still needs the loops around it. */
static gboolean should_survey(Node *node, gpointer data) {
  Planner *planner = data;
  if (!is_opaque(planner, node))
    return !node_is_tensor(node) || planner->plan->root->op == OP_SINK;
  for (guint i = 0; i < node->open->count; i++)
    if (!g_ptr_array_find(planner->surveyed, node->open->scopes[i], NULL))
      g_ptr_array_add(planner->surveyed, node_key(node->open->scopes[i]));
  return FALSE;
}

static gboolean has_axis(Node *node, AxisType axis) {
  return node->op == OP_RANGE && range_axis(node) == axis;
}

/* The turns of a local loop can only wait for each other as threads. The global loops around them
 * are then work-groups, each with local memory of its own. */
static void survey_barrier(Planner *planner, const ScopeSet *around) {
  gboolean has_threads = FALSE;
  for (guint i = 0; i < around->count; i++)
    has_threads |= has_axis(around->scopes[i], AXIS_LOCAL);
  for (guint i = 0; has_threads && i < around->count; i++) {
    Node *loop = around->scopes[i];
    if ((has_axis(loop, AXIS_LOCAL) || has_axis(loop, AXIS_GLOBAL)) && loop->open->count == 1)
      g_hash_table_add(planner->launched, node_key(loop));
  }
}

static void survey(Planner *planner, Node *root) {
  EvalPlan *plan = planner->plan;
  g_autoptr(GPtrArray) nodes = graph_toposort_where(root, should_survey, planner);
  for (guint i = 0; i < nodes->len; i++) {
    Node *node = nodes_at(nodes, i);
    guint64 axes = varying_axes(planner, node);
    if (axes != 0)
      facts_of(planner, node)->axes = axes;
    planner->has_wmma |= node->op == OP_WMMA;
    plan->is_collective |= node_is(node, OPS(WMMA) | OPS(BARRIER));
    if (node->op == OP_BARRIER)
      survey_barrier(planner, node->open);
    if (node->op == OP_ASSIGN)
      g_ptr_array_add(plan->assigns, node_key(node));
    if (node_is(node, OPS_DEFINE | OPS(BUFFER)))
      g_ptr_array_add(plan->buffers, node_key(node));
    Node *buffer = node_is(node, OPS(LOAD) | OPS(STORE)) ? graph_buffer_of(node->src[0]) : NULL;
    *(node->op == OP_LOAD ? &plan->read_slots : &plan->written_slots) |= slot_bit(buffer);
    if (node->op == OP_STORE && buffer != NULL && buffer->op == OP_DEFINE_GLOBAL)
      g_ptr_array_add(plan->stores, node_key(node));
  }
}

/* Tasks */

static Task *task_new(Planner *planner, TaskKind kind, Node *node, Task *loop, guint n_operands) {
  EvalPlan *plan = planner->plan;
  Task *task = arena_array(plan->arena, Task, 1);
  *task = (Task){kind, node, arena_array(plan->arena, Task *, n_operands), n_operands};
  task->loop = loop;
  task->lanes = node != NULL ? dtype_pointee(node->dtype).lanes : 1;
  task->cell = plan->n_cells;
  plan->n_cells += kind == TASK_LOOP ? 2 : task->lanes;
  if (++planner->n_tasks > MAX_STEPS)
    plan->problem = "its loops share their ranges in too many ways";
  return task;
}

static void append(Task *task) {
  Task *loop = task->loop;
  *(loop->last != NULL ? &loop->last->next : &loop->first) = task;
  loop->last = task;
}

static void remember(Planner *planner, Task *task) {
  Facts *facts = facts_of(planner, task->node);
  task->other = facts->tasks;
  facts->tasks = task;
}

static void make_launch(Planner *planner, Task *task) {
  EvalPlan *plan = planner->plan;
  Node *node = task->node;
  guint at = 0;
  while (at < plan->n_launch && (plan->launch[at]->op != node->op ||
                                 memcmp(plan->launch[at]->arg, node->arg, 2 * sizeof(gint64)) != 0))
    at++;
  if (at == MAX_LAUNCH_AXES) {
    plan->problem = "it has too many launch axes";
    return;
  }
  plan->launch[at] = node;
  plan->n_launch = MAX(plan->n_launch, at + 1);
  task->axis = at;
}

gboolean launch_axis_is_local(Node *axis) {
  return axis->op == OP_RANGE ? range_axis(axis) != AXIS_GLOBAL
                              : axis->arg[ARG_SPECIAL_AXIS] == AXIS_LOCAL;
}

static gboolean is_warp(Node *node) {
  return has_axis(node, AXIS_WARP);
}

static gboolean is_launched(const Planner *planner, Node *scope) {
  return (is_warp(scope) && planner->has_wmma) || g_hash_table_contains(planner->launched, scope);
}

/* Graphs */

static void request(Planner *planner, Node *node, Task *loop, Task **task) {
  Job job = {node, loop, task};
  g_array_append_val(planner->fresh, job);
}

static void request_append(Planner *planner, Task *task) {
  Task **held = arena_copy(planner->plan->arena, &task, sizeof(Task *));
  request(planner, NULL, NULL, held);
}

static Task *task_with_sources(Planner *planner, TaskKind kind, Node *node, Task *loop) {
  Task *task = task_new(planner, kind, node, loop, node->n_src);
  for (guint i = 0; i < node->n_src; i++)
    request(planner, node->src[i], loop, &task->operands[i]);
  return task;
}

static Task *axis_task(Planner *planner, TaskKind kind, guint axis, Task *loop) {
  Task *task = task_new(planner, kind, NULL, loop, 0);
  task->axis = planner->axes[axis].id;
  task->size = planner->axes[axis].size;
  task->axis_bit = bit(axis);
  return task;
}

/* The task that holds the current turn of an unrolled axis. */
static Task *find_axis(Planner *planner, guint axis, Task *loop) {
  for (; loop->loop != NULL; loop = loop->loop)
    if (loop->axis_bit == bit(axis))
      return loop;
  if (planner->axes[axis].free == NULL) {
    planner->axes[axis].free = axis_task(planner, TASK_FREE, axis, loop);
    append(planner->axes[axis].free);
  }
  return planner->axes[axis].free;
}

static Task *open_listed_axes(Planner *planner, Node *node, Task *loop) {
  for (guint i = 0; i < n_listed(node); i++)
    loop = axis_task(planner, TASK_LOOP, listed_axis(planner, node, i), loop);
  return loop;
}

static Task *open_scope(Planner *planner, Node *closer, Node *scope, Task *loop) {
  /* Where the turns are threads, their END closes nothing that a thread could see. */
  if (is_launched(planner, scope) && closer->op == OP_END)
    return loop;
  return task_with_sources(planner, TASK_LOOP, scope, loop);
}

/* Opens the loops of an END, an ENDIF or a REDUCE, and gives the innermost. */
static Task *open_scopes(Planner *planner, Node *closer, Task *loop) {
  for (guint i = 1; i < closer->n_src; i++) {
    Node *source = under_casts(closer->src[i]);
    if (node_is(source, OPS(RANGE) | OPS(IF)))
      loop = open_scope(planner, closer, source, loop);
    else if (source->op == OP_UNROLL && closer->op == OP_REDUCE)
      loop = open_listed_axes(planner, source, loop);
    else if (source->open->count > 0)
      planner->plan->problem = "it closes something that is not a loop";
  }
  return loop;
}

static void close_loops(Planner *planner, Task *inner, Task *home) {
  for (; inner != home; inner = inner->loop)
    request_append(planner, inner);
}

/* A task whose operands are the first source, then the turns of the node's listed axes. */
static Task *task_over_axes(Planner *planner, TaskKind kind, Node *node, Task *loop) {
  Task *task = task_new(planner, kind, node, loop, 1 + n_listed(node));
  request(planner, node->src[0], loop, &task->operands[0]);
  for (guint i = 0; i < n_listed(node); i++)
    task->operands[1 + i] = find_axis(planner, listed_axis(planner, node, i), loop);
  return task;
}

static Task *plan_contract(Planner *planner, Node *node, Task *home) {
  Task *inner = open_listed_axes(planner, node, home);
  Task *gather = task_over_axes(planner, TASK_GATHER, node, inner);
  gather->target = task_new(planner, TASK_COMPUTE, node, home, 0);
  gather->lanes = dtype_pointee(node->src[0]->dtype).lanes;
  request_append(planner, gather);
  close_loops(planner, inner, home);
  return gather->target;
}

static Task *plan_closer(Planner *planner, Node *node, Task *home) {
  Task *inner = open_scopes(planner, node, home);
  Task *task = task_new(planner, TASK_COMPUTE, node, home, 1);
  request(planner, node->src[0], inner, &task->operands[0]);
  if (node->op == OP_REDUCE) {
    Task *add = task_new(planner, TASK_ACCUMULATE, node, inner, 0);
    add->target = task;
    add->lanes = node->src[0]->dtype.lanes;
    task->accumulator = planner->plan->n_accumulators;
    planner->plan->n_accumulators += task->lanes;
    request_append(planner, add);
  }
  close_loops(planner, inner, home);
  return task;
}

static gboolean depends_on(Planner *planner, Node *node, const Task *loop) {
  if (loop->node != NULL)
    return node == loop->node || node_is_inside(node, loop->node);
  return (facts_of(planner, node)->axes & loop->axis_bit) != 0;
}

static void mark_output_loops(Planner *planner, const Task *store) {
  Node *address = store->node->src[0];
  if (address->dtype.space != SPACE_GLOBAL && address->dtype.space != SPACE_IMAGE)
    return;
  for (Task *loop = store->loop; loop->loop != NULL; loop = loop->loop)
    loop->spreads_output |= depends_on(planner, address, loop);
}

/* The task that stands for a store over unrolled axes has no operands, and does nothing. */
static Task *plan_store(Planner *planner, Node *node, Task *home) {
  Task *inner = home;
  guint64 axes = source_axes(planner, node);
  for (guint axis = 0; axis < planner->n_axes; axis++)
    if (axes & bit(axis))
      inner = axis_task(planner, TASK_LOOP, axis, inner);
  Task *store = task_with_sources(planner, TASK_COMPUTE, node, inner);
  mark_output_loops(planner, store);
  if (inner == home)
    return store;
  request_append(planner, store);
  close_loops(planner, inner, home);
  return task_new(planner, TASK_COMPUTE, node, home, 0);
}

static Task *plan_opaque(Planner *planner, Node *node, Task *home) {
  Task *task = task_new(planner, TASK_OPAQUE, node, home, node->open->count);
  for (guint i = 0; i < node->open->count; i++)
    request(planner, node->open->scopes[i], home, &task->operands[i]);
  return task;
}

/* Tensors have no task of their own under these two, which ask for the elements that they need. */
static Task *plan_tensor_user(Planner *planner, Node *node, Task *home) {
  Task *task = task_new(planner, TASK_COMPUTE, node, home, node->n_src);
  for (guint i = 0; i < node->n_src; i++)
    if (node->op == OP_ELEMENT ? i > 0 : !node_is_tensor(node->src[i]))
      request(planner, node->src[i], home, &task->operands[i]);
  return task;
}

static Task *plan_node(Planner *planner, Node *node, Task *home) {
  if (node_is_tensor(node))
    return task_new(planner, TASK_TENSOR, node, home, 0);
  if (is_opaque(planner, node))
    return plan_opaque(planner, node, home);
  if (node->op == OP_SPECIAL || is_warp(node) || is_launched(planner, node)) {
    Task *task = task_with_sources(planner, TASK_LAUNCH, node, home);
    make_launch(planner, task);
    return task;
  }
  switch (node->op) {
  case OP_RANGE:
  case OP_IF:
    return task_with_sources(planner, TASK_FREE, node, home);
  case OP_END:
  case OP_ENDIF:
  case OP_REDUCE:
    return plan_closer(planner, node, home);
  case OP_CONTRACT:
    return plan_contract(planner, node, home);
  case OP_UNROLL:
    return task_over_axes(planner, TASK_COMPUTE, node, home);
  case OP_STORE:
    return plan_store(planner, node, home);
  case OP_ELEMENT:
  case OP_SINK:
    return plan_tensor_user(planner, node, home);
  default:
    return task_with_sources(planner, TASK_COMPUTE, node, home);
  }
}

static Task *visit(Planner *planner, Node *node, Task *home) {
  while (home->loop != NULL && !depends_on(planner, node, home))
    home = home->loop;
  if (home->node == node)
    return home;
  for (Task *task = facts_of(planner, node)->tasks; task != NULL; task = task->other)
    if (task->loop == home)
      return task;
  Task *task = plan_node(planner, node, home);
  remember(planner, task);
  request_append(planner, task);
  return task;
}

static void plan_graph(Planner *planner) {
  EvalPlan *plan = planner->plan;
  g_autoptr(GArray) jobs = g_array_new(FALSE, FALSE, sizeof(Job));
  g_autoptr(GArray) fresh = planner->fresh = g_array_new(FALSE, FALSE, sizeof(Job));
  request(planner, plan->root, &plan->top, &plan->result);
  while (jobs->len + fresh->len > 0 && plan->problem == NULL) {
    for (guint i = fresh->len; i-- > 0;)
      g_array_append_val(jobs, g_array_index(fresh, Job, i));
    g_array_set_size(fresh, 0);
    Job job = g_array_index(jobs, Job, jobs->len - 1);
    g_array_set_size(jobs, jobs->len - 1);
    if (job.node != NULL)
      *job.task = visit(planner, job.node, job.loop);
    else
      append(*job.task);
  }
}

/* Linear programs */

#define OPS_NOT_LINEAR (OPS(ELEMENT) | OPS(UNROLL) | OPS(CONTRACT) | OPS(REDUCE) | OPS(LINEAR))

static gboolean is_open(const Task *outer, const Task *loop) {
  while (loop != NULL && loop != outer)
    loop = loop->loop;
  return loop != NULL;
}

static Task *plan_instruction(Planner *planner, Node *node, Task *loop) {
  TaskKind kind = node_is(node, OPS(RANGE) | OPS(IF)) ? TASK_LOOP : TASK_COMPUTE;
  if (node->op == OP_SPECIAL || (is_warp(node) && planner->has_wmma))
    kind = TASK_LAUNCH;
  Task *task = task_new(planner, kind, node, loop, node->n_src);
  for (guint i = 0; i < node->n_src; i++) {
    Task *source = task->operands[i] = facts_of(planner, node->src[i])->tasks;
    gboolean is_value = node_scalar(node->src[i]) != TYPE_VOID && (i == 0 || node->op != OP_AFTER);
    if (source == NULL)
      planner->plan->problem = "an instruction comes before its source";
    else if (is_value && !is_open(source->loop, loop))
      planner->plan->problem = "a value is used after the block that made it has ended";
  }
  if (kind == TASK_LAUNCH)
    make_launch(planner, task);
  remember(planner, task);
  append(task);
  return task;
}

static void plan_linear(Planner *planner) {
  EvalPlan *plan = planner->plan;
  Task *loop = &plan->top;
  for (guint i = 0; i < plan->root->n_src && plan->problem == NULL; i++) {
    Node *node = plan->root->src[i];
    if (node_is_tensor(node) || node_is(node, OPS_NOT_LINEAR)) {
      plan->problem = "it has an op that a linear program cannot have";
      return;
    }
    Task *task = plan_instruction(planner, node, loop);
    if (node->op == OP_STORE)
      mark_output_loops(planner, task);
    if (task->kind == TASK_LOOP)
      loop = task;
    for (guint j = node->n_src; node_is(node, OPS(END) | OPS(ENDIF)) && j-- > 1;) {
      if (node->src[j] == loop->node)
        loop = loop->loop;
      else if (task->operands[j] != NULL && task->operands[j]->kind == TASK_LOOP)
        plan->problem = "its blocks do not nest";
    }
  }
  if (loop != &plan->top && plan->problem == NULL)
    plan->problem = "a block is never closed";
  plan->result = task_new(planner, TASK_COMPUTE, plan->root, &plan->top, 0);
}

EvalPlan *eval_plan_new(Node *root, GHashTable *opaque) {
  EvalPlan *plan = g_new0(EvalPlan, 1);
  plan->arena = arena_new();
  plan->root = root;
  plan->assigns = g_ptr_array_new();
  plan->buffers = g_ptr_array_new();
  plan->stores = g_ptr_array_new();
  g_autoptr(GHashTable) facts = g_hash_table_new(NULL, NULL);
  g_autoptr(GPtrArray) surveyed = g_ptr_array_new();
  g_autoptr(GHashTable) launched = g_hash_table_new(NULL, NULL);
  Planner planner = {plan, root->op == OP_LINEAR ? NULL : opaque, facts, surveyed,
                     .launched = launched};
  g_ptr_array_add(surveyed, node_key(root));
  for (guint i = 0; i < surveyed->len; i++)
    survey(&planner, nodes_at(surveyed, i));
  if (root->op == OP_LINEAR)
    plan_linear(&planner);
  else
    plan_graph(&planner);
  if (plan->is_collective && plan->problem == NULL)
    plan_find_sharing(plan);
  return plan;
}

void eval_plan_free(EvalPlan *plan) {
  g_ptr_array_unref(plan->assigns);
  g_ptr_array_unref(plan->buffers);
  g_ptr_array_unref(plan->stores);
  arena_free(plan->arena);
  g_free(plan);
}
