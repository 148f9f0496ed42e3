/* The converter's state: scopes, bindings, the memo of answers, and its UNKNOWNs. */
#include "core/tinygrad/dialect/converter.h"

#include <string.h>

#include "core/base/hash.h"
#include "core/ir/graph.h"
#include "core/ir/verify.h"

enum {
  WARM_HEIGHT = 64, /* levels between the nodes that are translated ahead */
  MAX_CALL_DEPTH = 32,
  BUDGET = 30 * 1000 * 1000, /* questions and scopes' nodes, against calls that multiply */
};

/* The question, the scope, the node, the index and the bindings, as words. */
typedef struct {
  guint hash, n_words;
  guintptr words[];
} Request;

static guint request_hash(gconstpointer request) {
  return ((const Request *)request)->hash;
}

static gboolean request_equal(gconstpointer a, gconstpointer b) {
  const Request *first = a, *second = b;
  return first->n_words == second->n_words &&
         memcmp(first->words, second->words, first->n_words * sizeof(guintptr)) == 0;
}

/* Scopes */

static Scope *scope_new(Converter *converter, ScopeKind kind, Scope *caller) {
  Scope *scope = g_new(Scope, 1);
  *scope = (Scope){converter,
                   kind,
                   caller,
                   .depth = caller != NULL ? caller->depth + 1 : 0,
                   .binds_variables = kind == SCOPE_SCHEDULE || caller != NULL,
                   .positions = id_map_new(),
                   .facts = g_ptr_array_new(),
                   .callees = g_hash_table_new(NULL, NULL)};
  g_ptr_array_add(converter->scopes, scope);
  return scope;
}

static void scope_free(Scope *scope) {
  id_map_free(scope->positions);
  g_ptr_array_unref(scope->facts);
  g_hash_table_unref(scope->callees);
  g_free(scope);
}

Scope *scope_of_call(Scope *caller, TraceId call) {
  Scope *scope = g_hash_table_lookup(caller->callees, GUINT_TO_POINTER(call));
  if (scope != NULL || caller->depth >= MAX_CALL_DEPTH || caller->converter->budget < 0)
    return scope;
  scope = scope_new(caller->converter, SCOPE_SCHEDULE, caller);
  scope->call = call_form(caller->converter->base.trace, call);
  g_hash_table_insert(caller->callees, GUINT_TO_POINTER(call), scope);
  return scope;
}

Scope *scope_of_kernels(Scope *caller) {
  if (caller->kernels == NULL)
    caller->kernels = scope_new(caller->converter, SCOPE_KERNEL, caller);
  return caller->kernels;
}

static GHashTable *table_of_names(GDestroyNotify free_value) {
  return g_hash_table_new_full(g_str_hash, g_str_equal, g_free, free_value);
}

void converter_init(Translator *translator) {
  Converter *converter = (Converter *)translator;
  converter->version =
      translator->chain != NULL ? translator->chain->version : version_of(translator->trace);
  translator->names = translator->kind == CHAIN_SCHEDULE ? program_new() : NULL;
  converter->arena = arena_new();
  converter->budget = BUDGET;
  converter->scopes = g_ptr_array_new_with_free_func((GDestroyNotify)scope_free);
  converter->top = scope_new(
      converter, translator->kind == CHAIN_SCHEDULE ? SCOPE_SCHEDULE : SCOPE_KERNEL, NULL);
  converter->linear = scope_new(converter, SCOPE_LINEAR, NULL);
  converter->free = scope_new(converter, SCOPE_KERNEL, NULL);
  converter->memo = g_hash_table_new(request_hash, request_equal);
  converter->names = table_of_names(NULL);
  converter->values = table_of_names(NULL);
  converter->storages = table_of_names(NULL);
  converter->sharded = table_of_names(NULL);
  converter->reasons = g_hash_table_new_full(NULL, NULL, NULL, g_free);
  converter->pointers = g_hash_table_new(NULL, NULL);
  converter->declared = g_hash_table_new(NULL, NULL);
}

void converter_clear(Translator *translator) {
  Converter *converter = (Converter *)translator;
  GHashTable *tables[] = {converter->memo,     converter->names,   converter->values,
                          converter->storages, converter->sharded, converter->reasons,
                          converter->pointers, converter->declared};
  for (guint i = 0; i < G_N_ELEMENTS(tables); i++)
    g_hash_table_unref(tables[i]);
  g_free(converter->fault);
  g_clear_pointer(&converter->results, g_array_unref);
  g_ptr_array_unref(converter->scopes);
  arena_free(converter->arena);
}

/* The kind by itself holds how many there are. */
guint32 converter_number(Converter *converter, char kind, const char *name) {
  g_autofree char *key = g_strdup_printf("%c:%s", kind, name);
  gpointer number = NULL;
  if (g_hash_table_lookup_extended(converter->names, key, NULL, &number))
    return GPOINTER_TO_UINT(number);
  char *counter = g_strndup(&kind, 1);
  number = g_hash_table_lookup(converter->names, counter);
  g_hash_table_insert(converter->names, counter, GUINT_TO_POINTER(GPOINTER_TO_UINT(number) + 1));
  g_hash_table_insert(converter->names, g_steal_pointer(&key), number);
  return GPOINTER_TO_UINT(number);
}

/* Unknowns */

Node *unknown_at(Ref ref, ScalarType type, const char *problem) {
  Node *unknown =
      BUILD(ref_store(ref), OP_UNKNOWN, dtype_scalar(type), build_size(ref_store(ref), ref.id));
  const TraceNode *node = ref_node(ref);
  g_hash_table_insert(ref.scope->converter->reasons, node_key(unknown),
                      g_strdup_printf("the meaning of %%%u, a %s of type %s, is not known%s%s",
                                      ref.id, node->op, node->dtype, problem != NULL ? ": " : "",
                                      problem != NULL ? problem : ""));
  return unknown;
}

const char *converter_find_unknown(Converter *converter, Node *root) {
  if (g_hash_table_size(converter->reasons) == 0)
    return NULL;
  g_autoptr(GPtrArray) nodes = graph_toposort(root);
  for (guint i = 0; i < nodes->len; i++)
    if (g_hash_table_contains(converter->reasons, nodes_at(nodes, i)))
      return g_hash_table_lookup(converter->reasons, nodes_at(nodes, i));
  return NULL;
}

Node *build_checked(Ref ref, const NodeSpec *spec) {
  const char *problem = verify_spec(spec);
  return problem == NULL ? store_intern(ref_store(ref), spec)
                         : unknown_at(ref, spec->dtype.scalar, problem);
}

/* Bindings */

Node *ref_bound(Ref ref, Axis axis) {
  for (const Binding *binding = ref.bindings; binding != NULL; binding = binding->next)
    if (binding->axis == axis)
      return binding->value;
  return NULL;
}

Ref ref_bind(Ref ref, Axis axis, Node *value) {
  ref.bindings = arena_copy(ref.scope->converter->arena, &(Binding){axis, value, ref.bindings},
                            sizeof(Binding));
  return ref;
}

Ref ref_on_device(Ref ref, gint64 device) {
  return ref_bind(ref, AXIS_OF_DEVICE, build_size(ref_store(ref), device));
}

gint64 ref_device(Ref ref) {
  Node *device = ref_bound(ref, AXIS_OF_DEVICE);
  return device != NULL && device->op == OP_CONST ? node_value(device).i : 0;
}

/* Questions */

/* Without the bindings that cannot matter to it. */
static Ref narrowed(Ref ref, const Facts *facts) {
  Ref narrow = {ref.scope, ref.id};
  for (guint i = 0; i < facts->n_open && ref.bindings != NULL; i++)
    if (ref_bound(ref, facts->open[i]) != NULL)
      narrow = ref_bind(narrow, facts->open[i], ref_bound(ref, facts->open[i]));
  return narrow;
}

static Request *request_new(Question question, Ref ref, const Facts *facts, Node *const *index,
                            guint rank) {
  guint n_bound = ref.bindings != NULL ? facts->n_open : 0;
  Request *request = g_malloc(sizeof(Request) + (2 + rank + n_bound) * sizeof(guintptr));
  guint count = 0;
  request->words[count++] = (guintptr)ref.scope;
  request->words[count++] = (guintptr)ref.id << 8 | question;
  for (guint i = 0; i < rank; i++)
    request->words[count++] = (guintptr)index[i];
  for (guint i = 0; i < n_bound; i++)
    request->words[count++] = (guintptr)ref_bound(ref, facts->open[i]);
  while (count > 2 + rank && request->words[count - 1] == 0)
    count--;
  guint64 hash = 0;
  for (guint i = 0; i < count; i++)
    hash = hash_add(hash, request->words[i]);
  request->hash = (guint)hash;
  request->n_words = count;
  return request;
}

Gated ask_once(Question question, Ref ref, Node *const *index, guint rank, Answer answer,
               gpointer data) {
  Converter *converter = ref.scope->converter;
  const Facts *facts = facts_of(ref);
  g_autofree Request *request = request_new(question, ref, facts, index, rank);
  const Gated *known = g_hash_table_lookup(converter->memo, request);
  if (known != NULL)
    return *known;
  if (converter->depth >= MAX_RECURSION || --converter->budget < 0)
    return (Gated){0};
  converter->depth++;
  Gated result = answer(narrowed(ref, facts), index, data);
  converter->depth--;
  g_hash_table_insert(
      converter->memo,
      arena_copy(converter->arena, request, sizeof(Request) + request->n_words * sizeof(guintptr)),
      arena_copy(converter->arena, &result, sizeof result));
  return result;
}

void converter_warm(Ref root) {
  if (facts_of(root)->height < WARM_HEIGHT)
    return;
  g_autoptr(GArray) order = scope_toposort(root, NULL);
  for (guint i = 0; i < order->len; i++) {
    Ref ref = ref_to(root, ids_at(order, i));
    const Facts *facts = facts_of(ref);
    gboolean is_unrolled = facts->n_open > 0 && (facts->open[facts->n_open - 1] & AXIS_IS_UNROLLED);
    gboolean in_schedule = ref.scope->kind == SCOPE_SCHEDULE;
    if (facts->height % WARM_HEIGHT > 1 || facts->problem != NULL || is_unrolled)
      continue;
    if (facts->type == TYPE_VOID && !in_schedule)
      effect_of(ref);
    else if (facts->type != TYPE_VOID && in_schedule && facts_are_closed(facts))
      for (guint device = 0; device < MAX(facts->n_devices, 1); device++)
        tensor_of(ref_on_device(ref, device));
    else if (facts->type != TYPE_VOID && !facts->is_memory && dims_count(facts->dims) == 1)
      element_at(ref, 0);
  }
}
