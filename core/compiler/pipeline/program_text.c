#include "core/compiler/pipeline/program_text.h"

#include <string.h>

#include "core/ir/arg.h"
#include "core/ir/build.h"
#include "core/ir/text.h"

static const char *const role_names[] = {"input", "literal", "seed", "result"};

/* Printing */

static void append_shape(GString *out, const gint64 *sizes, guint rank) {
  g_string_append(out, " (");
  for (guint axis = 0; axis < rank; axis++)
    g_string_append_printf(out, "%s%" G_GINT64_FORMAT, axis > 0 ? "," : "", sizes[axis]);
  g_string_append_c(out, ')');
}

static void append_buffer(GString *out, const BufferInfo *buffer) {
  g_string_append(out, "buffer ");
  arg_append_quoted(out, buffer->name);
  g_string_append_printf(out, " %s %s", role_names[buffer->role], scalar_name(buffer->type));
  append_shape(out, buffer->shape, buffer->rank);
  for (gint64 i = 0; buffer->data != NULL && i < buffer_count(buffer); i++) {
    Value value = value_load(buffer->type, g_bytes_get_data(buffer->data, NULL), (gsize)i);
    value_append(g_string_append_c(out, ' '), buffer->type, value);
  }
  g_string_append_c(out, '\n');
}

static void append_variable(GString *out, const VariableInfo *variable) {
  g_string_append(out, "variable ");
  arg_append_quoted(out, variable->name);
  g_string_append_printf(out, " %" G_GINT64_FORMAT " %" G_GINT64_FORMAT, variable->min,
                         variable->max);
  if (variable->bound)
    g_string_append_printf(out, " = %" G_GINT64_FORMAT, variable->value);
  g_string_append_c(out, '\n');
}

static void append_output(GString *out, const Program *program) {
  const Shape *shape = &program->output_shape;
  gint64 numbers[MAX_RANK];
  Node *sizes[MAX_RANK];
  gboolean symbolic = FALSE;
  for (guint axis = 0; axis < shape->rank; axis++) {
    Dim dim = shape->dims[axis];
    numbers[axis] = dim.value;
    sizes[axis] = dim.node != NULL ? dim.node : build_size(program->store, dim.value);
    symbolic |= dim.node != NULL;
  }
  g_string_append_printf(out, "output %u", program->output);
  if (!symbolic)
    append_shape(out, numbers, shape->rank);
  g_string_append_c(out, '\n');
  if (symbolic)
    ir_text_append(out, build_sink(program->store, sizes, shape->rank));
}

void program_text_append_header(GString *out, const Program *program, gboolean declarations) {
  if (program->target != NULL)
    g_string_append_printf(out, "target %s\n", program->target->name);
  if (!declarations)
    return;
  for (guint slot = 0; slot < program->buffers->len; slot++)
    append_buffer(out, program_buffer(program, slot));
  for (guint i = 0; i < program->variables->len; i++)
    append_variable(out, g_ptr_array_index(program->variables, i));
  append_output(out, program);
}

void program_text_append_graph(GString *out, const char *kernel, const char *pass, gboolean after,
                               Node *graph) {
  g_string_append(out, kernel != NULL ? "\nkernel " : "\ngraph");
  if (kernel != NULL)
    arg_append_quoted(out, kernel);
  if (pass != NULL)
    g_string_append_printf(out, " %s %s", after ? "after" : "before", pass);
  g_string_append_c(out, '\n');
  ir_text_append(out, graph);
}

/* Parsing */

typedef struct {
  const Source *source;
  Program *program;
  GPtrArray *resume;
  GError **error;
  gboolean has_output;

  Span line;        /* the declaration being read */
  const char *rest; /* of its text */
  Span nodes;       /* the lines that follow it */
} TextReader;

static gboolean complain(TextReader *reader, const char *expected) {
  return source_fail(reader->source, reader->line, reader->error, "expected %s", expected);
}

/* Brackets and commas only separate. */
static char *take_word(TextReader *reader) {
  reader->rest += strspn(reader->rest, " \t,(");
  gsize length = *reader->rest == ')' ? 1 : strcspn(reader->rest, " \t,()");
  reader->rest += length;
  return g_strndup(reader->rest - length, length);
}

static gboolean take_keyword(TextReader *reader, const char *keyword) {
  const char *start = reader->rest;
  g_autofree char *word = take_word(reader);
  reader->rest = g_str_equal(word, keyword) ? reader->rest : start;
  return g_str_equal(word, keyword);
}

static gboolean take_value(TextReader *reader, ScalarType type, Value *value) {
  g_autofree char *word = take_word(reader);
  return value_parse(type, word, value);
}

static gboolean take_shape(TextReader *reader, gint64 *sizes, guint *rank) {
  for (*rank = 0; !take_keyword(reader, ")"); ++*rank) {
    Value size;
    if (*rank == MAX_RANK || !take_value(reader, TYPE_INT64, &size) || size.i < 0)
      return complain(reader, "a shape, such as (4,16)");
    sizes[*rank] = size.i;
  }
  return TRUE;
}

static gboolean take_literal(TextReader *reader, BufferInfo *buffer) {
  gint64 count = buffer_count(buffer);
  if ((guint64)count > strlen(reader->rest))
    return complain(reader, "a value for each element");
  gsize size = (gsize)count * scalar_size(buffer->type);
  gpointer data = g_malloc0(size);
  buffer->data = g_bytes_new_take(data, size);
  for (gint64 i = 0; i < count; i++) {
    Value value;
    if (!take_value(reader, buffer->type, &value))
      return complain(reader, "a value for each element");
    value_store(buffer->type, data, (gsize)i, value);
  }
  return TRUE;
}

static gboolean read_buffer(TextReader *reader) {
  g_autofree char *name = arg_take_quoted(&reader->rest);
  guint role = 0;
  while (role < G_N_ELEMENTS(role_names) && !take_keyword(reader, role_names[role]))
    role++;
  g_autofree char *type_name = take_word(reader);
  ScalarType type = TYPE_VOID;
  if (name == NULL || role == G_N_ELEMENTS(role_names) || !scalar_from_name(type_name, &type) ||
      type == TYPE_VOID)
    return complain(reader, "a buffer, as in: buffer \"a\" input float32 (4,16)");
  gint64 sizes[MAX_RANK];
  guint rank = 0;
  if (!take_shape(reader, sizes, &rank))
    return FALSE;
  guint slot = program_add_buffer(reader->program, name, role, type, rank, sizes, NULL);
  return role != BUFFER_LITERAL || take_literal(reader, program_buffer(reader->program, slot));
}

static gboolean read_variable(TextReader *reader) {
  g_autofree char *name = arg_take_quoted(&reader->rest);
  Value min;
  Value max;
  Value value = {0};
  if (name == NULL || !take_value(reader, TYPE_INT64, &min) ||
      !take_value(reader, TYPE_INT64, &max) || min.i > max.i)
    return complain(reader, "a variable, as in: variable \"n\" 1 10");
  if (reader->program->variables->len >= MAX_VARIABLES)
    return complain(reader, "no more variables: the limit is " G_STRINGIFY(MAX_VARIABLES));
  VariableInfo *variable = program_add_variable(reader->program, name, min.i, max.i);
  variable->bound = take_keyword(reader, "=");
  if (variable->bound &&
      !(take_value(reader, TYPE_INT64, &value) && value.i >= min.i && value.i <= max.i))
    return complain(reader, "a value within the variable's range");
  variable->value = value.i;
  return TRUE;
}

static Node *read_nodes(TextReader *reader) {
  Span nodes = reader->nodes;
  reader->nodes.start = nodes.end;
  return ir_text_parse(reader->program->store, reader->source, nodes, reader->error);
}

static gboolean read_symbolic_shape(TextReader *reader, Shape *shape) {
  Node *sizes = read_nodes(reader);
  if (sizes == NULL)
    return FALSE;
  for (; shape->rank < sizes->n_src; shape->rank++) {
    Node *size = sizes->src[shape->rank];
    if (shape->rank == MAX_RANK || !dtype_equal(size->dtype, dtype_scalar(TYPE_INDEX)))
      return complain(reader, "a SINK of sizes to follow");
    shape->dims[shape->rank] =
        size->op == OP_CONST ? (Dim){node_value(size).i, NULL} : (Dim){0, size};
  }
  return TRUE;
}

static gboolean read_output(TextReader *reader) {
  Program *program = reader->program;
  Value slot;
  if (reader->has_output || !take_value(reader, TYPE_UINT32, &slot) ||
      slot.u >= program->buffers->len)
    return complain(reader, "one output, the slot of a declared buffer");
  program->output = (guint)slot.u;
  reader->has_output = TRUE;
  if (strchr(reader->rest, '(') == NULL)
    return read_symbolic_shape(reader, &program->output_shape);
  gint64 sizes[MAX_RANK];
  if (!take_shape(reader, sizes, &program->output_shape.rank))
    return FALSE;
  for (guint axis = 0; axis < program->output_shape.rank; axis++)
    program->output_shape.dims[axis] = (Dim){sizes[axis], NULL};
  return TRUE;
}

static gboolean read_target(TextReader *reader) {
  g_autofree char *name = take_word(reader);
  g_autoptr(GError) cause = NULL;
  reader->program->target = target_find(name, &cause);
  return cause == NULL ||
         source_fail(reader->source, reader->line, reader->error, "%s", cause->message);
}

static void read_resume_point(TextReader *reader) {
  gboolean after = take_keyword(reader, "after");
  g_autofree char *pass =
      after || take_keyword(reader, "before") ? g_strstrip(g_strdup(reader->rest)) : g_strdup("");
  reader->rest += pass[0] != '\0' ? strlen(reader->rest) : 0;
  ResumePoint *point = g_malloc(sizeof *point + strlen(pass) + 1);
  point->after = after;
  memcpy(point->pass, pass, strlen(pass) + 1);
  g_ptr_array_add(reader->resume, point);
}

static gboolean is_tensor_graph(Node *root) {
  gboolean has_value = root->op == OP_SINK && root->n_src > 0 && root->open->count == 0;
  return has_value && node_scalar(root->src[0]) != TYPE_VOID &&
         !dtype_is_pointer(root->src[0]->dtype);
}

/* `kernel` is its name, or NULL to tell by the graph. */
static gboolean read_graph(TextReader *reader, const char *kernel) {
  Program *program = reader->program;
  read_resume_point(reader);
  Node *root = read_nodes(reader);
  if (root == NULL)
    return FALSE;
  if (!node_is(root, OPS(SINK) | OPS(LINEAR)))
    root = build_sink(program->store, &root, 1);
  gboolean tensors = kernel == NULL && is_tensor_graph(root);
  if (program->graph != NULL || (tensors && program->kernels->len > 0))
    return complain(reader, "either one graph or kernels");
  if (tensors) {
    program->graph = root;
    return TRUE;
  }
  g_autofree char *name = g_strconcat(kernel == NULL || !g_ascii_isalpha(*kernel) ? "kernel" : "",
                                      kernel != NULL ? kernel : "", NULL);
  program_add_kernel(program, g_strcanon(name, G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS, '_'), root);
  return TRUE;
}

static gboolean read_kernel(TextReader *reader) {
  g_autofree char *name = arg_take_quoted(&reader->rest);
  return read_graph(reader, name != NULL ? name : "");
}

static gboolean read_declaration(TextReader *reader) {
  if (take_keyword(reader, "target"))
    return read_target(reader);
  if (take_keyword(reader, "buffer"))
    return read_buffer(reader);
  if (take_keyword(reader, "variable"))
    return read_variable(reader);
  if (take_keyword(reader, "output"))
    return read_output(reader);
  if (take_keyword(reader, "graph"))
    return read_graph(reader, NULL);
  if (take_keyword(reader, "kernel"))
    return read_kernel(reader);
  return complain(reader, "a node, or target, buffer, variable, output, graph or kernel");
}

/* The first thing that is not space or a comment. */
static const char *skip_blank(const char *text) {
  for (text += strspn(text, " \t\n;"); *text == '#'; text += strspn(text, " \t\n;"))
    text += strcspn(text, "\n");
  return text;
}

static const char *skip_nodes(const char *text) {
  for (text = skip_blank(text); *text == '%'; text = skip_blank(text))
    text += strcspn(text, "\n;#");
  return text;
}

/* A declaration, or none if the nodes come at once, and the nodes after it. Returns its end. */
static const char *read_section(TextReader *reader, const char *start) {
  const char *text = reader->source->text;
  gsize length = *start == '%' ? 0 : strcspn(start, "\n;#");
  const char *end = skip_nodes(start + length);
  g_autofree char *line = g_strndup(start, length);
  reader->rest = line;
  reader->line = (Span){(guint32)(start - text), (guint32)(start - text) + (guint32)length};
  reader->nodes = (Span){(guint32)(skip_blank(start + length) - text), (guint32)(end - text)};
  if (!(length == 0 ? read_graph(reader, NULL) : read_declaration(reader)))
    return NULL;
  if (!take_keyword(reader, "")) {
    complain(reader, "the end of the line");
    return NULL;
  }
  return text + reader->nodes.start;
}

/* A kernel may start with one, such as `%env A=1` or `%%time`. A node's name is followed by `=`. */
static gboolean is_ipython_line(const char *text) {
  gsize length = strspn(text, G_CSET_a_2_z "_");
  char next = text[length + strspn(text + length, " \t")];
  return *text == '%' ||
         (length > 0 && !g_ascii_isalnum(text[length]) && next != '=' && next != '\0');
}

gboolean program_text_recognize(const char *text) {
  static const char *const keywords[] = {"target", "buffer", "variable",
                                         "output", "graph",  "kernel"};
  const char *start = skip_blank(text);
  for (gsize i = 0; i < G_N_ELEMENTS(keywords); i++) {
    if (!g_str_has_prefix(start, keywords[i]) || !g_ascii_isspace(start[strlen(keywords[i])]))
      continue;
    /* In a kernel, a name is followed by an operator. */
    const char *next = skip_blank(start + strlen(keywords[i]));
    return g_ascii_isalnum(*next) || *next == '"' || *next == '%';
  }
  return *start == '%' && !is_ipython_line(start + 1);
}

Program *program_text_parse(const Source *source, GPtrArray *resume, GError **error) {
  g_autoptr(Program) program = program_new();
  TextReader reader = {source, program, resume, error};
  for (const char *at = skip_blank(source->text); *at != '\0';)
    if ((at = read_section(&reader, at)) == NULL)
      return NULL;
  if (program->graph == NULL && program->kernels->len == 0 && !reader.has_output) {
    complain(&reader, "a graph or a kernel to follow");
    return NULL;
  }
  if (program_infer_declarations(program, reader.has_output, error))
    return g_steal_pointer(&program);
  g_prefix_error(error, "%s: ", source->name);
  return NULL;
}
