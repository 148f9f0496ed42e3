/* Images: buffers that are read and written a pixel of four floats at a time, by two coordinates.
 * Outside an image the sampler gives zeros, which can stand in for a gate. */
#include "core/compiler/lower/access.h"
#include "core/compiler/lower/helpers.h"
#include "core/compiler/symbolic/gate.h"
#include "core/ir/lanes.h"

/* The least that OpenCL promises of an image's sides. */
enum { PIXEL = 4, MAX_IMAGE_SIDE = 8192 };

/* Choosing the images */

typedef enum { USE_READ = 1, USE_WRITTEN = 2, USE_UNFIT = 4 } Use;

static gboolean is_whole_pixel(Access access) {
  return access.width == PIXEL && offset_is_multiple(access.offset, PIXEL);
}

static Use use_by(Node *user) {
  Access access;
  if (!access_read(user->src[0], &access) || access.buffer->op != OP_DEFINE_GLOBAL ||
      (access.gate != NULL && access.gate->dtype.lanes > 1))
    return USE_UNFIT;
  if (user->op == OP_STORE)
    return is_whole_pixel(access) ? USE_WRITTEN : USE_UNFIT;
  gboolean in_one_pixel =
      PIXEL % access.width == 0 && offset_is_multiple(access.offset, access.width);
  return in_one_pixel && user->n_src == 1 ? USE_READ : USE_UNFIT;
}

static gboolean sides_fit(gint64 size, gint64 row) {
  return row % PIXEL == 0 && size % row == 0 && row / PIXEL <= MAX_IMAGE_SIDE &&
         size / row <= MAX_IMAGE_SIDE;
}

/* A row of the image is the tensor's last axes, so that padding falls outside it. A last axis of
 * one pixel is taken for the channels. 0 if the buffer cannot be an image. */
static gint64 choose_columns(const BufferInfo *info, gint64 size) {
  gint64 row = 1;
  for (guint axis = info->rank; size == buffer_count(info) && size > 0 && axis-- > 0;) {
    row *= info->shape[axis];
    if (sides_fit(size, row) && (row > PIXEL || axis == 0))
      return row / PIXEL;
  }
  for (gint64 columns = MIN(size / PIXEL, MAX_IMAGE_SIDE); columns > 0; columns--)
    if (sides_fit(size, columns * PIXEL))
      return columns;
  return 0;
}

static GHashTable *find_uses(const GPtrArray *nodes) {
  GHashTable *uses = g_hash_table_new(NULL, NULL);
  for (guint i = 0; i < nodes->len; i++) {
    Node *node = nodes_at(nodes, i);
    Node *buffer = node_is(node, OPS(LOAD) | OPS(STORE)) ? graph_buffer_of(node->src[0]) : NULL;
    if (buffer != NULL)
      g_hash_table_insert(
          uses, node_key(buffer),
          GUINT_TO_POINTER(GPOINTER_TO_UINT(g_hash_table_lookup(uses, buffer)) | use_by(node)));
  }
  return uses;
}

static Node *as_image(Store *store, const Program *program, Node *buffer) {
  gint64 slot = buffer->arg[ARG_SLOT];
  gint64 size = buffer->arg[ARG_SIZE];
  if (!dtype_equal(buffer->dtype, dtype_pointer(TYPE_FLOAT32, SPACE_GLOBAL, 1)) ||
      slot >= program->buffers->len)
    return NULL;
  gint64 arg[] = {slot, size, choose_columns(program_buffer(program, (guint)slot), size)};
  DType pointer = dtype_pointer(TYPE_FLOAT32, SPACE_IMAGE, 1);
  return arg[ARG_COLUMNS] == 0
             ? NULL
             : store_intern(store, &(NodeSpec){OP_DEFINE_GLOBAL, pointer, .n_arg = 3, .arg = arg});
}

/* Each buffer that the kernel only reads, or only writes in whole pixels, to its image. */
static gpointer choose_images(Rewriter *rewriter, Node *input) {
  const Lowering *lowering = lowering_of(rewriter);
  g_autoptr(GPtrArray) nodes = graph_toposort(input);
  g_autoptr(GHashTable) uses = find_uses(nodes);
  GHashTable *images = g_hash_table_new(NULL, NULL);
  for (guint i = 0; lowering != NULL && lowering->target->uses_images && i < nodes->len; i++) {
    Node *buffer = nodes_at(nodes, i);
    Use use = GPOINTER_TO_UINT(g_hash_table_lookup(uses, buffer));
    if (use == USE_READ || use == USE_WRITTEN)
      g_hash_table_insert(images, node_key(buffer),
                          node_key(as_image(rewriter_store(rewriter), lowering->program, buffer)));
  }
  return images;
}

/* Whether a load or a store is of a buffer that becomes an image, which `access` then refers to. */
static gboolean parse_image_access(Rewriter *rewriter, Node *user, Access *access) {
  static const PassStateKind images = {choose_images, (GDestroyNotify)g_hash_table_unref};
  if (use_by(user) == USE_UNFIT || !access_read(user->src[0], access))
    return FALSE;
  access->buffer = g_hash_table_lookup(rewriter_pass_state(rewriter, &images), access->buffer);
  return access->buffer != NULL;
}

/* Coordinates */

/* Narrows `bounds` by writing `form` as a multiple of a limited sum plus a rest, for each multiple
 * that cancels a term. So `x + y >= 1` shows that `2x + y >= 1`, and `x + y < 1` that it is 0. */
static Bounds narrow_by_limit(Bounds bounds, const Linear *form, const Limit *limit) {
  Linear sum;
  if (!dtype_equal(limit->value->dtype, form->dtype) || !linear_read(&sum, limit->value))
    return bounds;
  for (guint i = 0; i < sum.count; i++) {
    Wide multiple = (Wide)linear_factor_of(form, sum.terms[i].node) / sum.terms[i].factor;
    Linear rest;
    linear_copy(&rest, form);
    linear_add(&rest, &sum, -multiple);
    if (multiple == 0 || rest.failed || !wide_fits_int64(multiple))
      continue;
    Bounds implied = bounds_add_scaled(linear_bounds(&rest), limit->bounds, (gint64)multiple);
    bounds = (Bounds){MAX(bounds.min, implied.min), MIN(bounds.max, implied.max)};
  }
  return bounds;
}

static Bounds bounds_under(const Gate *gate, const Linear *form) {
  Bounds bounds = gate_linear_bounds(gate, form);
  for (guint i = 0; i < gate->n_limits; i++)
    bounds = narrow_by_limit(bounds, form, &gate->limits[i]);
  return bounds;
}

/* Writes `offset` as `y * row + x`, if the terms that are no multiple of a row stay within one
 * wherever the gate holds. Unlike a remainder, that x leaves the image where the gate fails. */
static gboolean split_at_rows(Store *store, Node *offset, Node *condition, gint64 row,
                              Node *xy[2]) {
  Linear whole, x, y;
  Gate gate;
  gate_init(&gate);
  if (condition != NULL)
    gate_assume(&gate, condition, TRUE);
  if (!linear_read(&whole, offset) || gate.impossible)
    return FALSE;
  linear_init(&x, offset->dtype);
  linear_init(&y, offset->dtype);
  for (guint i = 0; i < whole.count; i++) {
    Summand term = whole.terms[i];
    gboolean of_rows = term.factor % row == 0;
    linear_add_term(of_rows ? &y : &x, term.node, of_rows ? term.factor / row : term.factor);
  }
  linear_add_constant(&x, whole.constant);
  Bounds bounds = bounds_under(&gate, &x);
  Wide rows = floor_div(bounds.min, row);
  linear_add_constant(&x, -rows * row);
  linear_add_constant(&y, rows);
  xy[0] = linear_build(store, &x);
  xy[1] = linear_build(store, &y);
  return floor_div(bounds.max, row) == rows && xy[0] != NULL && xy[1] != NULL;
}

/* The pixel that holds the start of `access`. */
static Node *pixel_address(Store *store, Access access) {
  gint64 row = access.buffer->arg[ARG_COLUMNS] * PIXEL;
  Node *offset = build_cast(store, offset_build(store, access.offset), TYPE_INDEX);
  Node *xy[2];
  if (!split_at_rows(store, offset, access.gate, row, xy)) {
    xy[0] = build_binary_int(store, OP_FLOORMOD, offset, row);
    xy[1] = build_binary_int(store, OP_FLOORDIV, offset, row);
  }
  xy[0] = build_binary_int(store, OP_FLOORDIV, xy[0], PIXEL);
  Node *src[] = {access.buffer, build_vectorize(store, xy, 2), access.gate};
  return build_node(store, OP_INDEX, dtype_pointer(TYPE_FLOAT32, SPACE_IMAGE, PIXEL), src,
                    access.gate != NULL ? 3 : 2);
}

HELPER(access_pixel, OPS(LOAD) | OPS(STORE)) {
  Store *store = rewriter_store(rewriter);
  Access access;
  if (!parse_image_access(rewriter, arguments[0], &access) || access.width != PIXEL)
    return decline(rewriter, "it is not a whole pixel of a buffer that becomes an image");
  return build_with_source(store, arguments[0], 0, pixel_address(store, access));
}

HELPER(load_from_pixel, OPS(LOAD)) {
  Store *store = rewriter_store(rewriter);
  Access access;
  if (!parse_image_access(rewriter, arguments[0], &access))
    return decline(rewriter, "its buffer does not become an image");
  Node *pixel = build_load(store, pixel_address(store, access));
  Node *offset = build_cast(store, offset_build(store, access.offset), TYPE_INDEX);
  Node *channel = build_binary_int(store, OP_FLOORMOD, offset, PIXEL);
  Node *value = lanes_slice(store, pixel, 0, access.width);
  for (guint first = access.width; first < PIXEL; first += access.width) {
    Node *chosen =
        build_broadcast(store, build_binary_int(store, OP_CMPEQ, channel, first), access.width);
    value = build_where(store, chosen, lanes_slice(store, pixel, first, access.width), value);
  }
  return value;
}

/* Borders */

static gboolean fails_only_outside(Node *clause, Node *image, Node *xy) {
  gint64 columns = image->arg[ARG_COLUMNS];
  gint64 sides[] = {columns, (gint64)ceil_div(image->arg[ARG_SIZE], (Wide)columns * PIXEL)};
  Gate gate;
  gate_init(&gate);
  gate_assume(&gate, clause, FALSE);
  for (guint i = 0; i < 2; i++) {
    Node *coordinate = xy->src[i];
    gboolean divided =
        is_by_constant(coordinate, OP_FLOORDIV) && node_integer(coordinate->src[1]) > 0;
    Linear form;
    if (!linear_read(&form, divided ? coordinate->src[0] : coordinate))
      continue;
    Bounds bounds = bounds_under(&gate, &form);
    if (bounds.max < 0 || bounds.min >= sides[i] * (divided ? node_integer(coordinate->src[1]) : 1))
      return TRUE;
  }
  return FALSE;
}

HELPER(drop_border_gate, OPS(LOAD)) {
  Store *store = rewriter_store(rewriter);
  Node *index = arguments[0]->src[0];
  Node *clauses[MAX_CLAUSES];
  guint count = 0;
  if (arguments[0]->n_src > 1 || index->op != OP_INDEX || index->n_src < 3 ||
      index->src[0]->op != OP_DEFINE_GLOBAL || index->dtype.space != SPACE_IMAGE ||
      index->dtype.lanes != 1 || index->src[1]->op != OP_VECTORIZE || index->src[1]->n_src != 2 ||
      !graph_split(index->src[2], OP_AND, clauses, MAX_CLAUSES, &count))
    return decline(rewriter, "it is not a gated load of a pixel, or 0");
  Node *src[] = {index->src[0], index->src[1], NULL};
  guint kept = 0;
  for (guint i = 0; i < count; i++) {
    if (!fails_only_outside(clauses[i], src[0], src[1])) {
      src[2] = build_both(store, src[2], clauses[i]);
      kept++;
    }
  }
  if (kept == count)
    return decline(rewriter, "each clause of its gate can fail inside the image");
  return build_load(store, build_with_sources(store, index, src, kept > 0 ? 3 : 2));
}
