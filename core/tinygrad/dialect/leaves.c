/* Constants, variables, loops and launch axes. */
#include <string.h>

#include "core/tinygrad/dialect/converter.h"
#include "core/trace/text.h"

enum { FIRST_SPARE_LOOP = 1000 };

/* A constant could once take a shape, and a mask, from a view of nothing. */
static Gated constant_element(Ref ref, const Facts *facts, Node *const *index) {
  Store *store = ref_store(ref);
  const TraceNode *node = ref_node(ref);
  const char *text = node->arg != NULL ? node->arg : "True";
  if (*text == '(') {
    Node *lane = index_flatten(store, facts->dims, index);
    for (gint64 i = lane->op == OP_CONST ? node_value(lane).i : -1; i != 0 && text != NULL; i--)
      text = i < 0 ? NULL : strchr(text + 1, ',');
    return text == NULL ? (Gated){0} : gated_constant(store, facts->type, facts->weak, text + 1);
  }
  Gated constant = gated_constant(store, facts->type, facts->weak, text);
  Index masked = {0};
  if (constant.value == NULL || node->n_src == 0 || facts_of(ref_source(ref, 0))->form != FORM_VIEW)
    return constant;
  if (facts_of(ref_source(ref, 0))->problem != NULL ||
      facts_of(ref_source(ref, 0))->dims.rank != facts->dims.rank ||
      !index_through_views(ref_source(ref, 0), index, (Dims){0}, &masked))
    return (Gated){0};
  constant.value =
      under_gate(store, masked.gate, constant.value, build_int(store, constant.value->dtype, 0));
  return constant;
}

/* Inside a call, a variable may be named after the position of its argument. */
static gboolean find_argument(Scope *scope, const char *name, Ref *argument) {
  guint64 position = 0;
  if (*name != 'p' || !g_ascii_string_to_unsigned(name + 1, 10, 0, G_MAXUINT32, &position, NULL))
    return FALSE;
  for (; scope->caller != NULL; scope = scope->caller) {
    TraceId variable, value;
    if (position < scope->call.n_arguments &&
        form_binds(scope->converter->base.trace,
                   trace_node(scope->converter->base.trace, scope->call.arguments[position]),
                   &variable, &value)) {
      *argument = (Ref){scope->caller, value};
      return TRUE;
    }
  }
  return FALSE;
}

/* What the reference binds it to. One that it leaves free gets a value well inside its range. */
static Node *value_in_schedule(Ref ref, const char *name, Node *variable) {
  Converter *converter = ref.scope->converter;
  Ref bound = {converter->free};
  gpointer id = NULL;
  if (find_argument(ref.scope, name, &bound))
    return element_at(bound, 0).value;
  if (g_hash_table_lookup_extended(converter->values, name, NULL, &id))
    return element_at(ref_to(bound, GPOINTER_TO_UINT(id)), 0).value;
  Bounds bounds = variable->bounds;
  return scalar_is_float(node_scalar(variable))
             ? build_float(ref_store(ref), variable->dtype, 1)
             : build_size(ref_store(ref), (gint64)(bounds.max - (bounds.max - bounds.min) / 3));
}

static Gated variable_element(Ref ref, const Facts *facts) {
  Store *store = ref_store(ref);
  g_auto(VariableForm) form = {0};
  variable_form(ref_trace(ref), ref_node(ref), &form);
  Gated variable = gated_variable(store, facts->type, form.name, form.min, form.max);
  Node *value = g_str_equal(form.name, "_device_num") ? ref_bound(ref, AXIS_OF_DEVICE) : NULL;
  if (variable.value == NULL)
    return variable;
  /* The CPU's threads each get their own number through this variable. */
  if (g_str_equal(form.name, "core_id") && variable.value->bounds.max < G_MAXINT32)
    value = build_special(store, build_size(store, (gint64)variable.value->bounds.max + 1),
                          AXIS_THREAD, 0);
  if (value == NULL && ref.scope->binds_variables)
    value = value_in_schedule(ref, form.name, variable.value);
  return value != NULL ? (Gated){value} : variable;
}

static Node *count_of(Ref ref) {
  gint64 size;
  if (form_number(ref_node(ref), "size", &size))
    return build_size(ref_store(ref), size);
  return ref_node(ref)->n_src == 0
             ? NULL
             : fold_cast(ref_store(ref), element_at(ref_source(ref, 0), 0).value, TYPE_INDEX);
}

/* Its own number, unless that is not a plain one or another loop has it. */
static gint64 number_loop(Converter *converter, const char *label, Axis axis) {
  guint64 number = 0;
  if (!g_ascii_string_to_unsigned(label, 10, 0, FIRST_SPARE_LOOP - 1, &number, NULL))
    return FIRST_SPARE_LOOP + 2 * (gint64)axis;
  char *key = g_strconcat("loop ", label, NULL);
  gpointer owner = g_hash_table_lookup(converter->names, key);
  g_hash_table_insert(converter->names, key, owner != NULL ? owner : GUINT_TO_POINTER(axis));
  return owner == NULL || GPOINTER_TO_UINT(owner) == axis ? (gint64)number
                                                          : FIRST_SPARE_LOOP + 2 * (gint64)axis;
}

Node *loop_of(Ref range) {
  const TraceNode *node = ref_node(range);
  g_autoptr(GPtrArray) sources = g_ptr_array_new();
  g_ptr_array_add(sources, (gpointer)count_of(range));
  for (guint32 i = 1; i < node->n_src && range.scope->kind != SCOPE_LINEAR; i++)
    g_ptr_array_add(sources, (gpointer)dependency_of(ref_source(range, i)));
  g_autofree char *label = range_label(node);
  gint64 arg[] = {number_loop(range.scope->converter, label, facts_of(range)->axis),
                  range_axis_type(node)};
  return build_checked(range, &(NodeSpec){OP_RANGE, dtype_scalar(TYPE_INDEX), sources->len, 2,
                                          (Node *const *)sources->pdata, arg});
}

Node *loop_named(Ref ref, const char *label, Axis axis, gint64 count) {
  return build_range(ref_store(ref), build_size(ref_store(ref), count),
                     number_loop(ref.scope->converter, label, axis), AXIS_LOOP);
}

Node *loop_over(Ref ref, guint axis, gint64 count, AxisType type) {
  if (count == 1)
    return build_size(ref_store(ref), 0);
  g_autofree char *name = g_strdup_printf("%u.%u.%" G_GINT64_FORMAT, ref.id, axis, count);
  gint64 number =
      FIRST_SPARE_LOOP + 1 + 2 * (gint64)converter_number(ref.scope->converter, 'l', name);
  return build_range(ref_store(ref), build_size(ref_store(ref), count), number, type);
}

static Node *range_element(Ref ref, const Facts *facts) {
  Node *bound = ref_bound(ref, facts->axis);
  if (bound != NULL || facts->axis != AXIS_OF_DEVICE)
    return bound != NULL ? bound : loop_of(ref);
  Bounds count = count_of(ref)->bounds;
  return count.max < 1 || count.max > G_MAXINT32
             ? NULL
             : build_variable(ref_store(ref), "_device_num", TYPE_INDEX, 0, (gint64)count.max - 1);
}

/* "gidx0" and "idx0" count work-groups, and "lidx0" the threads of one. */
static Node *special_element(Ref ref) {
  g_autofree char *name = trace_arg_field(ref_node(ref)->arg, "name");
  Node *count = count_of(ref);
  guint dim = name != NULL && *name != '\0' ? (guint)(name[strlen(name) - 1] - '0') : G_MAXUINT;
  if (count == NULL || count->open->count > 0 || dim > 2)
    return NULL;
  return build_special(ref_store(ref), count, *name == 'l' ? AXIS_LOCAL : AXIS_GLOBAL, dim);
}

Gated leaf_element(Ref ref, Node *const *index) {
  const Facts *facts = facts_of(ref);
  switch (facts->form) {
  case FORM_CONST:
    return constant_element(ref, facts, index);
  case FORM_VARIABLE:
    return variable_element(ref, facts);
  case FORM_RANGE:
    return (Gated){range_element(ref, facts)};
  default:
    return (Gated){special_element(ref)};
  }
}
