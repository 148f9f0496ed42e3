/* Terms as nodes of memory, lanes, loops and tensors, and as nodes like a matched one. The sources
 * and the argument are gathered from lists, the type follows from them, and the verifier decides
 * whether that is a node. */
#include "core/ir/arg.h"
#include "core/ir/build.h"
#include "core/ir/graph.h"
#include "core/ir/lanes.h"
#include "core/rewrite/term.h"

/* Most nodes have so few sources, and words of argument, that these need no allocation. */
enum { FEW = 8 };

typedef struct {
  Op op;
  DType wanted;
  guint n_src, n_words;
  Node **src, *few_sources[FEW];
  gint64 *words, few_words[FEW];
} Parts;

static void parts_init(Parts *parts, Op op, DType wanted) {
  parts->op = op;
  parts->wanted = wanted;
  parts->n_src = parts->n_words = 0;
  parts->src = parts->few_sources;
  parts->words = parts->few_words;
}

static void parts_clear(Parts *parts) {
  if (parts->src != parts->few_sources)
    g_free(parts->src);
  if (parts->words != parts->few_words)
    g_free(parts->words);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Parts, parts_clear)

/* `items`, with room for one more than `count`. It doubles at each power of two. */
static gpointer with_room(gpointer items, guint count, gsize size) {
  if (count < FEW || (count & (count - 1)) != 0)
    return items;
  return count == FEW ? memcpy(g_malloc_n(2 * (gsize)FEW, size), items, FEW * size)
                      : g_realloc_n(items, 2 * (gsize)count, size);
}

static void add_source(Parts *parts, Node *node) {
  parts->src = with_room(parts->src, parts->n_src, sizeof(Node *));
  parts->src[parts->n_src++] = node;
}

static void add_word(Parts *parts, gint64 word) {
  parts->words = with_room(parts->words, parts->n_words, sizeof word);
  parts->words[parts->n_words++] = word;
}

/* Sources */

/* The type that the op wants for its next source, given the earlier ones. */
static DType next_source_type(const Parts *parts) {
  Op op = parts->op;
  if ((op == OP_LOAD || op == OP_STORE) && parts->n_src == 1)
    return dtype_pointee(parts->src[0]->dtype);
  if (op == OP_INDEX && parts->n_src == 2)
    return dtype_vector(TYPE_BOOL, parts->src[1]->dtype.lanes);
  if (op == OP_ELEMENT && parts->n_src == 1)
    return dtype_scalar(TYPE_BOOL);
  if (op != OP_VECTORIZE)
    return UNKNOWN_TYPE;
  return parts->n_src > 0 ? parts->src[0]->dtype
                          : dtype_with_lanes(parts->wanted, parts->wanted.lanes != 0);
}

static gboolean take_source(Attempt *attempt, const Item *item, gpointer parts) {
  Node *node = build_item(attempt, item, (Place){next_source_type(parts)});
  if (node != NULL)
    add_source(parts, node);
  return node != NULL;
}

/* Arguments */

static gboolean take_value(Attempt *attempt, const Item *item, Parts *parts) {
  DType lane = dtype_with_lanes(parts->wanted, parts->wanted.lanes != 0);
  Node *constant = build_item(attempt, item, (Place){lane});
  if (constant == NULL)
    return FALSE;
  if (constant->op != OP_CONST || (parts->n_src > 0 && !dtype_equal(constant->dtype, lane)))
    return cannot(attempt, "the values of a VCONST are constants of one type");
  parts->wanted = constant->dtype;
  add_source(parts, constant);
  add_word(parts, node_value(constant).i);
  return TRUE;
}

static gboolean take_word(Attempt *attempt, const Item *item, gpointer data) {
  Parts *parts = data;
  Item computed = *item;
  Number number;
  if (parts->op == OP_VCONST)
    return take_value(attempt, item, parts);
  if (item->term != NULL && item->term->kind >= TERM_BINDING && item->term->kind <= TERM_ITEM &&
      !term_item(attempt, item->term, &computed))
    return FALSE;
  if (computed.node != NULL && computed.node->op != OP_CONST &&
      op_in(parts->op, OPS_BETWEEN(RESHAPE, SHRINK))) {
    g_autoptr(GPtrArray) sources = g_ptr_array_new();
    for (guint i = 0; i < parts->n_src; i++)
      g_ptr_array_add(sources, node_key(parts->src[i]));
    add_word(parts, arg_word_for_dim(sources, (Dim){0, computed.node}));
    if (sources->len > parts->n_src)
      add_source(parts, computed.node);
    return TRUE;
  }
  if (!item_number(attempt, &computed, &number))
    return FALSE;
  add_word(parts, (gint64)number.integer);
  return (!number.is_float && number.integer >= -MAX_DIM && number.integer <= MAX_DIM) ||
         cannot(attempt, "a size, an axis or a lane must be an integer of moderate size");
}

/* Nodes */

static DType joined_type(const Parts *parts) {
  guint64 lanes = 0;
  for (guint i = 0; i < parts->n_src; i++)
    lanes += (guint64)parts->src[i]->dtype.lanes *
             (parts->op == OP_PTRCAT ? parts->src[i]->dtype.width : 1);
  DType dtype = dtype_with_lanes(parts->src[0]->dtype, (guint)MIN(lanes, MAX_LANES + 1));
  dtype.width = parts->op == OP_PTRCAT ? 1 : dtype.width;
  return dtype;
}

static DType type_of_parts(const Parts *parts) {
  const OpSet passing =
      OPS_BETWEEN(BIND, RANGE) | OPS_BETWEEN(RESHAPE, ELEMENT) | OPS(AFTER) | OPS(REDUCE);
  if (parts->n_src < MAX(op_info(parts->op)->min_sources, 1))
    return dtype_scalar(TYPE_VOID);
  DType first = parts->src[0]->dtype;
  if (parts->op == OP_INDEX)
    return dtype_with_lanes(first, parts->src[1]->dtype.lanes);
  if (parts->op == OP_LOAD)
    return dtype_pointee(first);
  if (parts->op == OP_WMMA)
    return parts->src[2]->dtype;
  if (op_in(parts->op, OPS_BETWEEN(VECTORIZE, PTRCAT)))
    return joined_type(parts);
  return op_in(parts->op, passing) ? first : dtype_scalar(TYPE_VOID);
}

static Node *picked_node(Attempt *attempt, const Parts *parts, const gint64 *lanes, guint count) {
  Node *vector = parts->n_src == 1 ? parts->src[0] : NULL;
  if (vector == NULL || node_scalar(vector) == TYPE_VOID || vector->shape->rank != 0)
    return complain(attempt, "only a vector has lanes to pick");
  gboolean has_them = count >= 1 && count <= MAX_LANES / vector->dtype.width;
  for (guint i = 0; i < count; i++)
    has_them &= (guint64)lanes[i] < vector->dtype.lanes;
  return has_them ? lanes_pick(attempt->store, vector, lanes, count)
                  : complain(attempt, "it picks no lane, or one that the vector lacks");
}

static Node *new_node(Attempt *attempt, const Parts *parts) {
  if (parts->op == OP_GEP)
    return picked_node(attempt, parts, parts->words, parts->n_words);
  if (parts->op != OP_VCONST)
    return checked_node(attempt, &(NodeSpec){parts->op, type_of_parts(parts), parts->n_src,
                                             parts->n_words, parts->src, parts->words});
  if (parts->n_words == 0 || parts->n_words > MAX_LANES)
    return complain(attempt, "a VCONST has too many values, or none");
  return build_vconst(attempt->store, dtype_with_lanes(parts->wanted, parts->n_words),
                      (const Value *)parts->words);
}

static gboolean has_same_source_types(Node *like, const Parts *parts) {
  gboolean same = like->n_src == parts->n_src;
  for (guint i = 0; same && i < parts->n_src; i++)
    same = dtype_equal(like->src[i]->dtype, parts->src[i]->dtype);
  return same;
}

/* The type that a node would have on other sources. */
static DType type_like(Node *like, const Parts *parts) {
  if (has_same_source_types(like, parts) || parts->n_src == 0 || like->n_src == 0)
    return like->dtype;
  DType first = parts->src[0]->dtype;
  if (like->op == OP_CAST)
    return dtype_with_lanes(like->dtype, first.lanes);
  if (!node_is(like, OPS(REDUCE) | OPS(UNROLL) | OPS(CONTRACT)))
    return type_of_parts(parts);
  guint64 lanes = (guint64)first.lanes * like->dtype.lanes / like->src[0]->dtype.lanes;
  return dtype_with_lanes(first, (guint)MIN(lanes, MAX_LANES + 1));
}

static Node *node_like(Attempt *attempt, Node *like, Parts *parts) {
  if (like->op == OP_GEP)
    return picked_node(attempt, parts, like->arg, like->n_arg);
  if (node_is(like, OPS(CAST) | OPS(BITCAST)) && parts->n_src == 1 && dtype_is_value(like->dtype))
    return cast_node(attempt, like->op, parts->src[0], node_scalar(like));
  /* The symbolic sizes of a view are part of its argument. */
  if (parts->n_src == 1 && node_is(like, OPS_MOVEMENT | OPS(VIEW)))
    for (guint i = 1; i < like->n_src; i++)
      add_source(parts, like->src[i]);
  return checked_node(attempt, &(NodeSpec){like->op, type_like(like, parts), parts->n_src,
                                           like->n_arg, parts->src, like->arg, like->name});
}

Node *structure_node(Attempt *attempt, const Term *term, DType wanted) {
  Node *like = NULL;
  if (term->kind == TERM_LIKE && (like = term_subject(attempt, term->operands[0])) == NULL)
    return NULL;
  const Term *sources = term->operands[like != NULL];
  Op op = like != NULL ? like->op : term->op;
  if (op_in(op, OPS_ALU))
    return alu_list_node(attempt, op, sources, wanted);
  g_auto(Parts) parts;
  parts_init(&parts, op, wanted);
  if (!list_visit(attempt, sources, take_source, &parts))
    return NULL;
  if (like != NULL)
    return node_like(attempt, like, &parts);
  for (guint i = 1; i < term->n_operands; i++) {
    guint earlier = parts.n_words;
    if (!list_visit(attempt, term->operands[i], take_word, &parts))
      return NULL;
    if (i == 2 && (op == OP_REDUCE_AXIS ? earlier != 1 : parts.n_words != 2 * earlier))
      return complain(attempt, "the parts of an op's argument have the wrong lengths");
  }
  return new_node(attempt, &parts);
}
