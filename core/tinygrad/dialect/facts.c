/* What is known of each node before it is translated: its form, its type, its shape, and the axes
 * that it is open in. They are worked out sources first, once for each scope. */
#include "core/tinygrad/dialect/converter.h"

enum { MAX_OPEN = 256, MAX_LOOP_SEARCH = 1000, MAX_DEVICES = 64 };

gint64 dims_count(Dims dims) {
  gint64 count = 1;
  for (guint axis = 0; axis < dims.rank; axis++)
    count *= dims.sizes[axis];
  return count;
}

gboolean facts_are_closed(const Facts *facts) {
  return facts->n_open == 0 || (facts->n_open == 1 && facts->open[0] == AXIS_OF_DEVICE);
}

static guint32 first_own_source(const TraceNode *node) {
  return node->n_src > 0 && (g_str_equal(node->op, "CALL") || g_str_equal(node->op, "FUNCTION"));
}

GArray *scope_toposort(Ref root, const IdMap *known) {
  GArray *order = ids_new();
  g_autoptr(IdMap) next_source = id_map_new();
  g_autoptr(GArray) stack = ids_new();
  ids_add(stack, root.id);
  id_map_set(next_source, root.id, first_own_source(ref_node(root)));
  while (stack->len > 0) {
    TraceId id = ids_at(stack, stack->len - 1);
    const TraceNode *node = trace_node(ref_trace(root), id);
    guint32 position = id_map_get(next_source, id);
    if (position == node->n_src) {
      ids_add(order, ids_pop(stack));
      continue;
    }
    id_map_set(next_source, id, position + 1);
    TraceId source = node->src[position];
    if (id_map_has(next_source, source) || (known != NULL && id_map_has(known, source)))
      continue;
    id_map_set(next_source, source, first_own_source(trace_node(ref_trace(root), source)));
    ids_add(stack, source);
  }
  return order;
}

/* Nodes that stand for others */

static gboolean forward_parameter(Ref *ref) {
  const Scope *scope = ref->scope;
  gint64 slot;
  if (scope->kind != SCOPE_SCHEDULE || scope->caller == NULL ||
      !g_str_equal(ref_node(*ref)->op, "PARAM") || !form_number(ref_node(*ref), "slot", &slot) ||
      slot < 0 || slot >= scope->call.n_arguments)
    return FALSE;
  *ref = (Ref){scope->caller, scope->call.arguments[slot], ref->bindings};
  return TRUE;
}

/* A call of a function is its body; a GETTUPLE is one of that body's results. */
static gboolean forward_result(Ref *ref, Form form) {
  Ref body = form == FORM_GETTUPLE ? ref_source(*ref, 0) : *ref;
  Form of_body = form_of(ref_node(body));
  if (of_body == FORM_FUNCTION || of_body == FORM_CALL) {
    Scope *scope = scope_of_call(body.scope, body.id);
    if (scope == NULL || scope->call.body == TRACE_NONE)
      return FALSE;
    body = (Ref){scope, scope->call.body, body.bindings};
  }
  gint64 position = 0;
  if (form == FORM_GETTUPLE && (!form_number(ref_node(*ref), NULL, &position) || position < 0 ||
                                position >= ref_node(body)->n_src))
    return FALSE;
  *ref = form == FORM_GETTUPLE ? ref_source(body, (guint)position) : body;
  return TRUE;
}

static gboolean forward_as(Ref *ref, Form form, gboolean of_memory) {
  const TraceNode *node = ref_node(*ref);
  gint64 device = ref_device(*ref);
  switch (form) {
  case FORM_PARAM:
  case FORM_VARIABLE:
    return forward_parameter(ref);
  case FORM_GETTUPLE:
    return ref->scope->kind == SCOPE_SCHEDULE && forward_result(ref, form);
  case FORM_CALL:
    return ref->scope->kind == SCOPE_SCHEDULE && g_str_equal(node->op, "CALL") &&
           node->arg != NULL && !g_str_equal(node->dtype, "void") && forward_result(ref, form);
  case FORM_COPY:
  case FORM_SAME:
    if (of_memory && (form == FORM_COPY || g_str_equal(node->op, "CONTIGUOUS")))
      return FALSE;
    *ref = ref_source(*ref, 0);
    if (form == FORM_COPY && form_devices(ref_trace(*ref), node) == 0 &&
        facts_of(*ref)->n_devices > 0)
      *ref = ref_on_device(*ref, 0);
    return TRUE;
  case FORM_MSELECT:
    if (!form_number(node, NULL, &device) || device < 0 || device >= MAX_DEVICES)
      return FALSE;
    *ref = ref_on_device(ref_source(*ref, 0), device);
    return TRUE;
  case FORM_MSTACK:
    *ref = ref_source(*ref, (guint)(device % node->n_src));
    return TRUE;
  default:
    return FALSE;
  }
}

gboolean ref_forward(Ref *ref, gboolean of_memory) {
  return forward_as(ref, facts_of(*ref)->form, of_memory);
}

/* Open axes */

/* A loop is the same one whatever type it is given, and whichever kind of thread is to run it. */
Axis axis_of_range(Converter *converter, const char *label, AxisType type) {
  g_autofree char *name = g_strconcat(type == AXIS_REDUCE         ? "R"
                                      : type == AXIS_GROUP_REDUCE ? "G"
                                                                  : "L",
                                      label, NULL);
  return 1 + converter_number(converter, 'a', name);
}

void find_loops(Ref source, GArray *ids) {
  g_autoptr(GArray) stack = ids_new();
  ids_add(stack, source.id);
  for (guint visits = 0; stack->len > 0 && visits < MAX_LOOP_SEARCH; visits++) {
    Ref ref = ref_to(source, ids_pop(stack));
    const Facts *facts = facts_of(ref);
    gboolean is_new =
        facts->form == FORM_UNROLL || (facts->form == FORM_RANGE && facts->axis != AXIS_OF_DEVICE);
    for (guint i = 0; i < ids->len && is_new; i++)
      is_new =
          ids_at(ids, i) != ref.id && (facts->form == FORM_UNROLL ||
                                       facts_of(ref_to(ref, ids_at(ids, i)))->axis != facts->axis);
    if (is_new)
      ids_add(ids, ref.id);
    gboolean is_expression =
        facts->form == FORM_ALU || facts->form == FORM_CAST || facts->form == FORM_STACK;
    for (guint32 i = ref_node(ref)->n_src; is_expression && facts->n_open > 0 && i-- > 0;)
      ids_add(stack, ref_node(ref)->src[i]);
  }
}

static void add_unrolled(const TraceNode *node, GArray *axes) {
  g_autoptr(GArray) numbers = form_numbers(node, "axes");
  for (guint i = 0; i < numbers->len; i++)
    ids_add(axes, AXIS_IS_UNROLLED | (Axis)numbers_at(numbers, i));
}

static void add_closed_loops(Ref ref, guint32 first, GArray *closed) {
  g_autoptr(GArray) loops = ids_new();
  for (guint32 i = first; i < ref_node(ref)->n_src; i++)
    find_loops(ref_source(ref, i), loops);
  for (guint i = 0; i < loops->len; i++) {
    Ref loop = ref_to(ref, ids_at(loops, i));
    if (facts_of(loop)->form == FORM_UNROLL)
      add_unrolled(ref_node(loop), closed);
    else
      ids_add(closed, facts_of(loop)->axis);
  }
}

static gboolean is_device_variable(Ref ref) {
  g_auto(VariableForm) variable = {0};
  variable_form(ref_trace(ref), ref_node(ref), &variable);
  return g_str_equal(variable.name, "_device_num");
}

static void find_own_axes(Ref ref, const Facts *facts, GArray *opened, GArray *closed) {
  const TraceNode *node = ref_node(ref);
  switch (facts->form) {
  case FORM_RANGE:
    ids_add(opened, facts->axis);
    break;
  case FORM_UNROLL:
  case FORM_CONTRACT:
    add_unrolled(node, facts->form == FORM_UNROLL ? opened : closed);
    break;
  case FORM_WMMA:
    wmma_axes(ref, TRUE, opened);
    wmma_axes(ref, FALSE, closed);
    break;
  case FORM_UNSHARD:
  case FORM_END:
  case FORM_REDUCE:
  case FORM_STAGE:
  case FORM_STORE:
    add_closed_loops(ref, facts->form == FORM_STORE ? 2 : 1, closed);
    if (facts->form == FORM_STORE && node->n_src > 2 &&
        facts_of(ref_source(ref, 2))->type == TYPE_BOOL)
      g_array_set_size(closed, 0);
    break;
  default:
    break;
  }
  gboolean is_source =
      facts->form == FORM_PARAM || facts->form == FORM_BUFFER || facts->form == FORM_MSTACK;
  if ((is_source && facts->n_devices > 0) ||
      (facts->form == FORM_VARIABLE && is_device_variable(ref)))
    ids_add(opened, AXIS_OF_DEVICE);
  if (facts->form == FORM_MSELECT || facts->form == FORM_ALLREDUCE ||
      (facts->form == FORM_UNSHARD && closed->len == 0) ||
      (facts->form == FORM_COPY && facts->n_devices == 0 &&
       facts_of(ref_source(ref, 0))->n_devices > 0))
    ids_add(closed, AXIS_OF_DEVICE);
}

static gint by_number(gconstpointer a, gconstpointer b) {
  return (*(const Axis *)a > *(const Axis *)b) - (*(const Axis *)a < *(const Axis *)b);
}

/* An effect happens at every position of its unrolled axes, and so has none left. */
static void find_open(Ref ref, Facts *facts) {
  const TraceNode *node = ref_node(ref);
  g_autoptr(GArray) open = ids_new();
  g_autoptr(GArray) closed = ids_new();
  find_own_axes(ref, facts, open, closed);
  for (guint32 i = first_own_source(node); i < node->n_src && open->len <= MAX_OPEN; i++) {
    const Facts *source = facts_of(ref_source(ref, i));
    gboolean is_order = facts->form == FORM_STORE ||
                        (i > 0 && (facts->form == FORM_AFTER || facts->form == FORM_RANGE));
    for (guint j = 0; j < source->n_open; j++) {
      Axis axis = source->open[j];
      if (!ids_contain(open, axis) && !ids_contain(closed, axis) &&
          !(is_order && (axis & AXIS_IS_UNROLLED)))
        ids_add(open, axis);
    }
  }
  if (open->len > MAX_OPEN)
    facts->problem = "it is inside too many loops";
  g_array_sort(open, by_number);
  facts->n_open = MIN(open->len, MAX_OPEN);
  facts->open = arena_copy(ref.scope->converter->arena, open->data, facts->n_open * sizeof(Axis));
}

/* Types */

static gboolean takes_first_type(Form form) {
  return (form >= FORM_RESHAPE && form <= FORM_STAGE && form != FORM_SLICE) ||
         form == FORM_REDUCE || form == FORM_RANGE || form == FORM_SPECIAL || form == FORM_LOAD ||
         form == FORM_AFTER || (form >= FORM_SAME && form <= FORM_ALLREDUCE);
}

/* Replay rebuilds a node with the type that it had, where tinygrad derived it again. */
static void derive_type(Ref ref, Facts *facts) {
  const TraceNode *node = ref_node(ref);
  Gated operands[3] = {0};
  for (guint32 i = 0; i < MIN(node->n_src, G_N_ELEMENTS(operands)); i++) {
    const Facts *source = facts_of(ref_source(ref, i));
    if (source->type == TYPE_VOID)
      return;
    operands[i] =
        (Gated){build_int(ref_store(ref), dtype_scalar(source->type), 0), NULL, source->weak};
  }
  if (facts->form == FORM_ALU) {
    facts->type = arithmetic_type(node, operands, &facts->weak);
  } else if (node->n_src > 0 && (takes_first_type(facts->form) || facts->form == FORM_STACK)) {
    facts->type = node_scalar(operands[0].value);
    facts->weak = operands[0].weak;
  }
}

static gboolean is_memory(Ref ref, const Facts *facts, TypeForm type) {
  const TraceNode *node = ref_node(ref);
  if (ref.scope->kind == SCOPE_SCHEDULE || facts->form == FORM_PARAM || facts->form == FORM_BUFFER)
    return ref.scope->kind != SCOPE_SCHEDULE;
  if (node->n_src == 0 || !facts_of(ref_source(ref, 0))->is_memory)
    return FALSE;
  for (guint32 i = 1; i < node->n_src && (facts->form == FORM_STACK || facts->form == FORM_CAT);
       i++)
    if (!facts_of(ref_source(ref, i))->is_memory)
      return FALSE;
  if (facts->form == FORM_CAST)
    return type.is_pointer;
  if (facts->form == FORM_BITCAST)
    return type.is_pointer || (ref.scope->converter->version & VERSION_LEADING_AXES);
  return (facts->form >= FORM_RESHAPE && facts->form <= FORM_INDEX) ||
         (facts->form >= FORM_STACK && facts->form <= FORM_CONTRACT) || facts->form == FORM_AFTER ||
         facts->form == FORM_UNSHARD;
}

static guint count_devices(Ref ref, Form form) {
  const TraceNode *node = ref_node(ref);
  if (form == FORM_MSTACK || form == FORM_MSELECT)
    return form == FORM_MSTACK ? node->n_src : 0;
  if (form == FORM_PARAM || form == FORM_BUFFER || form == FORM_COPY || form == FORM_ALLREDUCE)
    return ref.scope->kind == SCOPE_SCHEDULE ? form_devices(ref_trace(ref), node) : 0;
  guint count = form == FORM_CONST ? form_devices(ref_trace(ref), node) : 0;
  for (guint32 i = first_own_source(node); i < node->n_src; i++)
    count = MAX(count, facts_of(ref_source(ref, i))->n_devices);
  return count;
}

/* A parameter has the shape that it declares, which may not be its argument's. */
static void adopt_facts(Ref ref, Facts *facts, const Facts *other, TypeForm type) {
  Facts own = *facts;
  *facts = *other;
  facts->form = own.form;
  facts->height = own.height;
  if (own.form == FORM_PARAM && find_shape(ref, &own, type) == NULL &&
      dims_count(own.dims) == dims_count(other->dims))
    facts->dims = own.dims;
}

/* A call of a copy once had the type of what it copies. */
static gboolean calls_copy(Ref call) {
  CallForm form = call_form(ref_trace(call), call.id);
  Form body = form.body != TRACE_NONE ? form_of(ref_node(ref_to(call, form.body))) : FORM_UNKNOWN;
  return (body == FORM_COPY || body == FORM_SLICE) && form.n_arguments >= 2;
}

static void find_facts(Ref ref, Facts *facts) {
  const TraceNode *node = ref_node(ref);
  Converter *converter = ref.scope->converter;
  TypeForm type = type_form(node->dtype);
  *facts = (Facts){form_of(node), type.scalar, type.is_weak};
  for (guint32 i = first_own_source(node); i < node->n_src; i++)
    facts->height = MAX(facts->height, facts_of(ref_source(ref, i))->height + 1);
  /* Before there was AFTER, a kernel was assigned to its output. */
  if (facts->form == FORM_ASSIGN && g_str_equal(ref_node(ref_source(ref, 1))->op, "KERNEL"))
    facts->form = FORM_AFTER;
  /* A STORE once had the type of what it stores. */
  if ((facts->form == FORM_CALL && calls_copy(ref)) ||
      (facts->form == FORM_STORE && ref.scope->kind != SCOPE_SCHEDULE))
    facts->type = TYPE_VOID;
  Ref other = ref;
  gboolean crosses_scopes = facts->form == FORM_PARAM || facts->form == FORM_VARIABLE ||
                            facts->form == FORM_GETTUPLE ||
                            (facts->form == FORM_CALL && !calls_copy(ref));
  if (crosses_scopes && forward_as(&other, facts->form, FALSE)) {
    adopt_facts(ref, facts, facts_of(other), type);
    return;
  }
  if ((converter->version & VERSION_DERIVED_TYPES) && ref.id >= trace_n_nodes(ref_trace(ref)))
    derive_type(ref, facts);
  if (facts->form == FORM_RANGE && !range_is_device(node)) {
    g_autofree char *label = range_label(node);
    facts->axis = axis_of_range(converter, label, range_axis_type(node));
  }
  facts->is_memory = is_memory(ref, facts, type);
  facts->n_devices = count_devices(ref, facts->form);
  find_open(ref, facts);
  const char *problem = !type.is_known                   ? "we have no such type"
                        : facts->n_devices > MAX_DEVICES ? "it is on too many devices"
                                                         : find_shape(ref, facts, type);
  facts->problem = problem != NULL ? problem : facts->problem;
  facts->n_devices = MIN(facts->n_devices, MAX_DEVICES);
  facts->type = type.is_known ? facts->type : TYPE_FLOAT32;
  facts->dims = problem != NULL ? (Dims){0} : facts->dims;
}

const Facts *facts_of(Ref ref) {
  Scope *scope = ref.scope;
  if (!id_map_has(scope->positions, ref.id)) {
    g_autoptr(GArray) order = scope_toposort(ref, scope->positions);
    scope->converter->budget -= order->len;
    for (guint i = 0; i < order->len; i++) {
      if (id_map_has(scope->positions, ids_at(order, i)))
        continue;
      Facts *facts = arena_array(scope->converter->arena, Facts, 1);
      find_facts((Ref){scope, ids_at(order, i)}, facts);
      id_map_set(scope->positions, ids_at(order, i), scope->facts->len);
      g_ptr_array_add(scope->facts, facts);
    }
  }
  return scope->facts->pdata[id_map_get(scope->positions, ref.id)];
}
