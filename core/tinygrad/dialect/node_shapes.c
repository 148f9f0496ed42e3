/* What tinygrad's `.shape` gives for a node, in the version that recorded it.
 *
 * This is for people to read, so variables stay symbolic. The translation has shapes of its own, in
 * shapes.c, which are numbers and mean the same in every version. */

#include <string.h>

#include "core/dialect/sizes.h"
#include "core/tinygrad/dialect/forms.h"

typedef const TraceShape *ShapeRule(Shapes *shapes, const TraceNode *node);

static const TraceNode *source_of(const Shapes *shapes, const TraceNode *node, guint position) {
  return trace_node(shapes->trace, node->src[position]);
}

static const TraceShape *source_shape(const Shapes *shapes, const TraceNode *node, guint position) {
  return position < node->n_src ? shapes_known(shapes, node->src[position]) : NULL;
}

static const TraceShape *one_axis(Shapes *shapes, gint64 size) {
  return draft_finish(shapes, &(ShapeDraft){1, FALSE, {size_number(size)}});
}

static gboolean is_void(const TraceNode *node) {
  return g_str_equal(node->dtype, "void");
}

/* Lists of sizes */

static void add_numbers(ShapeDraft *draft, const TraceNode *node, const char *key, guint first,
                        guint stride) {
  g_autoptr(GArray) numbers = form_numbers(node, key);
  for (guint i = first; i < numbers->len; i += stride)
    draft_add(draft, size_number(numbers_at(numbers, i)));
}

/* A list that is given as a source, or in old versions as every `stride`th number of the argument.
 */
static ShapeDraft list_of(Shapes *shapes, const TraceNode *node, guint position, guint stride) {
  ShapeDraft list = {0};
  if (position >= node->n_src) {
    add_numbers(&list, node, NULL, position - 1, stride);
    list.is_wrong |= list.rank == 0 && (node->arg == NULL || !g_str_has_prefix(node->arg, "()"));
    return list;
  }
  const TraceNode *given = source_of(shapes, node, position);
  if (g_str_equal(given->op, "STACK") || g_str_equal(given->op, "VECTORIZE"))
    for (guint32 i = 0; i < given->n_src && !list.is_wrong; i++)
      draft_add(&list, size_of_node(shapes, given->src[i]));
  else if (given->arg != NULL && *given->arg == '(' && g_str_has_suffix(given->op, "CONST"))
    add_numbers(&list, given, NULL, 0, 1);
  else
    for (guint i = is_void(given) ? 0 : type_form(given->dtype).lanes; i > 0 && !list.is_wrong; i--)
      draft_add(&list, size_of_node(shapes, node->src[position]));
  return list;
}

/* Leaves */

static const TraceShape *none(Shapes *shapes, const TraceNode *node) {
  return NULL;
}

static const TraceShape *scalar(Shapes *shapes, const TraceNode *node) {
  return &scalar_shape;
}

static const TraceShape *unless_void(Shapes *shapes, const TraceNode *node) {
  return is_void(node) ? NULL : &scalar_shape;
}

static const TraceShape *lanes(Shapes *shapes, const TraceNode *node) {
  guint count = type_form(node->dtype).lanes;
  return count > 1 ? one_axis(shapes, count) : &scalar_shape;
}

/* A constant was once a tensor only if it had a device. */
static const TraceShape *if_placed(Shapes *shapes, const TraceNode *node) {
  for (guint32 i = 0; i < node->n_src; i++)
    if (g_str_equal(source_of(shapes, node, i)->op, "DEVICE") ||
        source_shape(shapes, node, i) != NULL)
      return g_str_equal(source_of(shapes, node, i)->op, "VIEW") ? source_shape(shapes, node, i)
                                                                 : &scalar_shape;
  return NULL;
}

static const TraceShape *buffer(Shapes *shapes, const TraceNode *node) {
  ShapeDraft draft = {0};
  if (strchr(node->dtype, '<') == NULL && node->n_src > 0 &&
      form_of(source_of(shapes, node, 0)) != FORM_DESCRIPTION) {
    draft = list_of(shapes, node, 0, 1);
    return draft_finish(shapes, &draft);
  }
  if (g_str_equal(node->op, "PARAM"))
    add_numbers(&draft, node, "shape", 0, 1);
  if (draft.rank == 0)
    add_numbers(&draft, node, "size", 0, 1);
  if (g_str_has_prefix(node->op, "DEFINE_") && !(shapes->version & VERSION_FEW_SHAPES))
    draft_add_shape(&draft, lanes(shapes, node), 0);
  return draft_finish(shapes, &draft);
}

static const TraceShape *binary(Shapes *shapes, const TraceNode *node) {
  return node->arg != NULL && *node->arg == '<'
             ? one_axis(shapes, CLAMP(g_ascii_strtoll(node->arg + 1, NULL, 10), 0, G_MAXINT64))
             : NULL;
}

static const TraceShape *slice(Shapes *shapes, const TraceNode *node) {
  g_autoptr(GArray) numbers = form_numbers(node, NULL);
  if (node->n_src > 0 && g_str_equal(source_of(shapes, node, 0)->op, "INDEX") &&
      !(shapes->version & VERSION_FEW_SHAPES))
    return &scalar_shape;
  return numbers->len > 0 ? one_axis(shapes, numbers_at(numbers, 0)) : NULL;
}

/* Those that keep a shape */

static const TraceShape *first(Shapes *shapes, const TraceNode *node) {
  return source_shape(shapes, node, 0);
}

static const TraceShape *third(Shapes *shapes, const TraceNode *node) {
  return source_shape(shapes, node, 2);
}

static const TraceShape *any(Shapes *shapes, const TraceNode *node) {
  for (guint32 i = 0; i < node->n_src; i++)
    if (source_shape(shapes, node, i) != NULL)
      return source_shape(shapes, node, i);
  return NULL;
}

static const TraceShape *broadcast(Shapes *shapes, const TraceShape *a, const TraceShape *b) {
  if (a == NULL || b == NULL)
    return NULL;
  const TraceShape *longer = a->rank >= b->rank ? a : b, *shorter = longer == a ? b : a;
  if (shorter->rank == 0 || a == b)
    return longer;
  ShapeDraft draft = {0};
  gboolean grows = FALSE;
  draft_add_shape(&draft, longer, 0);
  for (guint axis = 0; axis < shorter->rank; axis++) {
    TraceSize *size = &draft.sizes[longer->rank - shorter->rank + axis],
              other = shorter->sizes[axis];
    if (size_is(other, 1) || size_equal(*size, other))
      continue;
    if (!size_is(*size, 1))
      draft.is_wrong |= size->text == NULL && other.text == NULL;
    else
      *size = other;
    grows = TRUE;
  }
  return grows ? draft_finish(shapes, &draft) : longer;
}

static const TraceShape *elementwise(Shapes *shapes, const TraceNode *node) {
  const TraceShape *shape = first(shapes, node);
  for (guint32 i = 1; i < node->n_src; i++)
    shape = broadcast(shapes, shape, source_shape(shapes, node, i));
  return shape;
}

static const TraceShape *custom(Shapes *shapes, const TraceNode *node) {
  const TraceShape *shape = is_void(node) ? NULL : any(shapes, node);
  for (guint32 i = 0; i < node->n_src; i++)
    if (source_shape(shapes, node, i) != NULL)
      shape = broadcast(shapes, shape, source_shape(shapes, node, i));
  return shape;
}

static const TraceShape *vector_cast(Shapes *shapes, const TraceNode *node) {
  TypeForm type = type_form(node->dtype);
  const char *from = node->n_src > 0 ? source_of(shapes, node, 0)->dtype : "";
  gboolean was_pointer = strchr(from, '<') != NULL && !g_str_has_prefix(from, "image");
  return type.lanes > 1 || (was_pointer && !type.is_pointer) ? lanes(shapes, node)
                                                             : first(shapes, node);
}

/* The types that we lack are all of one byte. */
static gint64 element_bytes(const char *dtype) {
  TypeForm type = type_form(dtype);
  return (gint64)(type.scalar != TYPE_VOID ? scalar_size(type.scalar) : 1) * MAX(type.lanes, 1);
}

static const TraceShape *bitcast(Shapes *shapes, const TraceNode *node) {
  const TraceShape *source = first(shapes, node);
  if (source == NULL || source->rank == 0)
    return source;
  ShapeDraft draft = {0};
  draft_add_shape(&draft, source, 0);
  TraceSize *last = &draft.sizes[draft.rank - 1];
  TraceSize bytes =
      size_multiply(shapes, *last, size_number(element_bytes(source_of(shapes, node, 0)->dtype)));
  *last = size_divide(shapes, bytes, size_number(element_bytes(node->dtype)));
  return draft_finish(shapes, &draft);
}

static const TraceShape *member(Shapes *shapes, const TraceNode *node) {
  const TraceNode *tuple = node->n_src > 0 ? source_of(shapes, node, 0) : node;
  gint64 position;
  if (form_of(tuple) == FORM_FUNCTION)
    tuple = source_of(shapes, tuple, 0);
  return form_number(node, NULL, &position) && position >= 0 && position < tuple->n_src
             ? source_shape(shapes, tuple, (guint)position)
             : NULL;
}

/* Movement */

static const TraceShape *reshape(Shapes *shapes, const TraceNode *node) {
  ShapeDraft draft = list_of(shapes, node, 1, 1);
  return draft_finish(shapes, &draft);
}

static const TraceShape *prepend(Shapes *shapes, const TraceNode *node) {
  ShapeDraft draft = list_of(shapes, node, 1, 1);
  draft_add_shape(&draft, first(shapes, node), 0);
  return draft_finish(shapes, &draft);
}

static const TraceShape *permute(Shapes *shapes, const TraceNode *node) {
  const TraceShape *source = first(shapes, node);
  g_autoptr(GArray) axes = form_numbers(node, NULL);
  ShapeDraft draft = {.is_wrong = source == NULL || axes->len != source->rank};
  for (guint i = 0; i < axes->len && !draft.is_wrong; i++) {
    guint64 axis = (guint64)numbers_at(axes, i);
    if (axis >= source->rank)
      return NULL;
    draft_add(&draft, source->sizes[axis]);
  }
  return draft_finish(shapes, &draft);
}

static const TraceShape *window(Shapes *shapes, const TraceNode *node) {
  const TraceShape *source = first(shapes, node);
  ShapeDraft before = list_of(shapes, node, 1, 2), draft = list_of(shapes, node, 2, 2);
  if (source == NULL || before.is_wrong || before.rank != source->rank ||
      draft.rank != source->rank)
    return NULL;
  gboolean pads = g_str_equal(node->op, "PAD");
  for (guint axis = 0; axis < draft.rank && !(shapes->version & VERSION_SIZED_WINDOWS); axis++) {
    TraceSize rest = size_add(shapes, draft.sizes[axis], before.sizes[axis], pads ? 1 : -1);
    draft.sizes[axis] = pads ? size_add(shapes, source->sizes[axis], rest, 1) : rest;
  }
  return draft_finish(shapes, &draft);
}

static const TraceShape *view(Shapes *shapes, const TraceNode *node) {
  const char *last = node->arg != NULL ? g_strrstr(node->arg, " then ") : NULL;
  const TraceNode outer = {.arg = last != NULL ? last + strlen(" then ") : node->arg};
  ShapeDraft draft = {0};
  add_numbers(&draft, &outer, "shape", 0, 1);
  return draft.rank > 0 || (outer.arg != NULL && strstr(outer.arg, "shape=()") != NULL)
             ? draft_finish(shapes, &draft)
             : NULL;
}

/* The number of devices is on the nearest node that names them. */
static guint count_devices(const Shapes *shapes, const TraceNode *node) {
  enum { MAX_VISITS = 10000 };
  g_autoptr(GArray) queue = g_array_append_vals(ids_new(), node->src, 1);
  g_autoptr(IdMap) seen = id_map_new();
  for (guint i = 0; i < MIN(queue->len, MAX_VISITS); i++) {
    const TraceNode *below = trace_node(shapes->trace, ids_at(queue, i));
    guint count =
        g_str_equal(below->op, "MSTACK") ? below->n_src : form_devices(shapes->trace, below);
    if (count > 0)
      return count;
    for (guint32 j = 0; j < below->n_src; j++)
      if (id_map_add(seen, below->src[j], 0))
        ids_add(queue, below->src[j]);
  }
  return 1;
}

static const TraceShape *unshard(Shapes *shapes, const TraceNode *node) {
  g_autoptr(GArray) axes = form_numbers(node, NULL);
  ShapeDraft draft = {0};
  draft_add_shape(&draft, first(shapes, node), 0);
  for (guint i = 0; i < axes->len; i++) {
    guint64 axis = (guint64)numbers_at(axes, i);
    if (axis >= draft.rank)
      return NULL;
    TraceSize parts = 1 + i < node->n_src ? size_spanned_by(shapes, node->src[1 + i])
                                          : size_number(count_devices(shapes, node));
    draft.sizes[axis] = size_multiply(shapes, draft.sizes[axis], parts);
  }
  return draft_finish(shapes, &draft);
}

/* Loops and lanes */

static const TraceShape *gather(Shapes *shapes, const TraceNode *node) {
  ShapeDraft draft = {0};
  for (guint32 i = 1; i < node->n_src; i++)
    draft_add_shape(&draft, source_shape(shapes, node, i), 0);
  draft_add_shape(&draft, first(shapes, node), node->n_src - 1);
  return draft_finish(shapes, &draft);
}

static const TraceShape *part(Shapes *shapes, const TraceNode *node) {
  const TraceShape *source = first(shapes, node);
  if (strchr(node->dtype, '<') == NULL || source == NULL || source->rank == node->n_src - 1)
    return NULL;
  ShapeDraft draft = {0};
  draft_add_shape(&draft, source, node->n_src - 1);
  return draft_finish(shapes, &draft);
}

static const TraceShape *stage(Shapes *shapes, const TraceNode *node) {
  ShapeDraft draft = {0};
  for (guint32 i = 1; i < node->n_src; i++)
    draft_add(&draft, size_spanned_by(shapes, node->src[i]));
  if (!(shapes->version & VERSION_FEW_SHAPES))
    draft_add_shape(&draft, first(shapes, node), 0);
  return draft_finish(shapes, &draft);
}

static const TraceShape *stack(Shapes *shapes, const TraceNode *node) {
  if (node->n_src == 0 || strchr(node->dtype, '<') != NULL)
    return node->n_src == 0 ? &scalar_shape : first(shapes, node);
  ShapeDraft draft = {1, FALSE, {size_number(node->n_src)}};
  draft_add_shape(&draft, first(shapes, node), 0);
  return draft_finish(shapes, &draft);
}

static const TraceShape *pick(Shapes *shapes, const TraceNode *node) {
  g_autoptr(GArray) picked = form_numbers(node, NULL);
  return picked->len > 1 ? one_axis(shapes, picked->len) : &scalar_shape;
}

static const TraceShape *reduce(Shapes *shapes, const TraceNode *node) {
  g_autoptr(GArray) axes = form_numbers(node, "axes");
  const TraceShape *source = first(shapes, node);
  gint64 leading = 0;
  if (!form_number(node, "leading", &leading) && axes->len == 0 && g_str_equal(node->op, "REDUCE"))
    return lanes(shapes, node);
  if (source == NULL || leading < 0 || leading > source->rank)
    return NULL;
  ShapeDraft draft = {0};
  draft_add_shape(&draft, source, (guint)leading);
  for (guint i = 0; i < axes->len; i++) {
    if ((guint64)numbers_at(axes, i) >= draft.rank)
      return NULL;
    draft.sizes[numbers_at(axes, i)] = size_number(1);
  }
  return draft_finish(shapes, &draft);
}

static const TraceShape *wmma(Shapes *shapes, const TraceNode *node) {
  const TraceShape *tiles = &scalar_shape, *operand = NULL;
  TraceShape leading[3];
  for (guint i = 0; i < G_N_ELEMENTS(leading); i++) {
    if ((operand = source_shape(shapes, node, i)) == NULL)
      return NULL;
    leading[i] = (TraceShape){MAX(operand->rank, 1) - 1, operand->sizes};
    tiles = broadcast(shapes, tiles, &leading[i]);
  }
  ShapeDraft draft = {.is_wrong = operand->rank == 0};
  draft_add_shape(&draft, tiles, 0);
  draft_add_shape(&draft, operand, leading[2].rank);
  return draft_finish(shapes, &draft);
}

/* The table */

/* Up to 0.12, only tensors had shapes. In 0.13 a vector has its lanes. Then those became axes. */
typedef enum { ERA_TENSORS, ERA_VECTORS, ERA_AXES, N_ERAS } Era;

/* clang-format off */
static const struct Row {
  const char *ops;
  ShapeRule *rules[N_ERAS];
} ROWS[] = {
    {"CONST DEFINE_VAR",                       {if_placed, lanes, scalar}},
    {"BIND",                                   {if_placed, scalar, scalar}},
    {"VCONST CONTRACT UNROLL CAT VCAT",        {none, lanes, lanes}},
    {"RANGE SPECIAL GETADDR",                  {none, scalar, scalar}},
    {"PARAM BUFFER DEFINE_GLOBAL DEFINE_LOCAL DEFINE_REG", {buffer, buffer, buffer}},
    {"BINARY",                                 {none, binary, binary}},
    {"BUFFER_VIEW SLICE",                      {slice, slice, slice}},
    {"CALL INS",                               {none, none, unless_void}},
    {"CUSTOM CUSTOMI",                         {none, none, custom}},
    {"GETTUPLE",                               {member, member, member}},
    {"MSTACK MSELECT DETACH CONTIGUOUS CONTIGUOUS_BACKWARD FUSE AFTER COPY ALLREDUCE FLIP NOOP",
                                               {first, first, first}},
    {"LOAD",                                   {none, first, first}},
    {"END",                                    {first, none, first}},
    {"STORE",                                  {any, elementwise, first}},
    {"GROUP",                                  {any, elementwise, none}},
    {"SINK ASSIGN",                            {any, none, none}},
    {"CAST",                                   {first, vector_cast, first}},
    {"BITCAST",                                {bitcast, bitcast, bitcast}},
    {"ADD SUB MUL FDIV IDIV MOD CDIV CMOD FLOORDIV FLOORMOD MAX POW AND OR XOR SHL SHR THREEFRY "
     "CMPLT CMPNE CMPEQ WHERE MULACC NEG EXP2 LOG2 SIN SQRT RECIP RECIPROCAL TRUNC",
                                               {any, elementwise, elementwise}},
    {"RESHAPE",                                {reshape, reshape, reshape}},
    {"EXPAND",                                 {reshape, reshape, prepend}},
    {"PERMUTE",                                {permute, permute, permute}},
    {"PAD SHRINK",                             {window, window, window}},
    {"VIEW",                                   {view, view, view}},
    {"MULTI UNSHARD",                          {unshard, unshard, unshard}},
    {"INDEX",                                  {part, gather, gather}},
    {"BUFFERIZE STAGE",                        {stage, stage, stage}},
    {"VECTORIZE STACK",                        {none, stack, stack}},
    {"GEP",                                    {none, pick, pick}},
    {"REDUCE",                                 {first, reduce, reduce}},
    {"REDUCE_AXIS",                            {reduce, reduce, reduce}},
    {"WMMA SHAPED_WMMA",                       {first, third, wmma}},
};
/* clang-format on */

static const struct Row *row_of(const char *op) {
  static GHashTable *by_name;
  if (g_once_init_enter(&by_name)) {
    GHashTable *rows = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (guint i = 0; i < G_N_ELEMENTS(ROWS); i++) {
      g_autofree char **names = g_strsplit(ROWS[i].ops, " ", -1);
      for (char **name = names; *name != NULL; name++)
        g_hash_table_insert(rows, *name, (gpointer)&ROWS[i]);
    }
    g_once_init_leave(&by_name, rows);
  }
  return g_hash_table_lookup(by_name, op);
}

static const TraceShape *shape_of(Shapes *shapes, const TraceNode *node) {
  const struct Row *row = row_of(node->op);
  Era era = shapes->version & VERSION_LEADING_AXES ? ERA_AXES
            : shapes->version & VERSION_FEW_SHAPES ? ERA_TENSORS
                                                   : ERA_VECTORS;
  return row != NULL ? row->rules[era](shapes, node) : NULL;
}

const ShapeRules tinygrad_shape_rules = {version_of, shape_of};
