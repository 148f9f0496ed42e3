/* Each node's shape. Variables have their values here, so a shape is a list of numbers.
 *
 * Where a version has vector types, the lanes of a value are its one axis, and those of what a
 * pointer points to are its last. */
#include <string.h>

#include "core/tinygrad/dialect/converter.h"

#define MAX_ELEMENTS (G_GINT64_CONSTANT(1) << 56)
/* For a buffer that does not say. */
#define ANY_SIZE (G_GINT64_CONSTANT(1) << 31)

#define MISFIT "its sources' shapes do not fit it"
#define SYMBOLIC "its shape is not a list of numbers"

typedef struct {
  guint rank;
  gint64 sizes[MAX_RANK], numbers[MAX_RANK];
  gboolean is_moving;
  const char *problem;
} Draft;

static void append(Draft *draft, gint64 size) {
  if (draft->rank == MAX_RANK)
    draft->problem = "it has too many axes";
  else
    draft->sizes[draft->rank++] = size;
}

static void append_dims(Draft *draft, Dims dims, guint first) {
  for (guint axis = first; axis < dims.rank; axis++)
    append(draft, dims.sizes[axis]);
}

static Dims source_dims(Ref ref, guint position) {
  return facts_of(ref_source(ref, position))->dims;
}

static void require(Draft *draft, gboolean holds, const char *problem) {
  if (!holds && draft->problem == NULL)
    draft->problem = problem;
}

/* The greatest value that an integer can have, whatever its variables are bound to. */
static gint64 greatest(Ref ref, gint64 position) {
  Node *value = element_at((Ref){ref.scope->converter->free, ref.id}, position).value;
  return scalar_is_integer(node_scalar(value)) && value->bounds.max < MAX_ELEMENTS
             ? (gint64)value->bounds.max
             : -1;
}

/* A list that is given as a source, or in old versions as every `stride`th number of the argument.
 */
static Draft list_of(Ref ref, guint source, guint stride) {
  Draft list = {0};
  const TraceNode *node = ref_node(ref);
  if (source >= node->n_src) {
    g_autoptr(GArray) numbers = form_numbers(node, NULL);
    require(&list, numbers->len > 0 || node->arg == NULL || node->arg[1] == ')', SYMBOLIC);
    for (guint i = source - 1; i < numbers->len; i += stride)
      append(&list, numbers_at(numbers, i));
    return list;
  }
  Ref given = ref_source(ref, source);
  gint64 count = facts_of(given)->type == TYPE_VOID || type_form(ref_node(given)->dtype).lanes == 0
                     ? 0
                     : dims_count(facts_of(given)->dims);
  for (gint64 i = 0; i < count && list.problem == NULL; i++) {
    gint64 number = 0;
    require(&list, constant_of(given, i, &number), SYMBOLIC);
    append(&list, number);
  }
  return list;
}

static void shape_buffer(Ref ref, TypeForm type, Draft *draft) {
  const TraceNode *node = ref_node(ref);
  g_autoptr(GArray) image = form_numbers(node, "shape");
  gint64 size = ANY_SIZE;
  Form first = node->n_src > 0 ? facts_of(ref_source(ref, 0))->form : FORM_DESCRIPTION;
  if (form_number(node, "size", &size) || first == FORM_DESCRIPTION || first == FORM_GROUP) {
    append(draft, image->len == 3 ? numbers_at(image, 0) * numbers_at(image, 1) * 4 : size);
    if (type.lanes > 1)
      append(draft, type.lanes);
    return;
  }
  Ref sizes = ref_source(ref, 0);
  for (gint64 i = 0;
       facts_of(sizes)->type != TYPE_VOID && i < MIN(dims_count(facts_of(sizes)->dims), MAX_RANK);
       i++) {
    gboolean is_argument = ref.scope->caller != NULL && ref.scope->kind == SCOPE_SCHEDULE;
    append(draft, is_argument && constant_of(sizes, i, &size) ? size : greatest(sizes, i));
  }
}

static void shape_expand(Ref ref, Draft *draft) {
  Dims source = source_dims(ref, 0);
  *draft = list_of(ref, 1, 1);
  if (ref.scope->converter->version & VERSION_LEADING_AXES) {
    append_dims(draft, source, 0);
    return;
  }
  require(draft, source.rank == draft->rank || source.rank == 0, MISFIT);
  for (guint axis = 0; axis < source.rank && draft->problem == NULL; axis++)
    require(draft, source.sizes[axis] == 1 || source.sizes[axis] == draft->sizes[axis], MISFIT);
}

static void shape_order(Ref ref, Form form, Draft *draft) {
  Dims source = source_dims(ref, 0);
  g_autoptr(GArray) numbers = form_numbers(ref_node(ref), NULL);
  guint64 seen = 0;
  require(draft, numbers->len == source.rank, MISFIT);
  for (guint axis = 0; axis < source.rank && draft->problem == NULL; axis++) {
    gint64 number = draft->numbers[axis] = numbers_at(numbers, axis);
    require(draft, form == FORM_FLIP || ((guint64)number < source.rank && !(seen >> number & 1)),
            MISFIT);
    seen |= G_GUINT64_CONSTANT(1) << (number & 63);
    append(draft, source.sizes[form == FORM_FLIP || draft->problem != NULL ? axis : number]);
  }
}

/* Offsets need not be numbers once they are sources of their own. */
static void shape_window(Ref ref, Form form, Draft *draft) {
  Dims source = source_dims(ref, 0);
  Draft first = list_of(ref, 1, 2);
  *draft = list_of(ref, 2, 2);
  gboolean is_sized = (ref.scope->converter->version & VERSION_SIZED_WINDOWS) != 0;
  require(draft, draft->rank == source.rank && (first.problem != NULL || first.rank == source.rank),
          MISFIT);
  require(draft, first.problem == NULL || (is_sized && ref_node(ref)->n_src > 2), SYMBOLIC);
  for (guint axis = 0; axis < draft->rank && draft->problem == NULL && first.problem == NULL;
       axis++) {
    gint64 offset = draft->numbers[axis] = first.sizes[axis];
    require(draft, ABS((Wide)offset) < MAX_ELEMENTS && ABS((Wide)draft->sizes[axis]) < MAX_ELEMENTS,
            MISFIT);
    if (!is_sized && draft->problem == NULL)
      draft->sizes[axis] += form == FORM_PAD ? offset + source.sizes[axis] : -offset;
  }
  draft->is_moving = first.problem != NULL;
}

/* Before sizes were given, a window that moves with the device is as wide as it is on the first. */
static void shape_moving_window(Ref ref, Form form, Draft *draft) {
  shape_window(facts_of(ref_source(ref, 0))->n_devices > 0 ? ref_on_device(ref, 0) : ref, form,
               draft);
  for (guint32 i = 1; i < ref_node(ref)->n_src; i++)
    draft->is_moving |= facts_of(ref_source(ref, i))->n_open > 0;
}

static void shape_view(Ref ref, Draft *draft) {
  const char *arg = ref_node(ref)->arg, *last = arg != NULL ? g_strrstr(arg, " then ") : NULL;
  g_autoptr(GArray) sizes =
      form_numbers(&(TraceNode){.arg = last != NULL ? last + 1 + strlen("then ") : arg}, "shape");
  require(draft, arg != NULL && (sizes->len > 0 || strstr(arg, "shape=()") != NULL), SYMBOLIC);
  for (guint i = 0; i < sizes->len; i++)
    append(draft, numbers_at(sizes, i));
}

/* As an argument it counted the slice's elements, and as a source it counts the buffer's. */
gboolean slice_offset(Ref slice, gint64 *offset) {
  g_autoptr(GArray) numbers = form_numbers(ref_node(slice), NULL);
  gboolean is_source = numbers->len < 2;
  *offset = is_source ? 0 : numbers_at(numbers, 1);
  if (is_source && (ref_node(slice)->n_src < 2 || !constant_of(ref_source(slice, 1), 0, offset)))
    return FALSE;
  if (*offset < 0 || *offset > MAX_ELEMENTS)
    return FALSE;
  *offset *= scalar_size(facts_of(is_source ? ref_source(slice, 0) : slice)->type);
  return TRUE;
}

static void shape_index(Ref ref, TypeForm type, Draft *draft) {
  const TraceNode *node = ref_node(ref);
  guint n_indices = index_count(ref);
  for (guint i = 1; i <= n_indices; i++)
    append_dims(draft, source_dims(ref, i), 0);
  Dims source = source_dims(ref, 0);
  if (index_is_of_image(ref)) {
    draft->rank = 0;
    append(draft, 4);
  } else if (type_form(trace_node(ref_trace(ref), node->src[0])->dtype).n_pointers > 1) {
    append_dims(draft, source, 2);
  } else {
    require(draft,
            n_indices <= source.rank || (n_indices == 1 && facts_of(ref_source(ref, 0))->is_memory),
            MISFIT);
    append_dims(draft, source, n_indices);
  }
}

static void shape_stage(Ref ref, Draft *draft) {
  for (guint32 i = 1; i < ref_node(ref)->n_src; i++) {
    require(draft, source_dims(ref, i).rank == 0 && facts_of(ref_source(ref, i))->type != TYPE_VOID,
            MISFIT);
    append(draft, draft->problem == NULL ? greatest(ref_source(ref, i), 0) + 1 : 0);
  }
  append_dims(draft, source_dims(ref, 0), 0);
}

static void broadcast(Draft *draft, Dims dims) {
  Draft old = *draft;
  draft->rank = MAX(old.rank, dims.rank);
  for (guint back = 1; back <= draft->rank; back++) {
    gint64 a = back <= old.rank ? old.sizes[old.rank - back] : 1;
    gint64 b = back <= dims.rank ? dims.sizes[dims.rank - back] : 1;
    require(draft, a == b || a == 1 || b == 1, MISFIT);
    draft->sizes[draft->rank - back] = a == 1 ? b : a;
  }
}

static void shape_bitcast(Ref ref, const Facts *facts, TypeForm type, Draft *draft) {
  const Facts *source = facts_of(ref_source(ref, 0));
  append_dims(draft, source->dims, 0);
  if (source->type == TYPE_VOID || facts->type == TYPE_VOID)
    return;
  if (type.is_pointer) {
    gint64 bytes = dims_count(source->dims) * scalar_size(source->type);
    draft->rank = 0;
    if (source->dims.rank > 0 && source->form != FORM_INDEX && source->form != FORM_CAST)
      append(draft, bytes / scalar_size(facts->type) / MAX(type.lanes, 1));
    if (type.lanes > 1)
      append(draft, type.lanes);
  } else if (facts->form == FORM_BITCAST && draft->rank > 0) {
    gint64 bytes = draft->sizes[draft->rank - 1] * scalar_size(source->type);
    require(draft, bytes % scalar_size(facts->type) == 0, MISFIT);
    draft->sizes[draft->rank - 1] = bytes / scalar_size(facts->type);
  }
}

/* `numbers` says of each of the source's axes whether it is reduced. */
static void shape_reduce(Ref ref, TypeForm type, Draft *draft) {
  const TraceNode *node = ref_node(ref);
  Dims source = source_dims(ref, 0);
  g_autoptr(GArray) axes = form_numbers(node, "axes");
  gint64 leading = 0;
  form_number(node, "leading", &leading);
  require(draft, (guint64)leading <= source.rank, MISFIT);
  for (guint i = 0; i < axes->len; i++) {
    require(draft, (guint64)numbers_at(axes, i) < source.rank, MISFIT);
    draft->numbers[(guint64)numbers_at(axes, i) % MAX_RANK] = TRUE;
  }
  for (guint axis = 0; axis < source.rank; axis++) {
    if (axis >= leading)
      append(draft, draft->numbers[axis] ? 1 : source.sizes[axis]);
    draft->numbers[axis] |= axis < leading;
  }
  if (type_form(ref_node(ref_source(ref, 0))->dtype).lanes > type.lanes) {
    require(draft, type.lanes > 0 && dims_count(source) % type.lanes == 0, MISFIT);
    draft->rank = 0;
  }
}

/* `numbers` says into how many parts each axis is split. */
static void shape_unshard(Ref ref, Draft *draft) {
  g_autoptr(GArray) axes = form_numbers(ref_node(ref), NULL);
  const Facts *source = facts_of(ref_source(ref, 0));
  append_dims(draft, source->dims, 0);
  for (guint i = 0; i < axes->len && draft->problem == NULL; i++) {
    guint64 axis = (guint64)numbers_at(axes, i);
    gint64 parts =
        1 + i < ref_node(ref)->n_src ? greatest(ref_source(ref, 1 + i), 0) + 1 : source->n_devices;
    require(draft,
            axis < draft->rank && parts > 0 && parts < MAX_LANES &&
                draft->sizes[axis] < MAX_ELEMENTS / parts,
            MISFIT);
    if (draft->problem == NULL)
      draft->sizes[axis] *= draft->numbers[axis] = parts;
  }
}

static void shape_stack(Ref ref, Draft *draft) {
  const TraceNode *node = ref_node(ref);
  Draft part = {0};
  for (guint32 i = 0; i < node->n_src; i++)
    broadcast(&part, source_dims(ref, i));
  draft->problem = part.problem;
  append(draft, node->n_src);
  append_dims(draft, (Dims){part.rank, part.sizes}, 0);
}

static void shape_wmma(Ref ref, Draft *draft) {
  for (guint i = 0; i < 3; i++)
    broadcast(draft, (Dims){MAX(source_dims(ref, i).rank, 1) - 1, source_dims(ref, i).sizes});
  if (source_dims(ref, 0).rank > 0)
    append_dims(draft, source_dims(ref, 2), MAX(source_dims(ref, 2).rank, 1) - 1);
}

static void shape_constant(Ref ref, TypeForm type, Draft *draft) {
  const TraceNode *node = ref_node(ref);
  if (node->n_src > 0 && facts_of(ref_source(ref, 0))->form == FORM_VIEW) {
    append_dims(draft, source_dims(ref, 0), 0);
  } else if (node->arg != NULL && *node->arg == '(' && type.lanes == 1) {
    g_autoptr(GArray) numbers = form_numbers(node, NULL);
    append(draft, numbers->len);
  }
}

static void shape_slice(Ref ref, Draft *draft) {
  g_autoptr(GArray) numbers = form_numbers(ref_node(ref), NULL);
  append(draft, numbers->len > 0 ? numbers_at(numbers, 0) : -1);
}

static void shape_arithmetic(Ref ref, Draft *draft) {
  for (guint32 i = 0; i < ref_node(ref)->n_src; i++)
    broadcast(draft, source_dims(ref, i));
}

static void shape_by_form(Ref ref, const Facts *facts, TypeForm type, Draft *draft) {
  const TraceNode *node = ref_node(ref);
  switch (facts->form) {
  case FORM_CONST:
    shape_constant(ref, type, draft);
    return;
  case FORM_PARAM:
  case FORM_BUFFER:
    shape_buffer(ref, type, draft);
    return;
  case FORM_RESHAPE:
    *draft = list_of(ref, 1, 1);
    return;
  case FORM_EXPAND:
    shape_expand(ref, draft);
    return;
  case FORM_PERMUTE:
  case FORM_FLIP:
    shape_order(ref, facts->form, draft);
    return;
  case FORM_PAD:
  case FORM_SHRINK:
    shape_moving_window(ref, facts->form, draft);
    return;
  case FORM_VIEW:
    shape_view(ref, draft);
    return;
  case FORM_SLICE:
    shape_slice(ref, draft);
    return;
  case FORM_INDEX:
    shape_index(ref, type, draft);
    return;
  case FORM_STAGE:
    shape_stage(ref, draft);
    return;
  case FORM_ALU:
    shape_arithmetic(ref, draft);
    return;
  case FORM_CAST:
  case FORM_BITCAST:
    shape_bitcast(ref, facts, type, draft);
    return;
  case FORM_REDUCE:
    shape_reduce(ref, type, draft);
    return;
  case FORM_WMMA:
    shape_wmma(ref, draft);
    return;
  case FORM_STACK:
    shape_stack(ref, draft);
    return;
  case FORM_UNSHARD:
    shape_unshard(ref, draft);
    return;
  case FORM_CAT:
  case FORM_GEP:
  case FORM_UNROLL:
  case FORM_CONTRACT:
    if (type.lanes * type.n_pointers > 1)
      append(draft, (gint64)type.lanes * type.n_pointers);
    return;
  default:
    if (node->n_src > 0 && facts->form >= FORM_SAME && facts->form <= FORM_AFTER)
      append_dims(draft, source_dims(ref, facts->form == FORM_ASSIGN), 0);
  }
}

static gboolean is_too_large(const Draft *draft) {
  Wide count = 1;
  for (guint axis = 0; axis < draft->rank && count < MAX_ELEMENTS; axis++)
    count *= draft->sizes[axis] < 0 ? MAX_ELEMENTS : MAX(draft->sizes[axis], 1);
  return count >= MAX_ELEMENTS;
}

static const char *problem_of_sources(Ref ref, Form form) {
  gboolean follows_all =
      form == FORM_ALU || form == FORM_STACK || form == FORM_WMMA || form == FORM_CAT;
  if (!follows_all && (form < FORM_RESHAPE || form > FORM_AFTER))
    return NULL;
  for (guint32 i = 0; i < (follows_all ? ref_node(ref)->n_src : MIN(ref_node(ref)->n_src, 1));
       i++) {
    const Facts *source = facts_of(ref_source(ref, i));
    if (source->problem != NULL)
      return source->problem;
    if (source->type == TYPE_VOID && form != FORM_AFTER && form != FORM_GEP &&
        form != FORM_UNROLL && form != FORM_CONTRACT && form != FORM_VIEW)
      return "it takes the value of something that has none";
  }
  return NULL;
}

const char *find_shape(Ref ref, Facts *facts, TypeForm type) {
  Draft draft = {.problem = problem_of_sources(ref, facts->form)};
  if (draft.problem == NULL)
    shape_by_form(ref, facts, type, &draft);
  require(&draft, !is_too_large(&draft), "its shape is negative or huge");
  if (draft.problem != NULL)
    return draft.problem;
  Dims dims = {draft.rank, draft.sizes};
  if (facts->form == FORM_RESHAPE && dims_count(dims) != dims_count(source_dims(ref, 0)))
    return MISFIT;
  if (type.lanes > 1 && !type.is_pointer) {
    dims.rank = 1;
    draft.sizes[0] = type.lanes;
  }
  Arena *arena = ref.scope->converter->arena;
  facts->dims = (Dims){dims.rank, arena_copy(arena, draft.sizes, dims.rank * sizeof(gint64))};
  gboolean has_numbers = (facts->form >= FORM_PERMUTE && facts->form <= FORM_SHRINK) ||
                         facts->form == FORM_REDUCE || facts->form == FORM_UNSHARD;
  facts->numbers = has_numbers ? arena_copy(arena, draft.numbers, sizeof draft.numbers) : NULL;
  facts->is_moving = draft.is_moving;
  return NULL;
}
