/* No tensor is ever held whole. An element's position is followed down through the movement ops,
 * each a Mapping, to a leaf or to an op that computes. That op becomes a Frame on a stack, which
 * asks for its operands, or its terms, one at a time. Elements of reductions and of shared nodes
 * are remembered, but only to save work: the memos may be emptied at any time. Sizes depend on the
 * world's variables, so each tensor's are worked out again after tensors_begin(). */
#include "core/eval/tensor.h"

#include "core/eval/call.h"
#include "core/eval/mapping.h"
#include "core/ir/arg.h"

enum {
  MAX_REMEMBERED = 1 << 17, /* elements in each memo, which starts again when it is full */
  MAX_NESTING = 400,        /* of kernels that read each other, and sizes that come from tensors */
  FEW_TERMS = 2,
};

typedef struct Tensor {
  Node *node;
  struct Tensor *src[3];
  gboolean is_opaque, is_linked;
  gboolean counts_runs; /* it sums a masked integer constant, as `arange` does */
  guint users;
  guint64 epoch; /* when the rest was worked out */
  gint64 count, terms;
  Mapping *to_source, *to_term; /* the second gives a reduction's terms */
  Call *call;
} Tensor;

/* An element that waits for those of its sources. */
typedef struct {
  Tensor *tensor;
  gint64 position;
  gint64 next, end, base; /* the sources or terms still to fetch, and where the terms start */
  gint64 budget;          /* the world's, when the last term came */
  Cell operands[3];
  Accumulator accumulator;
} Frame;

struct Tensors {
  GHashTable *opaque, *by_node;
  World *world;
  guint64 epoch;
  guint nesting;
  Frame *frames;
  gsize depth, capacity;
  CellMap reductions, shared;
};

static void tensor_free(gpointer data) {
  Tensor *tensor = data;
  g_free(tensor->to_source);
  g_free(tensor->to_term);
  g_clear_pointer(&tensor->call, call_free);
  g_free(tensor);
}

Tensors *tensors_new(GHashTable *opaque) {
  Tensors *tensors = g_new0(Tensors, 1);
  tensors->opaque = opaque;
  tensors->by_node = g_hash_table_new_full(NULL, NULL, NULL, tensor_free);
  return tensors;
}

void tensors_free(Tensors *tensors) {
  g_hash_table_unref(tensors->by_node);
  g_free(tensors->frames);
  cell_map_clear(&tensors->reductions);
  cell_map_clear(&tensors->shared);
  g_free(tensors);
}

void tensors_begin(Tensors *tensors, World *world) {
  tensors->world = world;
  tensors->epoch++;
  cell_map_empty(&tensors->reductions);
  cell_map_empty(&tensors->shared);
}

static gboolean is_opaque(const Tensors *tensors, Node *node) {
  return tensors->opaque != NULL && g_hash_table_contains(tensors->opaque, node);
}

/* Skips the ops that leave each element where it is. */
static Tensor *tensor_of(Tensors *tensors, Node *node) {
  while (node_is(node, OPS(RESHAPE) | OPS(CONTIGUOUS) | OPS(ASSIGN) | OPS(BIND)) &&
         !is_opaque(tensors, node))
    node = node->src[node->op == OP_ASSIGN && !tensors->world->in_kernel];
  Tensor *tensor = g_hash_table_lookup(tensors->by_node, node);
  if (tensor == NULL) {
    tensor = g_new0(Tensor, 1);
    tensor->node = node;
    tensor->is_opaque = is_opaque(tensors, node);
    g_hash_table_insert(tensors->by_node, (gpointer)node, tensor);
  }
  return tensor;
}

static gint64 dim_value(Tensors *tensors, Dim dim) {
  return dim.node == NULL ? dim.value : tensors_element(tensors, dim.node, 0).value.i;
}

static gint64 word_value(Tensors *tensors, Node *node, guint list, guint axis) {
  return dim_value(tensors, arg_dim(node->src, arg_list(node, list)[axis]));
}

void tensors_sizes(Tensors *tensors, Node *tensor, Sizes *sizes) {
  sizes->rank = tensor->shape->rank;
  sizes->count = 1;
  gboolean is_valid = TRUE;
  for (guint axis = 0; axis < sizes->rank; axis++) {
    gint64 size = sizes->sizes[axis] = dim_value(tensors, tensor->shape->dims[axis]);
    is_valid &= size >= 0 && !__builtin_mul_overflow(sizes->count, size, &sizes->count);
  }
  if (!is_valid) {
    world_fail(tensors->world, OUTCOME_MEANINGLESS, "a %s has a negative or a huge size",
               op_name(tensor->op));
    sizes->count = 0;
  }
}

/* The mapping that reads `sizes` in row-major order. */
static Mapping identity(const Sizes *sizes) {
  Mapping mapping = {.rank = sizes->rank};
  guint64 stride = 1;
  for (guint axis = sizes->rank; axis-- > 0; stride *= (guint64)sizes->sizes[axis])
    mapping.digits[axis] = (Digit){sizes->sizes[axis], (gint64)stride, 0, sizes->sizes[axis]};
  return mapping;
}

static gboolean lists_axis(Node *node, guint axis) {
  for (guint i = 0; i < arg_list_length(node->op, node->n_arg); i++)
    if (arg_list(node, LIST_AXES)[i] == axis)
      return TRUE;
  return FALSE;
}

static Digit map_axis(Tensors *tensors, Node *node, guint axis, gint64 size, const Mapping *source,
                      gint64 *offset) {
  Digit old = axis < source->rank ? source->digits[axis] : (Digit){1, 0, 0, 1};
  Digit digit = {size, old.stride, 0, size};
  if (node->op == OP_EXPAND && old.size == 1) {
    digit.stride = 0;
  } else if (node->op == OP_PERMUTE) {
    digit.stride = source->digits[arg_list(node, LIST_AXES)[axis]].stride;
  } else if (node->op == OP_FLIP && lists_axis(node, axis)) {
    *offset = offset_after(*offset, size - 1, old.stride);
    digit.stride = -old.stride;
  } else if (node->op == OP_SHRINK) {
    *offset = offset_after(*offset, word_value(tensors, node, LIST_OFFSET, axis), old.stride);
  } else if (node->op == OP_PAD) {
    digit.from = word_value(tensors, node, LIST_OFFSET, axis);
    digit.to = offset_after(digit.from, old.size, 1);
    *offset = offset_after(*offset, digit.from, -old.stride);
  } else if (node->op == OP_VIEW) {
    digit.stride = word_value(tensors, node, LIST_STRIDES, axis);
    digit.from = word_value(tensors, node, LIST_FROM, axis);
    digit.to = word_value(tensors, node, LIST_TO, axis);
  }
  return digit;
}

static void keep_mapping(Mapping **kept, const Mapping *mapping) {
  if (*kept == NULL)
    *kept = g_new(Mapping, 1);
  **kept = *mapping;
}

static void map_terms(Tensor *reduction, const Mapping *source) {
  Mapping terms = {0};
  reduction->terms = 1;
  for (guint axis = 0; axis < source->rank; axis++) {
    if (lists_axis(reduction->node, axis)) {
      mapping_append(&terms, source->digits[axis]);
      reduction->terms = offset_after(0, reduction->terms, source->digits[axis].size);
    }
  }
  keep_mapping(&reduction->to_term, &terms);
}

static void map_source(Tensors *tensors, Tensor *tensor, const Sizes *sizes) {
  Node *node = tensor->node;
  Sizes source_sizes;
  tensors_sizes(tensors, node->src[0], &source_sizes);
  Mapping source = identity(&source_sizes), mapping = {0};
  if (node->op == OP_VIEW)
    mapping.offset = dim_value(tensors, arg_dim(node->src, node->arg[ARG_VIEW_OFFSET]));
  for (guint axis = 0; axis < sizes->rank; axis++)
    mapping_append(&mapping,
                   map_axis(tensors, node, axis, sizes->sizes[axis], &source, &mapping.offset));
  keep_mapping(&tensor->to_source, &mapping);
  if (node->op == OP_REDUCE_AXIS)
    map_terms(tensor, &source);
}

static gboolean is_moved_constant(Node *node) {
  while (node_is(node, OPS_MOVEMENT | OPS(VIEW)))
    node = node->src[0];
  return node->op == OP_CONST;
}

static void link_sources(Tensors *tensors, Tensor *tensor) {
  Node *node = tensor->node;
  tensor->is_linked = TRUE;
  tensor->counts_runs = node->op == OP_REDUCE_AXIS && node->arg[ARG_OP] == OP_ADD &&
                        scalar_is_integer(node_scalar(node)) && is_moved_constant(node->src[0]);
  guint count = node_is(node, OPS_ELEMENTWISE) ? node->n_src : MIN(node->n_src, 1);
  for (guint i = 0; i < count; i++) {
    tensor->src[i] = tensor_of(tensors, node->src[i]);
    tensor->src[i]->users++;
  }
}

static void prepare(Tensors *tensors, Tensor *tensor) {
  Sizes sizes;
  tensors_sizes(tensors, tensor->node, &sizes);
  tensor->count = sizes.count;
  tensor->epoch = tensors->epoch;
  if (tensor->is_opaque)
    return;
  if (tensor->node->op == OP_CALL && tensor->call == NULL)
    tensor->call = call_new(tensor->node);
  if (tensor->call != NULL)
    call_begin(tensor->call, tensors, tensors->world);
  else if (!tensor->is_linked)
    link_sources(tensors, tensor);
  if (node_is(tensor->node, OPS_MOVEMENT | OPS(VIEW) | OPS(REDUCE_AXIS)))
    map_source(tensors, tensor, &sizes);
}

/* Where an element is kept, if it is worth keeping. */
static CellMap *memo_of(Tensors *tensors, const Tensor *tensor) {
  if (node_is(tensor->node, OPS(REDUCE_AXIS) | OPS(CALL)))
    return &tensors->reductions;
  return tensor->users > 1 ? &tensors->shared : NULL;
}

static void remember(Tensors *tensors, const Tensor *tensor, gint64 position, Cell cell) {
  CellMap *memo = memo_of(tensors, tensor);
  if (memo != NULL && memo->count >= MAX_REMEMBERED)
    cell_map_empty(memo);
  if (memo != NULL)
    cell_map_set(memo, (Place){tensor->node->id, position}, cell);
}

static void push(Tensors *tensors, Tensor *tensor, gint64 position) {
  if (tensors->depth == tensors->capacity) {
    tensors->capacity = MAX(16, 2 * tensors->capacity);
    tensors->frames = g_renew(Frame, tensors->frames, tensors->capacity);
  }
  Frame *frame = &tensors->frames[tensors->depth++];
  frame->tensor = tensor;
  frame->position = position;
  frame->next = 0;
  frame->end = tensor->node->n_src;
  if (tensor->node->op != OP_REDUCE_AXIS)
    return;
  frame->accumulator = (Accumulator){0};
  frame->end = tensor->terms;
  mapping_apply(tensor->to_source, position, &frame->base);
  if (tensors->world->extent == EXTENT_FEW_TURNS && tensor->terms > FEW_TERMS) {
    frame->next = world_coordinate(tensors->world, tensor->node, MAX_RANK, tensor->terms - 1);
    frame->end = frame->next + FEW_TERMS;
  }
}

static gboolean leaf_value(Tensors *tensors, const Tensor *tensor, gint64 position, Cell *cell) {
  Node *node = tensor->node;
  if (tensor->is_opaque)
    *cell = world_opaque(tensors->world, node, (guint64)position);
  else if (node->op == OP_CONST)
    *cell = cell_exact(node_scalar(node), node_value(node));
  else if (node->op == OP_DEFINE_VAR)
    *cell = world_variable(tensors->world, node);
  else if (node->op == OP_BUFFER)
    *cell = world_initial(tensors->world, node, position);
  else if (node->op == OP_UNKNOWN)
    *cell = cell_unknown(node_scalar(node));
  else if (node_is(node, OPS_ELEMENTWISE | OPS(REDUCE_AXIS) | OPS(CALL)))
    return FALSE;
  else
    world_fail(tensors->world, OUTCOME_MEANINGLESS, "a tensor is made of a %s", op_name(node->op));
  return TRUE;
}

/* Follows the element through movement ops. Gives its value if that is at hand; else pushes a frame
 * for it and returns FALSE. */
static gboolean fetch(Tensors *tensors, Tensor *tensor, gint64 position, Cell *cell) {
  World *world = tensors->world;
  *cell = cell_zero(node_scalar(tensor->node));
  for (;; tensor = tensor->src[0]) {
    if (tensor->epoch != tensors->epoch)
      prepare(tensors, tensor);
    if (position < 0 || position >= tensor->count)
      world_fail(world, OUTCOME_BAD_ACCESS,
                 "it reads element %" G_GINT64_FORMAT " of a %s of %" G_GINT64_FORMAT, position,
                 op_name(tensor->node->op), tensor->count);
    if (!world_spend(world, 1))
      return TRUE;
    if (tensor->to_source == NULL || tensor->to_term != NULL)
      break;
    if (!mapping_apply(tensor->to_source, position, &position))
      return TRUE;
  }
  if (leaf_value(tensors, tensor, position, cell))
    return TRUE;
  CellMap *memo = memo_of(tensors, tensor);
  const Cell *kept = memo != NULL ? cell_map_find(memo, (Place){tensor->node->id, position}) : NULL;
  if (kept == NULL && tensor->call == NULL) {
    push(tensors, tensor, position);
    return FALSE;
  }
  *cell = kept != NULL ? *kept : call_element(tensor->call, position);
  if (kept == NULL)
    remember(tensors, tensor, position, *cell);
  return TRUE;
}

static gboolean fetch_next(Tensors *tensors, const Frame *frame, Cell *cell) {
  const Tensor *tensor = frame->tensor;
  if (tensor->to_term == NULL) {
    gboolean is_scalar = tensor->node->src[frame->next]->shape->rank == 0;
    return fetch(tensors, tensor->src[frame->next], is_scalar ? 0 : frame->position, cell);
  }
  gint64 offset = 0;
  mapping_apply(tensor->to_term, frame->next, &offset);
  return fetch(tensors, tensor->src[0], frame->base + offset, cell);
}

/* How many terms, from the frame's next one on, are surely the same as it. */
static gint64 count_equal_terms(const Tensors *tensors, const Frame *frame) {
  Run run = {frame->next, 1, frame->end - frame->next};
  mapping_follow(frame->tensor->to_term, &run);
  run.position += frame->base;
  for (const Tensor *source = frame->tensor->src[0];
       source->to_source != NULL && source->epoch == tensors->epoch; source = source->src[0])
    if (!mapping_follow(source->to_source, &run))
      return run.length;
  return run.stride == 0 ? run.length : 1;
}

/* Gives up early on a reduction that is beyond the budget. The first term is no guide, since it
 * fills the memos. */
static void forecast(World *world, Frame *frame) {
  if (frame->accumulator.terms == 2 &&
      (Wide)(frame->budget - world->budget) * (frame->end - frame->next) > world->budget)
    world_stop(world, OUTCOME_EXHAUSTED);
  frame->budget = world->budget;
}

static void receive(Tensors *tensors, Frame *frame, const Cell *cell) {
  Node *node = frame->tensor->node;
  if (node->op != OP_REDUCE_AXIS) {
    frame->operands[frame->next++] = *cell;
    return;
  }
  if (frame->tensor->counts_runs && tensors->world->outcome == OUTCOME_DONE) {
    gint64 count = count_equal_terms(tensors, frame);
    Cell factors[] = {*cell, cell_exact(cell->type, value_from_wide(cell->type, count))};
    Cell sum = cell_compute(OP_MUL, cell->type, factors, 2, ERRORS_NONE);
    accumulator_add(&frame->accumulator, OP_ADD, &sum, ERRORS_NONE);
    frame->next += count;
    return;
  }
  accumulator_add(&frame->accumulator, (Op)node->arg[ARG_OP], cell, tensors->world->errors);
  frame->next++;
  forecast(tensors->world, frame);
}

static Cell finish(Tensors *tensors, Frame *frame) {
  Node *node = frame->tensor->node;
  Cell cell =
      node->op == OP_REDUCE_AXIS
          ? accumulator_finish(&frame->accumulator, (Op)node->arg[ARG_OP], node_scalar(node))
          : cell_apply(node, frame->operands, tensors->world->errors);
  remember(tensors, frame->tensor, frame->position, cell);
  return cell;
}

/* A symbolic size is an element too, and a kernel reads tensors, so this is entered again. */
Cell tensors_element(Tensors *tensors, Node *tensor, gint64 position) {
  Cell cell = cell_zero(node_scalar(tensor));
  if (tensors->nesting == MAX_NESTING) {
    world_stop(tensors->world, OUTCOME_EXHAUSTED);
    return cell;
  }
  tensors->nesting++;
  gsize floor = tensors->depth;
  gboolean has_cell = fetch(tensors, tensor_of(tensors, tensor), position, &cell);
  while (tensors->depth > floor && tensors->world->outcome == OUTCOME_DONE) {
    Frame *frame = &tensors->frames[tensors->depth - 1];
    if (has_cell)
      receive(tensors, frame, &cell);
    if (frame->next < frame->end) {
      has_cell = fetch_next(tensors, frame, &cell);
    } else {
      cell = finish(tensors, frame);
      has_cell = TRUE;
      tensors->depth--;
    }
  }
  tensors->depth = floor;
  tensors->nesting--;
  return tensors->world->outcome == OUTCOME_DONE ? cell : cell_zero(node_scalar(tensor));
}

gint64 spread_position(gint64 i, gint64 count, gint64 run_length) {
  gint64 runs = (count - 1) / run_length, last_length = count - runs * run_length;
  if (i < last_length)
    return runs * run_length + i;
  gint64 stride = (gint64)((gdouble)runs * 0.6180339887) | 1, rest = i - last_length;
  while (wide_gcd(stride, runs) > 1)
    stride++;
  return (gint64)((Wide)(rest / run_length) * stride % runs) * run_length + rest % run_length;
}

gint64 tensors_choose(Tensors *tensors, Node *tensor) {
  Sizes sizes;
  tensors_sizes(tensors, tensor, &sizes);
  gint64 position = 0;
  for (guint axis = 0; axis < sizes.rank; axis++) {
    gint64 size = sizes.sizes[axis];
    position = offset_after(size == 1 ? 0 : world_coordinate(tensors->world, tensor, axis, size),
                            position, size);
  }
  return position;
}
