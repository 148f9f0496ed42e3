/* What must hold if one rewrite is right, and single nodes for the tools that show them.
 *
 * tinygrad does not say which of its rules keep a node's value, so those that plainly do not mean
 * to are turned down. Invalid is poison: a rewrite may give it any value, and may not bring it in.
 */
#include "core/base/error.h"
#include "core/ir/graph.h"
#include "core/tinygrad/dialect/converter.h"

enum { MAX_CLAIMED_LANES = 64, MAX_NODE_LANES = 256 };

static gboolean decline(GError **error, const char *reason) {
  return fail(error, ERROR_INPUT, "%s", reason);
}

/* The type to compare in; void if the rewrite gives its node a type of another meaning. */
static ScalarType common_type(const Facts *before, const Facts *after) {
  if (before->type == after->type)
    return before->type;
  if (scalar_is_float(before->type) != scalar_is_float(after->type))
    return after->weak && scalar_is_float(before->type)            ? before->type
           : before->weak && scalar_is_float(after->type)          ? after->type
           : after->type == TYPE_BOOL && after->form == FORM_CONST ? before->type
                                                                   : TYPE_VOID;
  if (before->weak && after->weak)
    return TYPE_VOID;
  return before->weak && after->type != TYPE_BOOL  ? after->type
         : after->weak || after->type == TYPE_BOOL ? before->type
                                                   : TYPE_VOID;
}

static gboolean is_rewritten_value(Ref ref) {
  const Facts *facts = facts_of(ref);
  Form form = facts->form;
  gboolean is_view = form >= FORM_RESHAPE && form <= FORM_INDEX;
  return (is_view || (form >= FORM_ALU && form <= FORM_CONTRACT) || form == FORM_LOAD ||
          form == FORM_CONST) &&
         !(facts->n_open > 0 && (facts->open[facts->n_open - 1] & AXIS_IS_UNROLLED));
}

static void add_claim(GArray *claims, Store *store, const GPtrArray *before, const GPtrArray *after,
                      const char *subject) {
  Claim claim = {build_vectorize(store, nodes_data(before), before->len),
                 build_vectorize(store, nodes_data(after), after->len), subject};
  if (claim.before != claim.after)
    g_array_append_val(claims, claim);
}

static void claim_elements(Ref before, Ref after, ScalarType type, GArray *claims) {
  Store *store = ref_store(before);
  Dims dims = facts_of(before)->dims;
  Node *truth = build_bool(store, TRUE), *zero = build_int(store, dtype_scalar(type), 0),
       *index[MAX_RANK];
  GPtrArray *lanes[4];
  for (guint i = 0; i < G_N_ELEMENTS(lanes); i++)
    lanes[i] = g_ptr_array_new();
  for (gint64 i = 0; i < dims_count(dims); i++) {
    index_unflatten(store, dims, build_size(store, i), index);
    Gated old = gated_cast(store, element_of(before, index), type),
          new = gated_cast(store, operand_of(after, dims, index), type);
    Node *both = both_hold(store, old.valid, new.valid);
    g_ptr_array_add(lanes[0], node_key(old.valid != NULL ? old.valid : truth));
    g_ptr_array_add(lanes[1], node_key(both != NULL ? both : truth));
    g_ptr_array_add(lanes[2], node_key(under_gate(store, both, old.value, zero)));
    g_ptr_array_add(lanes[3], node_key(under_gate(store, both, new.value, zero)));
  }
  /* A new gate may use whatever the old value does, so both sides mention that. */
  Node *mention = fold_cast(store, nodes_at(lanes[2], 0), TYPE_BOOL);
  g_ptr_array_add(lanes[0], node_key(mention));
  g_ptr_array_add(lanes[1], node_key(mention));
  add_claim(claims, store, lanes[0], lanes[1], "whether it is valid");
  add_claim(claims, store, lanes[2], lanes[3], NULL);
  for (guint i = 0; i < G_N_ELEMENTS(lanes); i++)
    g_ptr_array_unref(lanes[i]);
}

static gboolean claim_values(Ref before, Ref after, GArray *claims, GError **error) {
  const Facts *old = facts_of(before), *new = facts_of(after);
  gint64 count = dims_count(old->dims);
  ScalarType type = common_type(old, new);
  if (before.id == after.id)
    return TRUE;
  if (old->problem != NULL || new->problem != NULL || !is_rewritten_value(before))
    return decline(error, "it does not rewrite a value");
  if (old->form >= FORM_RESHAPE && old->form <= FORM_SHRINK && after.id == ref_node(before)->src[0])
    return decline(error, "it drops a movement, which the indices may have taken over");
  if (type == TYPE_VOID || (dims_count(new->dims) != count && dims_count(new->dims) != 1) ||
      count == 0)
    return decline(error, "it changes the type or the shape");
  if (before.scope->kind == SCOPE_SCHEDULE && old->dims.rank > 0 && old->n_open == 0 &&
      new->n_open == 0) {
    Store *store = ref_store(before);
    Claim claim = {fold_cast(store, flat_tensor_of(before, NULL), type),
                   fold_cast(store, flat_tensor_of(after, NULL), type)};
    g_array_append_val(claims, claim);
    return dims_count(new->dims) == count || decline(error, "it changes the shape");
  }
  if (count > MAX_CLAIMED_LANES)
    return decline(error, "it has too many elements");
  claim_elements(before, after, type, claims);
  return TRUE;
}

static gboolean is_unseen(Node *node, gpointer seen) {
  return !id_map_has(seen, node->id);
}

typedef gboolean (*LeafTest)(const Converter *converter, Node *node);

static gboolean is_input(const Converter *converter, Node *node) {
  return node_is(node, OPS(DEFINE_VAR) | OPS_DEFINE | OPS(BUFFER));
}

/* A judge takes what is read through a pointer for free, which a computed tensor is not. */
static gboolean points_to_computed(const Converter *converter, Node *node) {
  Node *tensor =
      node->op == OP_DEFINE_GLOBAL ? g_hash_table_lookup(converter->pointers, node) : NULL;
  return tensor != NULL && tensor->op != OP_BUFFER;
}

/* Whether `root` has such a leaf, and `other` lacks it. */
static gboolean has_own_leaf(const Converter *converter, Node *root, Node *other, LeafTest test) {
  g_autoptr(GPtrArray) shared = graph_toposort(other);
  g_autoptr(IdMap) seen = id_map_new();
  for (guint i = 0; i < shared->len; i++)
    id_map_set(seen, nodes_at(shared, i)->id, i);
  g_autoptr(GPtrArray) own = graph_toposort_where(root, is_unseen, seen);
  for (guint i = 0; i < own->len; i++)
    if (test(converter, nodes_at(own, i)))
      return TRUE;
  return FALSE;
}

/* When a PAD is given loops, it becomes a choice between its source and the padding. Nothing else
 * can be said of that pass's half-finished nodes. */
static gboolean claim_padding(Ref before, Ref after, GArray *claims) {
  if (facts_of(before)->form != FORM_PAD || !g_str_equal(ref_node(after)->op, "WHERE") ||
      facts_of(after)->form != FORM_ALU || facts_of(ref_source(after, 0))->n_open == 0 ||
      facts_of(before)->type == TYPE_VOID)
    return FALSE;
  Store *store = ref_store(before);
  ScalarType type = facts_of(before)->type;
  Claim claim = {build_int(store, dtype_scalar(type), 0),
                 fold_cast(store, element_at(ref_source(after, 2), 0).value, type), "the padding",
                 .is_firm = TRUE};
  g_array_append_val(claims, claim);
  return TRUE;
}

gboolean converter_claims(Translator *translator, TraceId before, TraceId after, GArray *claims,
                          GError **error) {
  Converter *converter = (Converter *)translator;
  Ref old = {converter->top, before}, new = {converter->top, after};
  if (claim_padding(old, new, claims))
    return TRUE;
  gboolean is_list = facts_of(old)->form == FORM_SINK && facts_of(new)->form == FORM_SINK &&
                     ref_node(old)->n_src == ref_node(new)->n_src &&
                     translator->kind == CHAIN_EXPRESSION;
  for (guint32 i = 0; i < (is_list ? ref_node(old)->n_src : 1); i++)
    if (!claim_values(is_list ? ref_source(old, i) : old, is_list ? ref_source(new, i) : new,
                      claims, error))
      return FALSE;
  for (guint i = 0; i < claims->len; i++) {
    const Claim *claim = &g_array_index(claims, Claim, i);
    const char *unknown = converter_find_unknown(converter, claim->after);
    if (unknown != NULL || (unknown = converter_find_unknown(converter, claim->before)) != NULL)
      return decline(error, unknown);
    if (translator->kind == CHAIN_EXPRESSION &&
        has_own_leaf(converter, claim->after, claim->before, is_input))
      return decline(error, "it brings in a new variable or buffer");
    if (translator->kind == CHAIN_SCHEDULE && claim->before->shape->rank == 0 &&
        (has_own_leaf(converter, claim->after, claim->before, points_to_computed) ||
         has_own_leaf(converter, claim->before, claim->after, points_to_computed)))
      return decline(error, "it changes which tensors are kept in memory");
  }
  return TRUE;
}

Node *converter_node(Translator *translator, TraceId id, GError **error) {
  Converter *converter = (Converter *)translator;
  Ref ref = {converter->top, id};
  const Facts *facts = facts_of(ref);
  gint64 count = dims_count(facts->dims);
  gboolean is_buffer = facts->is_memory && facts->form != FORM_INDEX && facts->form != FORM_SHRINK;
  Node *node = NULL, *lanes[MAX_NODE_LANES];
  if (facts->type == TYPE_VOID) {
    node = effect_of(ref);
  } else if (is_buffer) {
    node = facts->form == FORM_PARAM || facts->form == FORM_BUFFER ? pointer_of(ref) : NULL;
  } else if (count > 0 && count <= MAX_NODE_LANES) {
    for (gint64 i = 0; i < count; i++)
      lanes[i] = fold_cast(translator->store, element_at(ref, i).value, facts->type);
    node = build_vectorize(translator->store, lanes, (guint)count);
  }
  if (node != NULL && node->op != OP_UNKNOWN)
    return node;
  fail(error, ERROR_INPUT, "%%%u, a %s of type %s, has no value that can be computed alone", id,
       ref_node(ref)->op, ref_node(ref)->dtype);
  return NULL;
}
