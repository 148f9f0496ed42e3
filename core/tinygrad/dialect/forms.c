#include "core/tinygrad/dialect/forms.h"

#include <string.h>

#include "core/dialect/infix.h"
#include "core/tinygrad/dialect/gated.h"
#include "core/tinygrad/import/tinygrad.h"
#include "core/tinygrad/names/words.h"
#include "core/trace/walk.h"

/* clang-format off */
static const struct {
  const char *ops;
  Form form;
  guint fewest_sources;
} FORMS[] = {
    {"DEVICE UNIQUE LUNIQUE SOURCE BINARY", FORM_DESCRIPTION, 0},
    {"CONST VCONST", FORM_CONST, 0},
    {"VALID", FORM_CONST, 1},
    {"DEFINE_VAR", FORM_VARIABLE, 0},
    {"RANGE", FORM_RANGE, 1},
    {"SPECIAL", FORM_SPECIAL, 0},
    {"PARAM DEFINE_GLOBAL", FORM_PARAM, 0},
    {"BUFFER DEFINE_LOCAL DEFINE_REG", FORM_BUFFER, 0},
    {"RESHAPE", FORM_RESHAPE, 1},
    {"EXPAND", FORM_EXPAND, 1},
    {"PERMUTE", FORM_PERMUTE, 1},
    {"FLIP", FORM_FLIP, 1},
    {"PAD", FORM_PAD, 1},
    {"SHRINK", FORM_SHRINK, 1},
    {"VIEW", FORM_VIEW, 0},
    {"SLICE BUFFER_VIEW", FORM_SLICE, 1},
    {"INDEX", FORM_INDEX, 1},
    {"STAGE BUFFERIZE", FORM_STAGE, 1},
    {"CAST", FORM_CAST, 1},
    {"BITCAST", FORM_BITCAST, 1},
    {"REDUCE REDUCE_AXIS", FORM_REDUCE, 1},
    {"WMMA", FORM_WMMA, 3},
    {"STACK VECTORIZE", FORM_STACK, 0},
    {"CAT VCAT PTRCAT", FORM_CAT, 1},
    {"GEP", FORM_GEP, 1},
    {"UNROLL", FORM_UNROLL, 1},
    {"CONTRACT", FORM_CONTRACT, 1},
    {"CONTIGUOUS CONTIGUOUS_BACKWARD DETACH FUSE PRECAST REALIZE BIND", FORM_SAME, 1},
    {"COPY", FORM_COPY, 1},
    {"MSELECT", FORM_MSELECT, 1},
    {"MSTACK", FORM_MSTACK, 1},
    {"UNSHARD MULTI", FORM_UNSHARD, 1},
    {"ALLREDUCE", FORM_ALLREDUCE, 1},
    {"LOAD", FORM_LOAD, 1},
    {"STORE", FORM_STORE, 2},
    {"ASSIGN", FORM_ASSIGN, 2},
    {"AFTER", FORM_AFTER, 1},
    {"END ENDRANGE", FORM_END, 1},
    {"IF", FORM_IF, 1},
    {"ENDIF", FORM_ENDIF, 1},
    {"BARRIER", FORM_BARRIER, 0},
    {"GROUP NOOP TUPLE", FORM_GROUP, 0},
    {"SINK", FORM_SINK, 0},
    {"CALL", FORM_CALL, 1},
    {"KERNEL CUSTOM_KERNEL", FORM_CALL, 0},
    {"FUNCTION", FORM_FUNCTION, 1},
    {"GETTUPLE", FORM_GETTUPLE, 1},
    {"LINEAR BLOCKFINAL", FORM_LINEAR, 0},
    {"PROGRAM", FORM_PROGRAM, 1},
};
/* clang-format on */

static gboolean is(const TraceNode *node, const char *op) {
  return g_str_equal(node->op, op);
}

static gboolean arg_has(const TraceNode *node, const char *text) {
  return node->arg != NULL && strstr(node->arg, text) != NULL;
}

/* For some months a function's variable had its bounds and its name as sources. */
enum { PARAM_MIN = 2, PARAM_MAX, PARAM_NAME, VARIABLE_PARAM_SOURCES };

Form form_of(const TraceNode *node) {
  if (is_arithmetic(node))
    return FORM_ALU;
  if ((is(node, "PARAM") || is(node, "BUFFER")) &&
      (arg_has(node, "min=") || node->n_src >= VARIABLE_PARAM_SOURCES))
    return FORM_VARIABLE;
  if (is(node, "NOOP") && node->n_src == 1 && !g_str_equal(node->dtype, "void"))
    return FORM_SAME;
  for (guint i = 0; i < G_N_ELEMENTS(FORMS); i++)
    if (word_is_among(node->op, FORMS[i].ops))
      return node->n_src >= FORMS[i].fewest_sources ? FORMS[i].form : FORM_UNKNOWN;
  return FORM_UNKNOWN;
}

guint32 version_of(const Trace *trace) {
  guint32 flags = 0;
  gboolean has_old_axes = FALSE;
  for (TraceId id = 0; id < trace_n_nodes(trace); id++) {
    const TraceNode *node = trace_node(trace, id);
    if (*node->op == 'P' || *node->op == 'B')
      flags |= arg_has(node, " space=") ? VERSION_SIZED_WINDOWS : 0;
    if (*node->op == 'R')
      flags |= arg_has(node, " leading=") ? VERSION_LEADING_AXES : 0;
    if (strchr("DVR", *node->op) != NULL &&
        word_is_among(node->op, "DEFINE_GLOBAL VECTORIZE REDUCE_AXIS"))
      flags |= VERSION_FEW_SHAPES;
    has_old_axes |=
        strchr(node->dtype, '<') != NULL || (*node->op == 'R' && arg_has(node, " axes="));
  }
  if ((flags & VERSION_SIZED_WINDOWS) && !has_old_axes)
    flags |= VERSION_LEADING_AXES;
  if (trace_n_passes(trace) > 0 && (trace_pass(trace, 0)->flags & PASS_RETYPES))
    flags |= VERSION_DERIVED_TYPES;
  return flags;
}

TypeForm type_form(const char *text) {
  const char *open = strchr(text, '<'), *close = strchr(text, '>');
  TypeForm form = {.lanes = 1, .is_pointer = open != NULL && close > open, .n_pointers = 1};
  g_autofree char *element =
      form.is_pointer ? g_strndup(open + 1, (gsize)(close - open - 1)) : g_strdup(text);
  if (form.is_pointer && close[1] == 'x')
    form.n_pointers = (guint)g_ascii_strtoull(close + 2, NULL, 10);
  char *lanes = strrchr(element, 'x');
  if (lanes != NULL && g_ascii_isdigit(lanes[1])) {
    form.lanes = (guint)MIN(g_ascii_strtoull(lanes + 1, NULL, 10), MAX_LANES);
    *lanes = '\0';
  }
  const char *name = g_str_equal(element, "weakint")      ? "index"
                     : g_str_equal(element, "weakfloat")  ? "float64"
                     : g_str_has_prefix(element, "image") ? "float32"
                                                          : element;
  form.is_known = g_str_equal(name, "void") || scalar_from_name(name, &form.scalar);
  form.is_weak = form.scalar == TYPE_INDEX || g_str_has_prefix(element, "weak");
  return form;
}

/* Arguments */

static GArray *numbers_in(const char *text, gsize length) {
  GArray *numbers = g_array_new(FALSE, FALSE, sizeof(gint64));
  for (const char *at = text; at < text + length && numbers->len < MAX_NUMBERS;) {
    char *end = NULL;
    gint64 number = g_ascii_strtoll(at, &end, 10);
    gsize word = strcspn(at, "(), ");
    gboolean is_truth = g_str_has_prefix(at, "True") || g_str_has_prefix(at, "False");
    number = is_truth ? *at == 'T' : number;
    if (word > 0 && (is_truth || end == at + word))
      g_array_append_val(numbers, number);
    else if (word > 0)
      return g_array_set_size(numbers, 0);
    at += MAX(word, 1);
  }
  return numbers;
}

GArray *form_numbers(const TraceNode *node, const char *key) {
  g_autofree char *field = key != NULL ? trace_arg_field(node->arg, key) : NULL;
  const char *text = key != NULL ? field : node->arg;
  return text == NULL ? numbers_in("", 0) : numbers_in(text, strcspn(text, " "));
}

gboolean form_number(const TraceNode *node, const char *key, gint64 *number) {
  g_autoptr(GArray) numbers = form_numbers(node, key);
  if (numbers->len == 1)
    *number = numbers_at(numbers, 0);
  return numbers->len == 1;
}

static char *first_word(const TraceNode *node) {
  return node->arg == NULL ? g_strdup("") : g_strndup(node->arg, strcspn(node->arg, " "));
}

/* Leaves */

void variable_form(const Trace *trace, const TraceNode *node, VariableForm *form) {
  if (node->n_src < VARIABLE_PARAM_SOURCES) {
    *form = (VariableForm){infix_name(&tinygrad_ops, node), trace_arg_field(node->arg, "min"),
                           trace_arg_field(node->arg, "max")};
    form->name = form->name != NULL ? form->name : g_strdup("");
    return;
  }
  *form =
      (VariableForm){g_strdelimit(first_word(trace_node(trace, node->src[PARAM_NAME])), "\"", ' '),
                     first_word(trace_node(trace, node->src[PARAM_MIN])),
                     first_word(trace_node(trace, node->src[PARAM_MAX]))};
  g_strstrip(form->name);
}

void variable_form_clear(VariableForm *form) {
  g_free(form->name);
  g_free(form->min);
  g_free(form->max);
}

gboolean form_binds(const Trace *trace, const TraceNode *node, TraceId *variable, TraceId *value) {
  if (node->n_src != 2 || !(is(node, "BIND") || is(node, "AFTER")) ||
      form_of(trace_node(trace, node->src[0])) != FORM_VARIABLE)
    return FALSE;
  const TraceNode *store = trace_node(trace, node->src[1]);
  *variable = node->src[0];
  *value = form_of(store) == FORM_STORE ? store->src[1] : node->src[1];
  return is(node, "BIND") || form_of(store) == FORM_STORE;
}

AddressSpace buffer_space(const TraceNode *node) {
  if (is(node, "DEFINE_REG") || arg_has(node, "space=reg"))
    return SPACE_REGISTER;
  return is(node, "DEFINE_LOCAL") || arg_has(node, "space=local") ? SPACE_LOCAL : SPACE_GLOBAL;
}

char *buffer_label(const Trace *trace, const TraceNode *node) {
  const TraceNode *unique = node->n_src > 0 ? trace_node(trace, node->src[0]) : node;
  if (is(unique, "UNIQUE") || is(unique, "LUNIQUE")) {
    g_autofree char *number = first_word(unique);
    return g_strconcat(is(unique, "UNIQUE") ? "buffer" : "local_buffer", number, NULL);
  }
  g_autofree char *slot = trace_arg_field(node->arg, "slot");
  g_autofree char *id = trace_arg_field(node->arg, "id");
  AddressSpace space = buffer_space(node);
  const char *kind = space == SPACE_REGISTER ? "reg"
                     : space == SPACE_LOCAL  ? "local"
                     : is(node, "BUFFER")    ? "buffer"
                                             : "data";
  return g_strconcat(kind, slot != NULL ? slot : id, NULL);
}

/* The names in the first tuple of strings. */
static guint count_devices(const char *arg) {
  const char *tuple = arg != NULL ? strstr(arg, "(\"") : NULL;
  guint quotes = 0;
  for (; tuple != NULL && *tuple != '\0' && *tuple != ')'; tuple++)
    quotes += *tuple == '"';
  return quotes / 2;
}

guint form_devices(const Trace *trace, const TraceNode *node) {
  for (guint32 i = 0; i < node->n_src; i++)
    if (is(trace_node(trace, node->src[i]), "DEVICE"))
      return count_devices(trace_node(trace, node->src[i])->arg);
  return count_devices(node->arg);
}

char *range_label(const TraceNode *node) {
  char *id = trace_arg_field(node->arg, "id");
  return id != NULL ? id : first_word(node);
}

gboolean range_is_device(const TraceNode *node) {
  return arg_has(node, "axis=device");
}

/* Lanes and work-groups are plain loops until they are lowered. */
AxisType range_axis_type(const TraceNode *node) {
  g_autofree char *name = trace_arg_field(node->arg, "axis");
  AxisType axis = AXIS_LOOP;
  if (name == NULL || !axis_from_name(name, &axis))
    return AXIS_LOOP;
  if (axis == AXIS_LOCAL || axis == AXIS_WARP || axis == AXIS_GROUP_REDUCE)
    return axis;
  return axis == AXIS_REDUCE || axis == AXIS_UNROLL ? AXIS_REDUCE : AXIS_LOOP;
}

gboolean reduction_op(const TraceNode *node, Op *op) {
  const char *text = node->arg;
  if (text == NULL)
    return FALSE;
  text += g_str_has_prefix(text, "op=") ? strlen("op=") : *text == '(';
  g_autofree char *name = g_strndup(text, strcspn(text, " ,)"));
  return op_from_name(name, op) && op_in(*op, OPS(ADD) | OPS(MUL) | OPS(MAX));
}

/* Calls */

/* A node that an argument names as `%12`, which must come before `user`. */
static TraceId named_node(const char *text, TraceId user) {
  guint64 id = *text == '%' ? g_ascii_strtoull(text + 1, NULL, 10) : G_MAXUINT64;
  return id < user ? (TraceId)id : TRACE_NONE;
}

static TraceId kernel_ast(const Trace *trace, TraceId call) {
  const char *arg = trace_node(trace, call)->arg, *ast = arg != NULL ? strstr(arg, "ast=") : NULL;
  return ast != NULL ? named_node(ast + strlen("ast="), call) : TRACE_NONE;
}

/* A custom kernel was a Python function, known only by the one firing that called it. */
static TraceId custom_kernel_ast(const Trace *trace) {
  TraceId found = TRACE_NONE;
  for (guint32 step = 1; step <= trace_n_steps(trace); step++) {
    const TraceFiring *firing = trace_firing(trace, step);
    if (!is(trace_node(trace, firing->before), "CUSTOM_KERNEL") ||
        !is(trace_node(trace, firing->after), "KERNEL"))
      continue;
    if (found != TRACE_NONE && found != kernel_ast(trace, firing->after))
      return TRACE_NONE;
    found = kernel_ast(trace, firing->after);
  }
  return found;
}

CallForm call_form(const Trace *trace, TraceId call) {
  const TraceNode *node = trace_node(trace, call);
  if (is(node, "KERNEL"))
    return (CallForm){kernel_ast(trace, call), node->src, node->n_src};
  if (is(node, "CUSTOM_KERNEL"))
    return (CallForm){custom_kernel_ast(trace), node->src, node->n_src};
  return (CallForm){node->src[0], node->src + 1, node->n_src - 1};
}

static gboolean has_parameter_below(const Trace *trace, const TraceNode *node) {
  for (; node->n_src > 0 && !is(node, "PARAM"); node = trace_node(trace, node->src[0]))
    if (is(node, "BUFFER") && buffer_space(node) == SPACE_GLOBAL)
      return FALSE;
  return form_of(node) == FORM_PARAM;
}

gboolean sink_is_kernel(const Trace *trace, const TraceNode *sink) {
  if (arg_has(sink, "KernelInfo("))
    return TRUE;
  for (guint32 i = 0; i < sink->n_src; i++) {
    const TraceNode *source = trace_node(trace, sink->src[i]);
    if (!word_is_among(source->op, "STORE END GROUP") || !has_parameter_below(trace, source))
      return FALSE;
  }
  return sink->n_src > 0;
}

GArray *linear_instructions(const Trace *trace, TraceId root) {
  const TraceNode *node = trace_node(trace, root);
  for (guint32 i = 0; i < node->n_src && is(node, "PROGRAM"); i++)
    if (is(trace_node(trace, node->src[i]), "LINEAR"))
      node = trace_node(trace, node->src[i]);
  if (is(node, "LINEAR"))
    return g_array_append_vals(ids_new(), node->src, node->n_src);
  const char *list =
      is(node, "BLOCKFINAL") && node->arg != NULL ? strstr(node->arg, "lst=(") : NULL;
  g_autoptr(GArray) ids = list != NULL ? ids_new() : NULL;
  for (list = list != NULL ? list + strlen("lst=") : ""; *list == '(' || *list == ',';
       list += 1 + strcspn(list + 1, ",)")) {
    if (named_node(list + 1, root) == TRACE_NONE)
      return NULL;
    ids_add(ids, named_node(list + 1, root));
  }
  return g_steal_pointer(&ids);
}

/* Tensor cores */

/* Past the bracket that matches the one at `text`. */
static const char *skip_tuple(const char *text) {
  gint depth = 0;
  do
    depth += (*text == '(') - (*text == ')');
  while (*text != '\0' && (text++, depth > 0));
  return text;
}

/* The argument holds the sizes, the device, the threads and the axes in that order, and for a time
 * a name and types among them. */
gboolean wmma_form(const TraceNode *node, WmmaForm *form) {
  const char *sizes = node->arg != NULL && *node->arg == '(' ? strchr(node->arg + 1, '(') : NULL;
  const char *device = sizes != NULL ? strchr(sizes, '"') : NULL;
  const char *threads = device != NULL ? strstr(device + 1, "\",") : NULL;
  if (threads == NULL)
    return FALSE;
  g_autoptr(GArray) numbers = numbers_in(sizes, (gsize)(skip_tuple(sizes) - sizes));
  if (numbers->len != 3)
    return FALSE;
  char *axes = NULL;
  *form = (WmmaForm){numbers_at(numbers, 0), numbers_at(numbers, 1), numbers_at(numbers, 2),
                     g_ascii_strtoll(threads + 2, &axes, 10),
                     g_strndup(device + 1, (gsize)(threads - device - 1))};
  const char *at = g_str_has_prefix(axes, ",((") ? axes + 2 : "";
  for (guint i = 0; i < G_N_ELEMENTS(form->axes); i++) {
    const char *end = *at == '(' ? skip_tuple(at) : at;
    form->axes[i] = numbers_in(at, (gsize)(end - at));
    at = end + (*end == ',');
  }
  return TRUE;
}

void wmma_form_clear(WmmaForm *form) {
  g_free(form->device);
  for (guint i = 0; i < G_N_ELEMENTS(form->axes); i++)
    g_clear_pointer(&form->axes[i], g_array_unref);
}
