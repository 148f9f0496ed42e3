#include <string.h>

#include "core/tinygrad/dialect/storage.h"

enum { MAX_OVERLAID = 4096 };

static gboolean is_view(Form form) {
  return (form >= FORM_RESHAPE && form <= FORM_INDEX) || form == FORM_BITCAST ||
         form == FORM_AFTER || form == FORM_ASSIGN || form == FORM_UNSHARD;
}

Ref base_of(Ref view) {
  for (;;) {
    if (is_view(facts_of(view)->form) && ref_node(view)->n_src > 0)
      view = ref_source(view, 0);
    else if (!ref_forward(&view, TRUE))
      return view;
  }
}

/* The devices of a buffer hold the same, unless the reference takes them for parts of one tensor.
 */
static Node *input_tensor(Ref base, const char *label, const char *name) {
  Converter *converter = base.scope->converter;
  const Facts *facts = facts_of(base);
  if (facts->problem != NULL || facts->type == TYPE_VOID)
    return tensor_fill(base, unknown_at(base, TYPE_UINT8, facts->problem),
                       (Dims){1, (const gint64[]){1}});
  if (facts->n_devices > 0 && ref_device(base) > 0 && base.scope->caller == NULL &&
      !g_hash_table_contains(converter->sharded, label))
    return storage_of(ref_on_device(base, 0))->initial->tensor;
  return build_contents(ref_store(base),
                        new_pointer(converter, name, facts->type, dims_count(facts->dims)), name);
}

Storage *storage_of(Ref base) {
  Converter *converter = base.scope->converter;
  const Facts *facts = facts_of(base);
  gboolean is_buffer = facts->form == FORM_PARAM || facts->form == FORM_BUFFER;
  g_autofree char *label =
      is_buffer ? buffer_label(ref_trace(base), ref_node(base)) : g_strdup_printf("%%%u", base.id);
  g_autofree char *name = facts->n_devices > 0 ? g_strdup_printf("%s on device %" G_GINT64_FORMAT,
                                                                 label, ref_device(base))
                                               : g_strdup(label);
  g_autofree char *key = g_strdup_printf("%p %s", (void *)base.scope, name);
  Storage *storage = g_hash_table_lookup(converter->storages, key);
  if (storage != NULL)
    return storage;
  Contents initial = {0, is_buffer ? input_tensor(base, label, name) : flat_tensor_of(base, NULL),
                      .writer = TRACE_NONE};
  storage = arena_array(converter->arena, Storage, 1);
  *storage = (Storage){arena_strndup(converter->arena, name, strlen(name)),
                       is_buffer && base.scope->caller == NULL,
                       arena_copy(converter->arena, &initial, sizeof initial)};
  g_hash_table_insert(converter->storages, g_steal_pointer(&key), storage);
  return storage;
}

/* Spans */

gint64 span_bytes(const Span *span) {
  return span->count * scalar_size(span->type);
}

Span whole_span(Storage *storage) {
  Node *all = storage->initial->tensor;
  return (Span){storage, 0, tensor_count(all), node_scalar(all)};
}

/* The elements stay adjacent if only the first axis that has several is cut. */
static gboolean add_shrink_offset(Ref view, const Facts *facts, gint64 *bytes) {
  Dims source = facts_of(ref_source(view, 0))->dims;
  gint64 stride = scalar_size(facts->type);
  gboolean is_cut = FALSE;
  for (guint axis = source.rank; axis-- > 0 && source.rank == facts->dims.rank;
       stride *= source.sizes[axis]) {
    gint64 offset = facts->numbers[axis];
    if ((is_cut && facts->dims.sizes[axis] > 1) ||
        (facts->is_moving && !constant_of(ref_source(view, 1), axis, &offset)) || offset < 0 ||
        offset > source.sizes[axis] - facts->dims.sizes[axis])
      return FALSE;
    is_cut |= facts->dims.sizes[axis] != source.sizes[axis];
    *bytes += offset * stride;
  }
  return source.rank == facts->dims.rank;
}

static gboolean stays_adjacent(Ref view, const Facts *facts, gboolean by_shard, Span *span) {
  gint64 offset = 0;
  if (facts->form == FORM_SHRINK)
    return add_shrink_offset(view, facts, &span->offset);
  if (facts->form == FORM_SLICE && slice_offset(view, &offset)) {
    span->offset += offset;
    return TRUE;
  }
  if (facts->form == FORM_UNSHARD && by_shard) {
    span->count = dims_count(facts_of(ref_source(view, 0))->dims) * scalar_size(facts->type) /
                  scalar_size(span->type);
    return TRUE;
  }
  return facts->form == FORM_RESHAPE || facts->form == FORM_BITCAST || facts->form == FORM_AFTER ||
         facts->form == FORM_ASSIGN;
}

gboolean span_of(Ref view, gboolean by_shard, Span *span) {
  *span = (Span){NULL, 0, dims_count(facts_of(view)->dims), facts_of(view)->type};
  for (;;) {
    const Facts *facts = facts_of(view);
    if (facts->problem != NULL || facts->type == TYPE_VOID)
      return FALSE;
    if (is_view(facts->form) && !stays_adjacent(view, facts, by_shard, span))
      return FALSE;
    if (is_view(facts->form))
      view = ref_source(view, 0);
    else if (!ref_forward(&view, TRUE))
      break;
  }
  span->storage = storage_of(view);
  Span whole = whole_span(span->storage);
  return span->offset + span_bytes(span) <= span_bytes(&whole);
}

/* Reading and writing */

static gint64 end_of(const Contents *write) {
  return write->offset + tensor_count(write->tensor) * scalar_size(node_scalar(write->tensor));
}

/* The bytes of a write from `from` to `to`, which are positions in its storage. */
static Node *part_of(Ref ref, const Contents *write, gint64 from, gint64 to, ScalarType type) {
  Node *tensor = write->tensor;
  from -= write->offset;
  to -= write->offset;
  if (from % scalar_size(node_scalar(tensor)) != 0 || to % scalar_size(node_scalar(tensor)) != 0)
    tensor = tensor_retype(ref, tensor, TYPE_UINT8);
  gint64 size = scalar_size(node_scalar(tensor));
  tensor = tensor_in_window(ref, OP_SHRINK, tensor, (Dims){1, (const gint64[]){(to - from) / size}},
                            (const gint64[]){from / size});
  return tensor_retype(ref, tensor, type);
}

Node *contents_read(Ref ref, const Contents *contents, const Span *span) {
  gint64 from = span->offset, to = from + span_bytes(span);
  g_autoptr(GPtrArray) overlaid = g_ptr_array_new();
  ScalarType unit = span->type;
  for (; contents->earlier != NULL && (contents->offset > from || end_of(contents) < to);
       contents = contents->earlier) {
    if (contents->offset >= to || end_of(contents) <= from)
      continue;
    g_ptr_array_add(overlaid, (gpointer)contents);
    if ((contents->offset - from) % scalar_size(span->type) != 0 ||
        (end_of(contents) - from) % scalar_size(span->type) != 0)
      unit = TYPE_UINT8;
  }
  if (overlaid->len > MAX_OVERLAID || end_of(contents) < to)
    return tensor_fill(ref, unknown_at(ref, span->type, "it reads too many writes, or beyond them"),
                       (Dims){1, &span->count});
  Node *tensor = part_of(ref, contents, from, to, unit);
  gint64 count = (to - from) / scalar_size(unit);
  for (guint i = overlaid->len; i-- > 0;) {
    const Contents *write = overlaid->pdata[i];
    gint64 start = MAX(from, write->offset);
    tensor =
        tensor_overlay(ref, part_of(ref, write, start, MIN(to, end_of(write)), unit), tensor,
                       (Dims){1, &count}, (const gint64[]){(start - from) / scalar_size(unit)});
  }
  return tensor_retype(ref, tensor, span->type);
}

const Contents *contents_write(Ref writer, const Contents *earlier, gint64 offset, Node *tensor) {
  Contents write = {offset, tensor, earlier, writer.scope, writer.id, earlier->depth + 1};
  return arena_copy(writer.scope->converter->arena, &write, sizeof write);
}
