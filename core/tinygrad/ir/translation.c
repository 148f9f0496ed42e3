#include <string.h>

#include "core/base/error.h"
#include "core/ir/build.h"
#include "core/tinygrad/ir/terms.h"
#include "core/trace/infix.h"

/* tinygrad takes it that int32 and int64 never overflow, so a value that might be anything is kept
 * well inside them. */
enum { TAME_BOUND = 30000, WILD_BOUND = 1 << 30, MAX_FREE_NAME = 40 };

static const Translated NO_TERM = {0, TRACE_NONE, NULL};

Translation *translation_new(Trace *trace, Store *store) {
  Translation *translation = g_new(Translation, 1);
  *translation = (Translation){trace,
                               store,
                               arena_new(),
                               id_map_new(),
                               g_array_new(FALSE, FALSE, sizeof(Translated)),
                               g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL),
                               g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL)};
  return translation;
}

void translation_free(Translation *translation) {
  arena_free(translation->arena);
  id_map_free(translation->positions);
  g_array_unref(translation->terms);
  g_hash_table_unref(translation->free_values);
  g_hash_table_unref(translation->free_names);
  g_free(translation);
}

/* Of a node that has been translated. */
static Translated term_of(const Translation *translation, TraceId id) {
  return g_array_index(translation->terms, Translated, id_map_get(translation->positions, id));
}

static Translated new_term(Translation *translation, guint n_lanes) {
  if (n_lanes == 0 || n_lanes > MAX_TERM_LANES)
    return NO_TERM;
  return (Translated){n_lanes, TRACE_NONE, arena_array(translation->arena, Gated, n_lanes)};
}

static Translated one_lane(Translation *translation, Gated gated) {
  return (Translated){1, TRACE_NONE, arena_copy(translation->arena, &gated, sizeof gated)};
}

/* Leaves */

static GStrv split_list(const char *arg) {
  if (arg == NULL || *arg != '(')
    return g_new0(char *, 1);
  g_autofree char *inside = g_strndup(arg + 1, strcspn(arg + 1, ")"));
  return g_strsplit(inside, ",", -1);
}

static Translated translate_constant(Translation *translation, const TraceNode *node,
                                     ValueType type) {
  g_auto(GStrv) values = split_list(node->arg);
  Translated term = new_term(translation, *values != NULL ? g_strv_length(values) : type.lanes);
  for (guint i = 0; i < term.n_lanes; i++)
    term.lanes[i] =
        gated_constant(translation->store, type, *values != NULL ? values[i] : node->arg);
  return term;
}

static Node *tame_variable(Store *store, const char *name, ScalarType type, Wide min, Wide max) {
  if (scalar_is_signed(type) && min <= -WILD_BOUND && max >= 0)
    min = -TAME_BOUND;
  if (scalar_is_signed(type) && max >= WILD_BOUND && min <= TAME_BOUND)
    max = TAME_BOUND;
  return build_variable(store, name, type, (gint64)min, (gint64)MIN(max, G_MAXINT64));
}

static Translated translate_variable(Translation *translation, const TraceNode *node,
                                     ValueType type) {
  Gated gated = gated_variable(translation->store, type, node);
  if (gated.value == NULL || type.lanes != 1)
    return NO_TERM;
  g_autofree char *name =
      g_strconcat(scalar_is_float(type.scalar) ? "?" : "", gated.value->name, NULL);
  ScalarType own = scalar_is_signed(type.scalar) ? TYPE_INDEX : type.scalar;
  Node *variable =
      tame_variable(translation->store, name, own, gated.value->arg[0], gated.value->arg[1]);
  gated.value = build_cast(translation->store, variable, type.scalar);
  return one_lane(translation, gated);
}

static Node *count_of(Translation *translation, const TraceNode *node) {
  gint64 size;
  if (trace_node_integer_field(node, "size", &size))
    return build_size(translation->store, size);
  Translated term = node->n_src == 0 ? NO_TERM : term_of(translation, node->src[0]);
  Node *count = term.n_lanes == 1 ? term.lanes[0].value : NULL;
  if (count != NULL && count->op == OP_CAST && node_scalar(count->src[0]) == TYPE_INDEX)
    return count->src[0];
  return count == NULL
             ? NULL
             : gated_cast(translation->store, (Gated){count, NULL, TRUE}, TYPE_INDEX).value;
}

/* While types are lowered, a graph holds one loop under two of them. It is one variable. */
static Translated translate_counter(Translation *translation, const TraceNode *node,
                                    ValueType type) {
  Store *store = translation->store;
  g_autofree char *name = trace_node_name(node);
  Node *count = scalar_is_integer(type.scalar) ? count_of(translation, node) : NULL;
  if (count == NULL || name == NULL || count->bounds.max < 1 || count->bounds.max > G_MAXINT64)
    return NO_TERM;
  Node *counter = build_variable(store, name, TYPE_INDEX, 0, (gint64)count->bounds.max - 1);
  if (count->bounds.min != count->bounds.max)
    counter = build_range(store, count, counter->id, AXIS_LOOP);
  return one_lane(translation, (Gated){build_cast(store, counter, type.scalar), NULL, type.weak});
}

/* The same value for the same `key`, which this takes. It is named after node `id`. */
static Node *free_value(Translation *translation, char *key, TraceId id, ScalarType type) {
  Node *value = g_hash_table_lookup(translation->free_values, key);
  if (value == NULL) {
    g_autofree char *text = trace_infix(translation->trace, id, MAX_FREE_NAME);
    g_autofree char *plain = g_strconcat("?", text + (*text == '&'), NULL);
    guint uses = GPOINTER_TO_UINT(g_hash_table_lookup(translation->free_names, plain));
    g_autofree char *name = uses == 0 ? g_strdup(plain) : g_strdup_printf("%s'%u", plain, uses);
    g_hash_table_insert(translation->free_names, g_steal_pointer(&plain),
                        GUINT_TO_POINTER(uses + 1));
    value = scalar_is_float(type)
                ? build_variable(translation->store, name, type, 0, 0)
                : tame_variable(translation->store, name, type, scalar_min(type), scalar_max(type));
  }
  g_hash_table_insert(translation->free_values, key, (gpointer)value);
  return value;
}

static Translated translate_reduction(Translation *translation, TraceId id, ValueType type) {
  Translated term = type.weak ? NO_TERM : new_term(translation, type.lanes);
  for (guint i = 0; i < term.n_lanes; i++)
    term.lanes[i].value = free_value(translation, g_strdup_printf("%u.%u", id, i), id, type.scalar);
  return term;
}

/* Memory */

Translated translation_address(Translation *translation, const TracedAccess *access) {
  Translated offset = term_of(translation, access->offset);
  Translated address = new_term(translation, offset.n_lanes);
  for (guint i = 0; i < address.n_lanes; i++) {
    Gated lane = offset.lanes[i];
    if (scalar_is_float(node_scalar(lane.value)))
      return NO_TERM;
    for (guint g = 0; g < G_N_ELEMENTS(access->gates); g++) {
      if (access->gates[g] == TRACE_NONE)
        continue;
      Translated gate = term_of(translation, access->gates[g]);
      if (!term_fills(gate, address.n_lanes))
        return NO_TERM;
      lane.valid = both_hold(translation->store, lane.valid,
                             gated_cast(translation->store, term_lane(gate, i), TYPE_BOOL).value);
    }
    address.lanes[i] = lane;
  }
  return address;
}

/* Where its gate is false a read gives the alternative, or 0, and not a free value. */
static Translated translate_read(Translation *translation, TraceId id, const TracedAccess *access,
                                 ValueType type) {
  Store *store = translation->store;
  Translated address = translation_address(translation, access);
  Translated alternative = access->alternative != TRACE_NONE
                               ? term_of(translation, access->alternative)
                               : one_lane(translation, gated_constant(store, type, "0"));
  Translated term = new_term(translation, MAX(MAX(type.lanes, access->width), address.n_lanes));
  if (!term_fills(address, term.n_lanes) || !term_fills(alternative, term.n_lanes))
    return NO_TERM;
  for (guint i = 0; i < term.n_lanes; i++) {
    Gated at = term_lane(address, i);
    char *key = g_strdup_printf("%u[%u+%u]%d", access->is_ordered ? id : access->buffer,
                                at.value->id, address.n_lanes == 1 ? i : 0, type.scalar);
    Node *read = free_value(translation, key, id, type.scalar);
    Node *otherwise = gated_cast(store, term_lane(alternative, i), type.scalar).value;
    term.lanes[i].value = at.valid == NULL ? read : build_where(store, at.valid, read, otherwise);
  }
  return term;
}

/* Lanes */

static Translated translate_elementwise(Translation *translation, const TraceNode *node,
                                        ValueType type) {
  guint n_lanes = 0;
  for (guint32 i = 0; i < node->n_src; i++)
    n_lanes = MAX(n_lanes, term_of(translation, node->src[i]).n_lanes);
  for (guint32 i = 0; i < node->n_src; i++)
    if (!term_fills(term_of(translation, node->src[i]), n_lanes))
      return NO_TERM;
  Translated term = new_term(translation, n_lanes);
  for (guint lane = 0; lane < n_lanes; lane++) {
    Gated operands[3];
    for (guint32 i = 0; i < node->n_src; i++)
      operands[i] = term_lane(term_of(translation, node->src[i]), lane);
    term.lanes[lane] = gated_elementwise(translation->store, type, node, operands);
  }
  return term;
}

/* A STACK of vectors has two axes, which lanes cannot stand for. */
static Translated translate_join(Translation *translation, const TraceNode *node, ValueType type) {
  guint n_lanes = 0;
  for (guint32 i = 0; i < node->n_src; i++) {
    guint part = term_of(translation, node->src[i]).n_lanes;
    if (part == 0 || (part > 1 && !trace_node_is_among(node, "CAT VCAT")))
      return NO_TERM;
    n_lanes = MIN(n_lanes + part, MAX_TERM_LANES + 1);
  }
  Translated term = new_term(translation, n_lanes);
  for (guint32 i = 0, filled = 0; filled < term.n_lanes; i++) {
    Translated part = term_of(translation, node->src[i]);
    for (guint lane = 0; lane < part.n_lanes; lane++) {
      term.lanes[filled] = gated_cast(translation->store, part.lanes[lane], type.scalar);
      term.lanes[filled++].weak = type.weak;
    }
  }
  return term;
}

static Gated pick(Translated vector, guint64 lane) {
  return lane < vector.n_lanes ? vector.lanes[lane] : (Gated){0};
}

static Translated translate_gep(Translation *translation, const TraceNode *node) {
  g_auto(GStrv) lanes = split_list(node->arg);
  Translated term = new_term(translation, g_strv_length(lanes));
  for (guint i = 0; i < term.n_lanes; i++)
    term.lanes[i] = pick(term_of(translation, node->src[0]), g_ascii_strtoull(lanes[i], NULL, 10));
  return term;
}

/* Newer versions pick lanes with INDEX. */
static Translated translate_subscript(Translation *translation, const TraceNode *node) {
  Translated positions = term_of(translation, node->src[1]);
  Translated term = new_term(translation, positions.n_lanes);
  for (guint i = 0; i < term.n_lanes; i++)
    if (positions.lanes[i].value->op == OP_CONST && positions.lanes[i].valid == NULL)
      term.lanes[i] =
          pick(term_of(translation, node->src[0]), node_value(positions.lanes[i].value).u);
  return term;
}

static Translated translate(Translation *translation, TraceId id) {
  const TraceNode *node = trace_node(translation->trace, id);
  ValueType type;
  TracedAccess access;
  if (trace_node_is_among(node, "INDEX LOAD") && access_parse(translation->trace, id, &access))
    return value_type_of_element(node->dtype, &type)
               ? translate_read(translation, id, &access, type)
               : NO_TERM;
  if (!value_type_parse(node->dtype, &type))
    return NO_TERM;
  if (is_elementwise(node))
    return translate_elementwise(translation, node, type);
  if (trace_node_is_among(node, "CONST VCONST"))
    return translate_constant(translation, node, type);
  if (trace_node_is_among(node, "RANGE SPECIAL"))
    return translate_counter(translation, node, type);
  if (is_variable(node))
    return translate_variable(translation, node, type);
  if (trace_node_is(node, "REDUCE"))
    return translate_reduction(translation, id, type);
  if (trace_node_is_among(node, "VECTORIZE STACK CAT VCAT"))
    return translate_join(translation, node, type);
  if (trace_node_is(node, "GEP") && node->n_src == 1)
    return translate_gep(translation, node);
  if (trace_node_is(node, "INDEX") && node->n_src == 2)
    return translate_subscript(translation, node);
  return trace_node_is_among(node, "BIND AFTER") && node->n_src > 0
             ? term_of(translation, node->src[0])
             : NO_TERM;
}

static gboolean is_whole(Translated term) {
  for (guint i = 0; i < term.n_lanes; i++)
    if (term.lanes[i].value == NULL)
      return FALSE;
  return term.n_lanes > 0;
}

static TraceId culprit_of(const Translation *translation, TraceId id) {
  const TraceNode *node = trace_node(translation->trace, id);
  for (guint32 i = 0; i < node->n_src && is_elementwise(node); i++)
    if (term_of(translation, node->src[i]).n_lanes == 0)
      return term_of(translation, node->src[i]).culprit;
  return id;
}

Translated translation_term(Translation *translation, TraceId id) {
  g_autoptr(GArray) order = trace_toposort_beyond(translation->trace, id, translation->positions);
  for (guint i = 0; i < order->len; i++) {
    Translated term = translate(translation, ids_at(order, i));
    if (!is_whole(term))
      term = (Translated){0, culprit_of(translation, ids_at(order, i)), NULL};
    id_map_set(translation->positions, ids_at(order, i), translation->terms->len);
    g_array_append_val(translation->terms, term);
  }
  return term_of(translation, id);
}

gboolean translation_refuse(const Translation *translation, Translated term, GError **error) {
  const TraceNode *node = trace_node(translation->trace, term.culprit);
  return fail(error, ERROR_INPUT, "%%%u, a %s of type %s, has no value that can be computed alone",
              term.culprit, node->op, node->dtype);
}

Node *translation_node(Translation *translation, TraceId id, GError **error) {
  Translated term = translation_term(translation, id);
  if (term.n_lanes == 0) {
    translation_refuse(translation, term, error);
    return NULL;
  }
  Node *lanes[MAX_TERM_LANES];
  for (guint i = 0; i < term.n_lanes; i++)
    lanes[i] =
        gated_cast(translation->store, term.lanes[i], node_scalar(term.lanes[0].value)).value;
  return build_vectorize(translation->store, lanes, term.n_lanes);
}
