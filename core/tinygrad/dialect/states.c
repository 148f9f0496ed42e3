/* What the buffers of a schedule hold.
 *
 * Until a schedule is put in order, a read sees just the writes upstream of it, which AFTER names.
 * A store of a whole tensor reads all of it first. One that has been given loops runs turn by turn,
 * and sees what it has written. Once there is an order, memory is live. */
#include "core/tinygrad/dialect/storage.h"

Snapshot snapshot_new(void) {
  return (Snapshot){g_hash_table_new(NULL, NULL)};
}

void snapshot_clear(Snapshot *snapshot) {
  g_clear_pointer(&snapshot->contents, g_hash_table_unref);
}

const Contents *snapshot_contents(const Snapshot *snapshot, const Storage *storage) {
  const Contents *contents = g_hash_table_lookup(snapshot->contents, storage);
  return contents != NULL ? contents : storage->initial;
}

const Contents *snapshot_read(const Snapshot *snapshot, Ref view) {
  return snapshot->is_live ? snapshot_target(snapshot, view) : state_of(view);
}

const Contents *snapshot_target(const Snapshot *snapshot, Ref view) {
  const Contents *current = snapshot_contents(snapshot, storage_of(base_of(view))),
                 *upstream = state_of(view);
  return upstream->depth > current->depth ? upstream : current;
}

static gboolean has_write(const Contents *contents, Ref writer, gint64 offset) {
  for (; contents != NULL; contents = contents->earlier)
    if (contents->writer == writer.id && contents->scope == writer.scope &&
        contents->offset == offset)
      return TRUE;
  return FALSE;
}

/* Several AFTERs may name one write, which still happens once. */
void snapshot_write(Snapshot *snapshot, Ref writer, Ref view, gint64 offset, Node *tensor) {
  const Contents *contents = snapshot_target(snapshot, view);
  if (snapshot->is_live || !has_write(contents, writer, offset))
    contents = contents_write(writer, contents, offset, tensor);
  g_hash_table_insert(snapshot->contents, storage_of(base_of(view)), (gpointer)contents);
}

/* Stores */

static gboolean store_span(Snapshot *snapshot, Ref store) {
  Ref target = ref_source(store, 0), value = ref_source(store, 1);
  Span span;
  if (!span_of(target, FALSE, &span) || dims_count(facts_of(value)->dims) != span.count ||
      !facts_are_closed(facts_of(value)))
    return FALSE;
  Node *old = tensor_of(value).valid != NULL
                  ? contents_read(store, snapshot_target(snapshot, target), &span)
                  : NULL;
  snapshot_write(snapshot, store, target, span.offset,
                 fold_cast(ref_store(store), flat_tensor_of(value, old), span.type));
  return TRUE;
}

/* `outer` is the END, or the STAGE, that closes the store's loops; else the store itself. */
static void run_store(Snapshot *snapshot, Ref outer, Ref store) {
  Ref target = ref_source(store, 0), base = base_of(target);
  gboolean has_loops = outer.id != store.id || facts_of(target)->form == FORM_INDEX;
  if (facts_of(base)->form == FORM_VARIABLE || (!has_loops && store_span(snapshot, store)))
    return;
  Span all = whole_span(storage_of(base));
  Node *old = contents_read(store, snapshot_target(snapshot, target), &all);
  Node *pointer =
      has_loops ? tensor_pointer(store, old) : output_pointer(store, all.type, all.count);
  Node *effect = store_effect(store, pointer, ref_device(base));
  if (outer.id != store.id)
    effect = close_loops(outer, 1, effect);
  snapshot_write(snapshot, store, target, 0, tensor_after(store, pointer, old, effect));
}

static void run_on_devices(Snapshot *snapshot, Ref outer, Ref store) {
  for (guint device = 0; device < MAX(facts_of(ref_source(store, 0))->n_devices, 1); device++)
    run_store(snapshot, ref_on_device(outer, device), ref_on_device(store, device));
}

/* Returns FALSE if the node is no write. */
static gboolean run_write(Snapshot *snapshot, Ref effect) {
  Form form = facts_of(effect)->form;
  Ref inner = effect;
  while (facts_of(inner)->form == FORM_END || (form == FORM_STAGE && inner.id == effect.id))
    inner = ref_source(inner, 0);
  if (form == FORM_STAGE && facts_of(inner)->form == FORM_AFTER && ref_node(inner)->n_src == 2 &&
      !facts_are_closed(facts_of(ref_source(inner, 1))))
    inner = ref_source(inner, 1);
  Form of_inner = facts_of(inner)->form;
  if (of_inner == FORM_CALL && form != FORM_STAGE && facts_of(inner)->type == TYPE_VOID)
    snapshot_call(snapshot, inner);
  else if (of_inner == FORM_STORE || of_inner == FORM_ASSIGN)
    run_on_devices(snapshot, effect, inner);
  else
    return FALSE;
  return TRUE;
}

/* An effect that is not known may have written anything to the buffer. */
static void run_dependency(Snapshot *snapshot, Ref dependency, Ref view) {
  const Facts *facts = facts_of(dependency);
  if (facts->form == FORM_GROUP || facts->form == FORM_SINK) {
    for (guint32 i = 0; i < ref_node(dependency)->n_src; i++)
      if (!run_write(snapshot, ref_source(dependency, i)) &&
          facts_of(ref_source(dependency, i))->type == TYPE_VOID)
        snapshot_run(snapshot, ref_source(dependency, i));
  } else if (facts->form == FORM_AFTER) {
    g_hash_table_insert(snapshot->contents, storage_of(base_of(dependency)),
                        (gpointer)snapshot_target(snapshot, dependency));
  } else if (!run_write(snapshot, dependency) && facts->type == TYPE_VOID) {
    Span all = whole_span(storage_of(base_of(view)));
    snapshot_write(
        snapshot, dependency, view, 0,
        tensor_fill(view, unknown_at(dependency, all.type, NULL), (Dims){1, &all.count}));
  }
}

static const Contents *find_state(Ref ref) {
  g_auto(Snapshot) snapshot = snapshot_new();
  Ref view = ref_source(ref, 0);
  if (facts_of(ref)->form == FORM_ASSIGN && facts_are_closed(facts_of(ref)))
    run_write(&snapshot, ref);
  for (guint32 i = 1; i < ref_node(ref)->n_src && facts_of(ref)->form == FORM_AFTER; i++)
    run_dependency(&snapshot, ref_source(ref, i), view);
  return snapshot_target(&snapshot, view);
}

const Contents *state_of(Ref view) {
  Converter *converter = view.scope->converter;
  Ref base = base_of(view);
  while (facts_of(view)->form != FORM_AFTER && facts_of(view)->form != FORM_ASSIGN) {
    if (view.id == base.id && view.scope == base.scope)
      return storage_of(base)->initial;
    if (!ref_forward(&view, TRUE))
      view = ref_source(view, 0);
  }
  g_autofree char *key = g_strdup_printf("state %p %u %" G_GINT64_FORMAT, (void *)view.scope,
                                         view.id, ref_device(view));
  const Contents *contents = g_hash_table_lookup(converter->storages, key);
  if (contents != NULL)
    return contents;
  if (converter->depth >= MAX_RECURSION || --converter->budget < 0) {
    Span all = whole_span(storage_of(base));
    return contents_write(
        view, all.storage->initial, 0,
        tensor_fill(view, unknown_at(view, all.type, "it lies too deep"), (Dims){1, &all.count}));
  }
  converter->depth++;
  contents = find_state(ref_on_device((Ref){view.scope, view.id}, ref_device(view)));
  converter->depth--;
  g_hash_table_insert(converter->storages, g_steal_pointer(&key), (gpointer)contents);
  return contents;
}

Node *state_element(Ref after, Node *const *index) {
  Store *store = ref_store(after);
  Address address = address_of(after, index);
  Node *owner = ref_bound(address.base, AXIS_OF_DEVICE), *gate = address.gate, *element = NULL;
  gboolean is_sharded = owner != NULL && owner != ref_bound(base_of(after), AXIS_OF_DEVICE);
  for (guint i = 0; i < (is_sharded ? facts_of(after)->n_devices : 1) && address.unit > 0; i++) {
    Ref own = is_sharded ? ref_on_device(after, i) : after;
    Span all = whole_span(storage_of(base_of(own)));
    address.buffer = tensor_pointer(after, contents_read(after, state_of(own), &all));
    address.gate =
        is_sharded ? both_hold(store, gate, fold_index_by(store, OP_CMPEQ, owner, i)) : gate;
    element = address_load(after, address, element);
  }
  return element;
}

static void run_in_order(Snapshot *snapshot, Ref linear) {
  gboolean was_live = snapshot->is_live;
  snapshot->is_live = TRUE;
  for (guint32 i = 0; i < ref_node(linear)->n_src; i++) {
    Ref next = ref_source(linear, i);
    if (facts_of(next)->form == FORM_LINEAR || !run_write(snapshot, next))
      snapshot_run(snapshot, next);
  }
  snapshot->is_live = was_live;
}

void snapshot_run(Snapshot *snapshot, Ref root) {
  Converter *converter = root.scope->converter;
  if (converter->depth >= MAX_RECURSION || converter->budget < 0) {
    g_free(converter->fault);
    converter->fault = g_strdup("");
    return;
  }
  converter->depth++;
  converter_warm(root);
  g_autoptr(GArray) order =
      facts_of(root)->form == FORM_LINEAR ? ids_new() : scope_toposort(root, NULL);
  converter->budget -= order->len;
  if (facts_of(root)->form == FORM_LINEAR)
    run_in_order(snapshot, root);
  for (guint i = 0; i < order->len; i++) {
    Ref ref = ref_to(root, ids_at(order, i));
    const Facts *facts = facts_of(ref);
    Scope *callee = facts->form == FORM_FUNCTION ? scope_of_call(ref.scope, ref.id) : NULL;
    if (callee != NULL)
      snapshot_run(snapshot, (Ref){callee, callee->call.body});
    else if (facts_are_closed(facts) &&
             !(facts->form == FORM_END && facts_of(ref_source(ref, 0))->form == FORM_CALL))
      run_write(snapshot, ref);
    else if (facts->form == FORM_CALL)
      snapshot_call(snapshot, ref);
  }
  converter->depth--;
}
