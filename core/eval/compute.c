/* What each op does, given the lanes of its operands. */
#include "core/eval/thread.h"
#include "core/ir/arg.h"
#include "core/ir/graph.h"

enum { PIXEL_ELEMENTS = 4 };

static const Cell *lanes_of(const Thread *thread, const Task *task, guint operand) {
  return thread_cells(thread, task->operands[operand]);
}

/* A scalar stands for every lane. */
static const Cell *lane_of(const Thread *thread, const Task *task, guint operand, guint lane) {
  return &lanes_of(thread, task, operand)[task->operands[operand]->lanes == 1 ? 0 : lane];
}

static void compute_elementwise(Thread *thread, const Task *task, Cell *out) {
  for (guint lane = 0; lane < task->lanes; lane++) {
    Cell operands[3];
    for (guint i = 0; i < task->n_operands; i++)
      operands[i] = *lane_of(thread, task, i, lane);
    out[lane] = cell_apply(task->node, operands, thread->world->errors);
  }
}

static Cell moved(Cell pointer, gint64 tasks, gint64 stride) {
  Wide position = pointer.value.i + (Wide)tasks * stride;
  pointer.value.i = (gint64)CLAMP(position, G_MININT64, G_MAXINT64);
  return pointer;
}

static Cell pixel_address(Cell image, const Cell *xy) {
  gint64 columns = image.buffer->op == OP_DEFINE_GLOBAL ? image.buffer->arg[ARG_COLUMNS] : 0;
  gint64 rows = columns > 0 ? image.buffer->arg[ARG_SIZE] / PIXEL_ELEMENTS / columns : 0;
  gint64 x = xy[0].value.i, y = xy[1].value.i;
  image.flags |= xy[1].flags;
  if (x >= 0 && x < columns && y >= 0 && y < rows)
    return moved(image, y * columns + x, PIXEL_ELEMENTS);
  image.flags |= CELL_BORDER;
  return image;
}

/* A gate has a lane for each pointer, or for each element of the one pointer. */
static Cell address_at(Thread *thread, const Task *task, guint element) {
  DType dtype = task->node->dtype;
  guint pointer = dtype.width == 1 ? element : element / dtype.width;
  const Cell *base = lanes_of(thread, task, 0), *offset = lane_of(thread, task, 1, pointer);
  gboolean is_pixel = task->operands[1]->lanes > dtype.lanes;
  Cell address = is_pixel ? pixel_address(*base, offset)
                          : moved(*base, offset->value.i, task->operands[0]->lanes);
  address.flags |= offset->flags;
  if (task->n_operands > 2) {
    const Cell *gate = lane_of(thread, task, 2, dtype.lanes > 1 ? pointer : element);
    address.flags = gate->flags | (gate->value.i ? address.flags : CELL_SHUT);
  }
  return moved(address, element - pointer * dtype.width, 1);
}

static void compute_concatenation(Thread *thread, const Task *task, Cell *out) {
  for (guint i = 0; i < task->n_operands; i++)
    for (guint lane = 0; lane < task->operands[i]->lanes; lane++)
      *out++ = lanes_of(thread, task, i)[lane];
}

static void note_use(Thread *thread, const Cell *address, gboolean writes) {
  const EvalPlan *plan = thread->plan;
  if (plan->n_launch > 0 && thread->world->extent == EXTENT_WHOLE &&
      (plan->read_slots & plan->written_slots & slot_bit(address->buffer)) != 0)
    world_note_use(thread->world, address->buffer, address->value.i, writes);
}

/* An address that is undefined may be anywhere, so it is not followed. */
static Cell load(Thread *thread, const Task *task, guint lane) {
  const Cell *address = &lanes_of(thread, task, 0)[lane];
  ScalarType type = node_scalar(task->node);
  if (address->flags == 0) {
    note_use(thread, address, FALSE);
    return world_load(thread->world, address->buffer, thread->number, address->value.i, type);
  }
  gboolean has_alternative = (address->flags & CELL_SHUT) && task->n_operands > 1;
  Cell cell = has_alternative ? lanes_of(thread, task, 1)[lane] : cell_zero(type);
  cell.flags |= address->flags & CELL_UNDEFINED;
  return cell;
}

static void compute_store(Thread *thread, const Task *task) {
  for (guint lane = 0; lane < task->operands[0]->lanes; lane++) {
    const Cell *address = &lanes_of(thread, task, 0)[lane];
    Cell value = lanes_of(thread, task, 1)[lane];
    value.flags |= address->flags & CELL_UNDEFINED;
    if (address->flags & CELL_UNKNOWN)
      world_fail(thread->world, OUTCOME_UNKNOWN, "where it writes is not known");
    if (address->flags & (CELL_SHUT | CELL_BORDER))
      continue;
    note_use(thread, address, TRUE);
    world_store(thread->world, address->buffer, thread->number, address->value.i, value);
  }
  world_spend(thread->world, task->operands[0]->lanes);
}

static Cell element_at(Thread *thread, const Task *task) {
  Node *tensor = task->node->src[0];
  const Cell *gate = lanes_of(thread, task, 1);
  if (!gate->value.i) {
    Cell anything = world_opaque(thread->world, tensor, G_MAXUINT64);
    anything.flags = gate->flags | CELL_UNSPECIFIED;
    return anything;
  }
  Sizes sizes;
  tensors_sizes(thread->tensors, tensor, &sizes);
  gint64 position = sizes.count > 0 && 2 + sizes.rank <= task->n_operands ? 0 : -1;
  guint8 flags = gate->flags;
  for (guint axis = 0; axis < sizes.rank && position >= 0; axis++) {
    const Cell *at = lanes_of(thread, task, 2 + axis);
    flags |= at->flags;
    gboolean is_inside = at->value.i >= 0 && at->value.i < sizes.sizes[axis];
    position = is_inside ? position * sizes.sizes[axis] + at->value.i : -1;
  }
  if (position < 0)
    world_fail(thread->world, OUTCOME_BAD_ACCESS, "it reads an element outside a %s",
               op_name(tensor->op));
  Cell cell = tensors_element(thread->tensors, tensor, position);
  cell.flags |= flags;
  return cell;
}

static void write_tensor(Thread *thread, Node *tensor, Node *buffer, guint64 key) {
  World *world = thread->world;
  Sizes sizes;
  tensors_sizes(thread->tensors, tensor, &sizes);
  gint64 position = 0, end = sizes.count;
  if (world->extent >= EXTENT_SOME_OUTPUTS && end > 0) {
    position = tensors_choose(thread->tensors, tensor);
    end = position + 1;
  }
  if (end - position > world->budget)
    world_stop(world, OUTCOME_EXHAUSTED);
  for (; position < end && world->outcome == OUTCOME_DONE; position++) {
    Cell cell = tensors_element(thread->tensors, tensor_value(tensor), position);
    if (buffer != NULL)
      world_store(world, buffer, 0, position, cell);
    else
      cell_map_set(&world->writes, (Place){key, position}, cell);
  }
}

static gboolean is_value(Node *node) {
  return node_scalar(node) != TYPE_VOID && !dtype_is_pointer(node->dtype);
}

static void compute_sink(Thread *thread, const Task *task) {
  gboolean in_kernel = thread->world->in_kernel;
  const GPtrArray *assigns = thread->plan->assigns;
  for (guint i = 0; i < assigns->len && !in_kernel; i++)
    write_tensor(thread, nodes_at(assigns, i), nodes_at(assigns, i)->src[0], 0);
  for (guint i = 0; i < task->n_operands; i++) {
    Node *source = task->node->src[i];
    guint64 key = region_key(REGION_SINK, i, 0);
    if (source->op == OP_ASSIGN && in_kernel)
      write_tensor(thread, source, source->src[0], 0);
    else if (task->operands[i] == NULL && (i == 0 || source->op != OP_ASSIGN))
      write_tensor(thread, source, NULL, key);
    else if (task->operands[i] != NULL && is_value(source))
      for (guint lane = 0; lane < source->dtype.lanes; lane++)
        cell_map_set(&thread->world->writes, (Place){key, lane}, lanes_of(thread, task, i)[lane]);
  }
}

static Cell lane_value(Thread *thread, const Task *task, guint lane) {
  Node *node = task->node;
  guint width = node->dtype.width;
  switch (node->op) {
  case OP_CONST:
  case OP_VCONST:
    return cell_exact(node_scalar(node), node_lane_value(node, lane));
  case OP_DEFINE_VAR:
    return world_variable(thread->world, node);
  case OP_DEFINE_GLOBAL:
  case OP_DEFINE_LOCAL:
  case OP_DEFINE_REG:
    return (Cell){.value.i = lane, .buffer = node, .type = node->dtype.scalar};
  case OP_INDEX:
    return address_at(thread, task, lane);
  case OP_CAST:
    return moved(lanes_of(thread, task, 0)[lane / width * node->src[0]->dtype.width], lane % width,
                 1);
  case OP_LOAD:
    return load(thread, task, lane);
  case OP_GEP:
    return lanes_of(
        thread, task,
        0)[width == 1 ? node->arg[lane] : node->arg[lane / width] * width + lane % width];
  case OP_UNROLL:
    return lanes_of(thread, task, 0)[thread_unrolled_position(thread, task) * task->lanes + lane];
  case OP_REDUCE:
    return accumulator_finish(&thread->accumulators[task->accumulator + lane],
                              (Op)node->arg[ARG_OP], node_scalar(node));
  case OP_ELEMENT:
    return element_at(thread, task);
  case OP_UNKNOWN:
    return cell_unknown(node_scalar(node));
  case OP_CONTRACT:
    return thread_cells(thread, task)[lane];
  default: /* BIND and AFTER */
    return *lane_of(thread, task, 0, lane);
  }
}

void thread_compute(Thread *thread, const Task *task) {
  Node *node = task->node;
  Cell *out = thread_cells(thread, task);
  if (node_is(node, OPS_ELEMENTWISE) && !dtype_is_pointer(node->dtype))
    compute_elementwise(thread, task, out);
  else if (node->op == OP_STORE && task->n_operands > 0)
    compute_store(thread, task);
  else if (node_is(node, OPS(VECTORIZE) | OPS(CAT) | OPS(PTRCAT)))
    compute_concatenation(thread, task, out);
  else if (node->op == OP_SINK)
    compute_sink(thread, task);
  else if (node->op == OP_UNKNOWN && node_scalar(node) == TYPE_VOID)
    world_fail(thread->world, OUTCOME_UNKNOWN, "what it does is not known");
  else if (node_scalar(node) != TYPE_VOID)
    for (guint lane = 0; lane < task->lanes; lane++)
      out[lane] = lane_value(thread, task, lane);
}
