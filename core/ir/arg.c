#include "core/ir/arg.h"

#include <string.h>

#include "core/base/error.h"
#include "core/ir/graph.h"

typedef enum { FIELD_INTEGER, FIELD_DIM, FIELD_VALUE, FIELD_OP, FIELD_AXIS } FieldKind;

typedef struct {
  const char *label; /* NULL for an op's only field */
  FieldKind kind;
} Field;

typedef struct {
  gboolean named;
  guint n_words, n_lists;
  Field fields[5]; /* the words, then the lists */
} Layout;

static const Layout layouts[N_LAYOUTS] = {
    [LAYOUT_VALUE] = {FALSE, 1, 0, {{NULL, FIELD_VALUE}}},
    [LAYOUT_VALUES] = {FALSE, 0, 1, {{NULL, FIELD_VALUE}}},
    [LAYOUT_VARIABLE] = {TRUE, 2, 0, {{"min"}, {"max"}}},
    [LAYOUT_LAUNCH_AXIS] = {FALSE, 2, 0, {{"axis", FIELD_AXIS}, {"dim"}}},
    [LAYOUT_LOOP] = {FALSE, 2, 0, {{"id"}, {"axis", FIELD_AXIS}}},
    [LAYOUT_GLOBAL] = {FALSE, 3, 0, {{"slot"}, {"size"}, {"columns"}}},
    [LAYOUT_SCRATCH] = {FALSE, 2, 0, {{"id"}, {"size"}}},
    [LAYOUT_BUFFER] = {TRUE, 1, 1, {{"slot"}, {"shape"}}},
    [LAYOUT_SHAPE] = {FALSE, 0, 1, {{NULL, FIELD_DIM}}},
    [LAYOUT_WINDOW] = {FALSE, 0, 2, {{"shape", FIELD_DIM}, {"offset", FIELD_DIM}}},
    [LAYOUT_AXES] = {FALSE, 0, 1, {{NULL}}},
    [LAYOUT_VIEW] = {FALSE,
                     1,
                     4,
                     {{"offset", FIELD_DIM},
                      {"shape", FIELD_DIM},
                      {"strides", FIELD_DIM},
                      {"from", FIELD_DIM},
                      {"to", FIELD_DIM}}},
    [LAYOUT_REDUCE_AXES] = {FALSE, 1, 1, {{"op", FIELD_OP}, {"axes"}}},
    [LAYOUT_LANES] = {FALSE, 0, 1, {{NULL}}},
    [LAYOUT_UNROLLED] = {FALSE, 0, 2, {{"axes"}, {"sizes"}}},
    [LAYOUT_TENSOR_CORE] = {TRUE, 0, 0},
    [LAYOUT_REDUCTION] = {FALSE, 1, 0, {{NULL, FIELD_OP}}},
};

static const Layout *layout_of(Op op) {
  return &layouts[op_info(op)->layout];
}

guint arg_list_length(Op op, guint n_arg) {
  const Layout *layout = layout_of(op);
  return layout->n_lists == 0 ? 0 : (n_arg - layout->n_words) / layout->n_lists;
}

const gint64 *arg_list(Node *node, guint list) {
  guint start = layout_of(node->op)->n_words + list * arg_list_length(node->op, node->n_arg);
  return node->arg == NULL ? NULL : node->arg + start;
}

/* Dims */

static gboolean is_reference(gint64 word) {
  return word < -MAX_DIM;
}

static guint64 referred_source(gint64 word) {
  return (guint64)(word - G_MININT64);
}

Dim arg_dim(Node *const *src, gint64 word) {
  if (!is_reference(word))
    return (Dim){word, NULL};
  Node *source = src[referred_source(word)];
  gboolean folded = source->op == OP_CONST && wide_abs(node_integer(source)) <= MAX_DIM;
  return folded ? (Dim){node_value(source).i, NULL} : (Dim){0, source};
}

gint64 arg_word_for_dim(GPtrArray *sources, Dim dim) {
  if (dim.node == NULL)
    return dim.value;
  guint position = 1;
  while (position < sources->len && nodes_at(sources, position) != dim.node)
    position++;
  if (position == sources->len)
    g_ptr_array_add(sources, node_key(dim.node));
  return G_MININT64 + position;
}

/* Checking */

static const char *word_problem(const NodeSpec *spec, FieldKind kind, gint64 word) {
  ScalarType type = spec->dtype.scalar;
  Value value = {.i = word};
  if (kind == FIELD_DIM && is_reference(word)) {
    guint64 source = referred_source(word);
    return source >= 1 && source < spec->n_src ? NULL : "a size refers to a missing source";
  }
  if (kind == FIELD_DIM && word > MAX_DIM)
    return "a size is too large";
  if (kind == FIELD_OP && word != OP_ADD && word != OP_MUL && word != OP_MAX && word != OP_MIN)
    return "a reduction is by ADD, MUL, MAX or MIN";
  if (kind == FIELD_AXIS && (word < 0 || word >= N_AXIS_TYPES))
    return "there is no such axis type";
  if (kind == FIELD_VALUE &&
      !value_same(type, value, value_from_bits(type, value_to_bits(type, value))))
    return "the value does not fit its type";
  return NULL;
}

const char *arg_problem(const NodeSpec *spec) {
  const Layout *layout = layout_of(spec->op);
  if (layout->named != (spec->name != NULL))
    return layout->named ? "it needs a name" : "it takes no name";
  if (spec->n_arg < layout->n_words)
    return "its argument is too short";
  guint length = arg_list_length(spec->op, spec->n_arg);
  if (spec->n_arg != layout->n_words + length * layout->n_lists)
    return "its argument has the wrong length";
  for (guint field = 0, start = 0; field < layout->n_words + layout->n_lists; field++) {
    FieldKind kind = layout->fields[field].kind;
    guint count = field < layout->n_words ? 1 : length;
    for (guint i = 0; kind != FIELD_INTEGER && i < count; i++) {
      const char *problem = word_problem(spec, kind, spec->arg[start + i]);
      if (problem != NULL)
        return problem;
    }
    start += count;
  }
  return NULL;
}

/* Printing. An image's columns, and a view's mask, are left out when they say nothing. */

static guint fields_shown(Node *node) {
  const Layout *layout = layout_of(node->op);
  guint all = layout->n_words + layout->n_lists;
  if (node->op == OP_DEFINE_GLOBAL)
    return node->arg[ARG_COLUMNS] == 0 ? all - 1 : all;
  if (node->op != OP_VIEW)
    return all;
  for (guint axis = 0; axis < node->shape->rank; axis++)
    if (arg_list(node, LIST_FROM)[axis] != 0 ||
        arg_list(node, LIST_TO)[axis] != arg_list(node, LIST_SHAPE)[axis])
      return all;
  return all - 2;
}

static void append_word(GString *out, Node *node, FieldKind kind, gint64 word) {
  if (kind == FIELD_VALUE)
    value_append(out, node_scalar(node), (Value){.i = word});
  else if (kind == FIELD_OP)
    g_string_append(out, op_name((Op)word));
  else if (kind == FIELD_AXIS)
    g_string_append(out, axis_info((AxisType)word)->name);
  else if (kind == FIELD_DIM && is_reference(word))
    g_string_append_printf(out, "$%u", (guint)referred_source(word));
  else
    wide_append(out, word);
}

static void append_list(GString *out, Node *node, FieldKind kind, guint list) {
  g_string_append_c(out, '(');
  for (guint i = 0; i < arg_list_length(node->op, node->n_arg); i++) {
    if (i > 0)
      g_string_append_c(out, ',');
    append_word(out, node, kind, arg_list(node, list)[i]);
  }
  g_string_append_c(out, ')');
}

void arg_append_quoted(GString *out, const char *name) {
  g_string_append_c(out, '"');
  for (const guchar *letter = (const guchar *)name; *letter != '\0'; letter++) {
    if (*letter < ' ' || strchr("\"\\;#\x7f", *letter) != NULL)
      g_string_append_printf(out, "\\%03o", *letter);
    else
      g_string_append_c(out, (char)*letter);
  }
  g_string_append_c(out, '"');
}

void arg_append(GString *out, Node *node) {
  const Layout *layout = layout_of(node->op);
  if (layout->named) {
    g_string_append(out, "name=");
    arg_append_quoted(out, node->name);
  }
  guint shown = fields_shown(node);
  for (guint i = 0; i < shown; i++) {
    const Field *field = &layout->fields[i];
    if (i > 0 || layout->named)
      g_string_append_c(out, ' ');
    if (field->label != NULL)
      g_string_append_c(g_string_append(out, field->label), '=');
    if (i < layout->n_words)
      append_word(out, node, field->kind, node->arg[i]);
    else
      append_list(out, node, field->kind, i - layout->n_words);
  }
}

/* Parsing. Each function moves `text` past what it reads. */

static gboolean take(const char **text, const char *expected) {
  *text += strspn(*text, " \t");
  gboolean found = g_str_has_prefix(*text, expected);
  *text += found ? strlen(expected) : 0;
  return found;
}

static gboolean word_from_text(const char *text, FieldKind kind, ScalarType type, gint64 *word) {
  Value value = {0};
  Op op = OP_ADD;
  AxisType axis = AXIS_LOOP;
  gboolean valid = FALSE;
  if (kind == FIELD_VALUE) {
    valid = value_parse(type, text, &value);
  } else if (kind == FIELD_OP) {
    valid = op_from_name(text, &op);
    value.i = op;
  } else if (kind == FIELD_AXIS) {
    valid = axis_from_name(text, &axis);
    value.i = axis;
  } else if (kind == FIELD_DIM && text[0] == '$') {
    valid = g_ascii_string_to_signed(text + 1, 10, 1, G_MAXINT32, &value.i, NULL);
    value.i = G_MININT64 + (valid ? value.i : 0);
  } else {
    valid = value_parse(TYPE_INT64, text, &value);
  }
  *word = value.i;
  return valid;
}

static gboolean take_word(const char **text, FieldKind kind, ScalarType type, GArray *words) {
  take(text, "");
  gsize length = strcspn(*text, " \t,)");
  g_autofree char *token = g_strndup(*text, length);
  *text += length;
  gint64 word = 0;
  gboolean valid = word_from_text(token, kind, type, &word);
  g_array_append_val(words, word);
  return valid;
}

static gboolean take_list(const char **text, FieldKind kind, ScalarType type, GArray *words) {
  if (!take(text, "("))
    return FALSE;
  while (!take(text, ")")) {
    if (!take_word(text, kind, type, words))
      return FALSE;
    take(text, ",");
  }
  return TRUE;
}

char *arg_take_quoted(const char **text) {
  const char *end = take(text, "\"") ? strchr(*text, '"') : NULL;
  if (end == NULL || end[-1] == '\\')
    return NULL;
  g_autofree char *escaped = g_strndup(*text, (gsize)(end - *text));
  g_autofree char *name = g_strcompress(escaped);
  *text = end + 1;
  return g_utf8_make_valid(name, -1);
}

static gboolean fill_in_omitted(Op op, guint field, GArray *words) {
  if (op == OP_DEFINE_GLOBAL && field == ARG_COLUMNS) {
    g_array_append_vals(words, (const gint64[]){0}, 1);
    return TRUE;
  }
  if (op != OP_VIEW || field != 1 + LIST_FROM)
    return FALSE;
  guint rank = (words->len - 1) / 2;
  for (guint i = 0; i < 2 * rank; i++) {
    gint64 word = i < rank ? 0 : g_array_index(words, gint64, 1 + i - rank);
    g_array_append_val(words, word);
  }
  return TRUE;
}

gboolean arg_parse(Op op, DType dtype, const char *text, GArray *words, char **name,
                   GError **error) {
  const Layout *layout = layout_of(op);
  text = text != NULL ? text : "";
  *name = layout->named && take(&text, "name=") ? arg_take_quoted(&text) : NULL;
  if (layout->named && *name == NULL)
    return fail(error, ERROR_INPUT, "%s needs name=\"…\"", op_name(op));
  guint length = 0;
  for (guint i = 0; i < layout->n_words + layout->n_lists; i++) {
    const Field *field = &layout->fields[i];
    const char *label = field->label != NULL ? field->label : "argument";
    if (take(&text, "") && *text == '\0' && fill_in_omitted(op, i, words))
      break;
    if (field->label != NULL && !(take(&text, field->label) && take(&text, "=")))
      return fail(error, ERROR_INPUT, "%s needs %s=", op_name(op), label);
    guint start = words->len;
    if (!(i < layout->n_words ? take_word : take_list)(&text, field->kind, dtype.scalar, words))
      return fail(error, ERROR_INPUT, "cannot read the %s of %s", label, op_name(op));
    if (i > layout->n_words && words->len - start != length)
      return fail(error, ERROR_INPUT, "the lists of %s differ in length", op_name(op));
    length = words->len - start;
  }
  if (take(&text, "") && *text != '\0')
    return fail(error, ERROR_INPUT, "there is more than the argument of %s", op_name(op));
  return TRUE;
}
