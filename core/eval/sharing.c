#include "core/eval/sharing.h"

#include "core/ir/graph.h"

static gboolean reads_input(const EvalPlan *plan, Node *load) {
  Node *buffer = graph_buffer_of(load->src[0]);
  if (buffer == NULL || buffer->op != OP_DEFINE_GLOBAL)
    return FALSE;
  for (guint i = 0; i < plan->stores->len; i++)
    if (graph_buffer_of(nodes_at(plan->stores, i)->src[0])->arg[ARG_SLOT] == buffer->arg[ARG_SLOT])
      return FALSE;
  return TRUE;
}

/* Whether its operands are all that its value needs. */
static gboolean is_pure(const EvalPlan *plan, Node *node) {
  return node == NULL || (node->op == OP_LOAD ? reads_input(plan, node)
                                              : !node_is(node, OPS(REDUCE) | OPS(CONTRACT)));
}

/* The other operands only say what comes first. */
static guint count_read_operands(const Task *task) {
  if (task->node == NULL || task->node->op == OP_BARRIER)
    return 0;
  return node_is(task->node, OPS(AFTER) | OPS(RANGE) | OPS(IF)) ? 1 : task->n_operands;
}

/* In the order of the plan, so that a task comes after its operands and its loop. */
static GPtrArray *list_tasks(EvalPlan *plan) {
  GPtrArray *tasks = g_ptr_array_new();
  for (Task *task = plan->top.first; task != NULL;) {
    g_ptr_array_add(tasks, task);
    if (task->first != NULL) {
      task = task->first;
      continue;
    }
    while (task->next == NULL && task->loop != NULL)
      task = task->loop;
    task = task->next;
  }
  return tasks;
}

void plan_find_sharing(EvalPlan *plan) {
  g_autoptr(GPtrArray) tasks = list_tasks(plan);
  for (guint i = tasks->len; i-- > 0;) {
    Task *task = tasks->pdata[i];
    Node *node = task->node;
    if (task->kind == TASK_OPAQUE || (node != NULL && node_is(node, OPS(WMMA) | OPS(UNKNOWN))))
      return;
    task->serves_group |=
        node != NULL && (node->op == OP_BARRIER ||
                         (node->op == OP_STORE && node->src[0]->dtype.space == SPACE_LOCAL));
    if (!task->serves_group)
      continue;
    if (!is_pure(plan, node))
      return;
    task->loop->serves_group = TRUE;
    for (guint k = 0; k < count_read_operands(task); k++)
      if (task->operands[k] != NULL)
        task->operands[k]->serves_group = TRUE;
  }
  plan->only_copies = TRUE;
}
