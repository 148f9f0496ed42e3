#include "core/eval/plan.h"

#include <string.h>

#include "core/eval/tensor.h"
#include "core/ir/arg.h"
#include "core/ir/graph.h"

enum { MAX_UNROLLED_AXES = 64, MAX_STEPS = 1 << 22 };

typedef struct {
  guint64 axes; /* the unrolled axes that the node varies along, a bit for each */
  Step *steps;
} Facts;

typedef struct {
  gint64 id, size;
  Step *free;
} UnrolledAxis;

/* Finds or makes the step of `node` as seen from `loop`; or, without a node, appends `*step`. */
typedef struct {
  Node *node;
  Step *loop;
  Step **step;
} Task;

typedef struct {
  EvalPlan *plan;
  GHashTable *opaque, *facts;
  GPtrArray *surveyed; /* the nodes that a survey starts from */
  UnrolledAxis axes[MAX_UNROLLED_AXES];
  guint n_axes;
  gsize n_steps;
  gboolean has_wmma;
  GArray *fresh; /* the tasks of the node in hand, in their order */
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

/* Steps */

static Step *step_new(Planner *planner, StepKind kind, Node *node, Step *loop, guint n_operands) {
  EvalPlan *plan = planner->plan;
  Step *step = arena_array(plan->arena, Step, 1);
  *step = (Step){kind, node, arena_array(plan->arena, Step *, n_operands), n_operands};
  step->loop = loop;
  step->lanes = node != NULL ? dtype_pointee(node->dtype).lanes : 1;
  step->cell = plan->n_cells;
  plan->n_cells += kind == STEP_LOOP ? 2 : step->lanes;
  if (++planner->n_steps > MAX_STEPS)
    plan->problem = "its loops share their ranges in too many ways";
  return step;
}

static void append(Step *step) {
  Step *loop = step->loop;
  *(loop->last != NULL ? &loop->last->next : &loop->first) = step;
  loop->last = step;
}

static void remember(Planner *planner, Step *step) {
  Facts *facts = facts_of(planner, step->node);
  step->other = facts->steps;
  facts->steps = step;
}

static void make_launch(Planner *planner, Step *step) {
  EvalPlan *plan = planner->plan;
  Node *node = step->node;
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
  step->axis = at;
}

gboolean launch_axis_is_local(Node *axis) {
  return axis->op == OP_RANGE || axis->arg[ARG_SPECIAL_AXIS] == AXIS_LOCAL;
}

static gboolean is_warp(Node *node) {
  return node->op == OP_RANGE && range_axis(node) == AXIS_WARP;
}

/* Graphs */

static void request(Planner *planner, Node *node, Step *loop, Step **step) {
  Task task = {node, loop, step};
  g_array_append_val(planner->fresh, task);
}

static void request_append(Planner *planner, Step *step) {
  Step **held = arena_copy(planner->plan->arena, &step, sizeof(Step *));
  request(planner, NULL, NULL, held);
}

static Step *step_with_sources(Planner *planner, StepKind kind, Node *node, Step *loop) {
  Step *step = step_new(planner, kind, node, loop, node->n_src);
  for (guint i = 0; i < node->n_src; i++)
    request(planner, node->src[i], loop, &step->operands[i]);
  return step;
}

static Step *axis_step(Planner *planner, StepKind kind, guint axis, Step *loop) {
  Step *step = step_new(planner, kind, NULL, loop, 0);
  step->axis = planner->axes[axis].id;
  step->size = planner->axes[axis].size;
  step->axis_bit = bit(axis);
  return step;
}

/* The step that holds the current turn of an unrolled axis. */
static Step *find_axis(Planner *planner, guint axis, Step *loop) {
  for (; loop->loop != NULL; loop = loop->loop)
    if (loop->axis_bit == bit(axis))
      return loop;
  if (planner->axes[axis].free == NULL) {
    planner->axes[axis].free = axis_step(planner, STEP_FREE, axis, loop);
    append(planner->axes[axis].free);
  }
  return planner->axes[axis].free;
}

static Step *open_listed_axes(Planner *planner, Node *node, Step *loop) {
  for (guint i = 0; i < n_listed(node); i++)
    loop = axis_step(planner, STEP_LOOP, listed_axis(planner, node, i), loop);
  return loop;
}

static Step *open_scope(Planner *planner, Node *closer, Node *scope, Step *loop) {
  /* The turns of a warp are threads, so its END closes nothing that a thread could see. */
  if (is_warp(scope) && planner->has_wmma && closer->op == OP_END)
    return loop;
  return step_with_sources(planner, STEP_LOOP, scope, loop);
}

/* Opens the loops of an END, an ENDIF or a REDUCE, and gives the innermost. */
static Step *open_scopes(Planner *planner, Node *closer, Step *loop) {
  for (guint i = 1; i < closer->n_src; i++) {
    Node *source = closer->src[i];
    while (source->op == OP_CAST)
      source = source->src[0];
    if (node_is(source, OPS(RANGE) | OPS(IF)))
      loop = open_scope(planner, closer, source, loop);
    else if (source->op == OP_UNROLL && closer->op == OP_REDUCE)
      loop = open_listed_axes(planner, source, loop);
    else if (source->open->count > 0)
      planner->plan->problem = "it closes something that is not a loop";
  }
  return loop;
}

static void close_loops(Planner *planner, Step *inner, Step *home) {
  for (; inner != home; inner = inner->loop)
    request_append(planner, inner);
}

/* A step whose operands are the first source, then the turns of the node's listed axes. */
static Step *step_over_axes(Planner *planner, StepKind kind, Node *node, Step *loop) {
  Step *step = step_new(planner, kind, node, loop, 1 + n_listed(node));
  request(planner, node->src[0], loop, &step->operands[0]);
  for (guint i = 0; i < n_listed(node); i++)
    step->operands[1 + i] = find_axis(planner, listed_axis(planner, node, i), loop);
  return step;
}

static Step *plan_contract(Planner *planner, Node *node, Step *home) {
  Step *inner = open_listed_axes(planner, node, home);
  Step *gather = step_over_axes(planner, STEP_GATHER, node, inner);
  gather->target = step_new(planner, STEP_COMPUTE, node, home, 0);
  gather->lanes = dtype_pointee(node->src[0]->dtype).lanes;
  request_append(planner, gather);
  close_loops(planner, inner, home);
  return gather->target;
}

static Step *plan_closer(Planner *planner, Node *node, Step *home) {
  Step *inner = open_scopes(planner, node, home);
  Step *step = step_new(planner, STEP_COMPUTE, node, home, 1);
  request(planner, node->src[0], inner, &step->operands[0]);
  if (node->op == OP_REDUCE) {
    Step *add = step_new(planner, STEP_ACCUMULATE, node, inner, 0);
    add->target = step;
    add->lanes = node->src[0]->dtype.lanes;
    step->accumulator = planner->plan->n_accumulators;
    planner->plan->n_accumulators += step->lanes;
    request_append(planner, add);
  }
  close_loops(planner, inner, home);
  return step;
}

static gboolean depends_on(Planner *planner, Node *node, const Step *loop) {
  if (loop->node != NULL)
    return node == loop->node || node_is_inside(node, loop->node);
  return (facts_of(planner, node)->axes & loop->axis_bit) != 0;
}

static void mark_output_loops(Planner *planner, const Step *store) {
  Node *address = store->node->src[0];
  if (address->dtype.space != SPACE_GLOBAL && address->dtype.space != SPACE_IMAGE)
    return;
  for (Step *loop = store->loop; loop->loop != NULL; loop = loop->loop)
    loop->spreads_output |= depends_on(planner, address, loop);
}

/* The step that stands for a store over unrolled axes has no operands, and does nothing. */
static Step *plan_store(Planner *planner, Node *node, Step *home) {
  Step *inner = home;
  guint64 axes = source_axes(planner, node);
  for (guint axis = 0; axis < planner->n_axes; axis++)
    if (axes & bit(axis))
      inner = axis_step(planner, STEP_LOOP, axis, inner);
  Step *store = step_with_sources(planner, STEP_COMPUTE, node, inner);
  mark_output_loops(planner, store);
  if (inner == home)
    return store;
  request_append(planner, store);
  close_loops(planner, inner, home);
  return step_new(planner, STEP_COMPUTE, node, home, 0);
}

static Step *plan_opaque(Planner *planner, Node *node, Step *home) {
  Step *step = step_new(planner, STEP_OPAQUE, node, home, node->open->count);
  for (guint i = 0; i < node->open->count; i++)
    request(planner, node->open->scopes[i], home, &step->operands[i]);
  return step;
}

/* Tensors have no step of their own under these two, which ask for the elements that they need. */
static Step *plan_tensor_user(Planner *planner, Node *node, Step *home) {
  Step *step = step_new(planner, STEP_COMPUTE, node, home, node->n_src);
  for (guint i = 0; i < node->n_src; i++)
    if (node->op == OP_ELEMENT ? i > 0 : !node_is_tensor(node->src[i]))
      request(planner, node->src[i], home, &step->operands[i]);
  return step;
}

static Step *plan_node(Planner *planner, Node *node, Step *home) {
  if (node_is_tensor(node))
    return step_new(planner, STEP_TENSOR, node, home, 0);
  if (is_opaque(planner, node))
    return plan_opaque(planner, node, home);
  if (node->op == OP_SPECIAL || is_warp(node)) {
    Step *step = step_with_sources(planner, STEP_LAUNCH, node, home);
    make_launch(planner, step);
    return step;
  }
  switch (node->op) {
  case OP_RANGE:
  case OP_IF:
    return step_with_sources(planner, STEP_FREE, node, home);
  case OP_END:
  case OP_ENDIF:
  case OP_REDUCE:
    return plan_closer(planner, node, home);
  case OP_CONTRACT:
    return plan_contract(planner, node, home);
  case OP_UNROLL:
    return step_over_axes(planner, STEP_COMPUTE, node, home);
  case OP_STORE:
    return plan_store(planner, node, home);
  case OP_ELEMENT:
  case OP_SINK:
    return plan_tensor_user(planner, node, home);
  default:
    return step_with_sources(planner, STEP_COMPUTE, node, home);
  }
}

static Step *visit(Planner *planner, Node *node, Step *home) {
  while (home->loop != NULL && !depends_on(planner, node, home))
    home = home->loop;
  if (home->node == node)
    return home;
  for (Step *step = facts_of(planner, node)->steps; step != NULL; step = step->other)
    if (step->loop == home)
      return step;
  Step *step = plan_node(planner, node, home);
  remember(planner, step);
  request_append(planner, step);
  return step;
}

static void plan_graph(Planner *planner) {
  EvalPlan *plan = planner->plan;
  g_autoptr(GArray) tasks = g_array_new(FALSE, FALSE, sizeof(Task));
  g_autoptr(GArray) fresh = planner->fresh = g_array_new(FALSE, FALSE, sizeof(Task));
  request(planner, plan->root, &plan->top, &plan->result);
  while (tasks->len + fresh->len > 0 && plan->problem == NULL) {
    for (guint i = fresh->len; i-- > 0;)
      g_array_append_val(tasks, g_array_index(fresh, Task, i));
    g_array_set_size(fresh, 0);
    Task task = g_array_index(tasks, Task, tasks->len - 1);
    g_array_set_size(tasks, tasks->len - 1);
    if (task.node != NULL)
      *task.step = visit(planner, task.node, task.loop);
    else
      append(*task.step);
  }
}

/* Linear programs */

#define OPS_NOT_LINEAR (OPS(ELEMENT) | OPS(UNROLL) | OPS(CONTRACT) | OPS(REDUCE) | OPS(LINEAR))

static gboolean is_open(const Step *outer, const Step *loop) {
  while (loop != NULL && loop != outer)
    loop = loop->loop;
  return loop != NULL;
}

static Step *plan_instruction(Planner *planner, Node *node, Step *loop) {
  StepKind kind = node_is(node, OPS(RANGE) | OPS(IF)) ? STEP_LOOP : STEP_COMPUTE;
  if (node->op == OP_SPECIAL || (is_warp(node) && planner->has_wmma))
    kind = STEP_LAUNCH;
  Step *step = step_new(planner, kind, node, loop, node->n_src);
  for (guint i = 0; i < node->n_src; i++) {
    Step *source = step->operands[i] = facts_of(planner, node->src[i])->steps;
    gboolean is_value = node_scalar(node->src[i]) != TYPE_VOID && (i == 0 || node->op != OP_AFTER);
    if (source == NULL)
      planner->plan->problem = "an instruction comes before its source";
    else if (is_value && !is_open(source->loop, loop))
      planner->plan->problem = "a value is used after the block that made it has ended";
  }
  if (kind == STEP_LAUNCH)
    make_launch(planner, step);
  remember(planner, step);
  append(step);
  return step;
}

static void plan_linear(Planner *planner) {
  EvalPlan *plan = planner->plan;
  Step *loop = &plan->top;
  for (guint i = 0; i < plan->root->n_src && plan->problem == NULL; i++) {
    Node *node = plan->root->src[i];
    if (node_is_tensor(node) || node_is(node, OPS_NOT_LINEAR)) {
      plan->problem = "it has an op that a linear program cannot have";
      return;
    }
    Step *step = plan_instruction(planner, node, loop);
    if (node->op == OP_STORE)
      mark_output_loops(planner, step);
    if (step->kind == STEP_LOOP)
      loop = step;
    for (guint j = node->n_src; node_is(node, OPS(END) | OPS(ENDIF)) && j-- > 1;) {
      if (node->src[j] == loop->node)
        loop = loop->loop;
      else if (step->operands[j] != NULL && step->operands[j]->kind == STEP_LOOP)
        plan->problem = "its blocks do not nest";
    }
  }
  if (loop != &plan->top && plan->problem == NULL)
    plan->problem = "a block is never closed";
  plan->result = step_new(planner, STEP_COMPUTE, plan->root, &plan->top, 0);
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
  Planner planner = {plan, root->op == OP_LINEAR ? NULL : opaque, facts, surveyed};
  g_ptr_array_add(surveyed, node_key(root));
  for (guint i = 0; i < surveyed->len; i++)
    survey(&planner, nodes_at(surveyed, i));
  if (root->op == OP_LINEAR)
    plan_linear(&planner);
  else
    plan_graph(&planner);
  return plan;
}

void eval_plan_free(EvalPlan *plan) {
  g_ptr_array_unref(plan->assigns);
  g_ptr_array_unref(plan->buffers);
  g_ptr_array_unref(plan->stores);
  arena_free(plan->arena);
  g_free(plan);
}
