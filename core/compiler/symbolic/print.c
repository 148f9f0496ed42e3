#include "core/compiler/symbolic/print.h"

#include <math.h>
#include <string.h>

#include "core/base/error.h"
#include "core/compiler/symbolic/gate.h"
#include "core/ir/graph.h"

/* A longer expression gets a name, which keeps lines readable and nesting shallow. */
enum { MAX_EXPRESSION_LENGTH = 80 };

/* Python's, loosest first. */
typedef enum {
  BINDS_COMPARISON,
  BINDS_OR,
  BINDS_XOR,
  BINDS_AND,
  BINDS_SHIFT,
  BINDS_SUM,
  BINDS_PRODUCT,
  BINDS_PREFIX,
  BINDS_POWER,
  BINDS_ATOM,
} Binding;

typedef enum { FORM_NONE, FORM_INFIX, FORM_PREFIX, FORM_FUNCTION, FORM_METHOD } Form;

typedef struct {
  Form form;
  const char *word;
  Binding binding;
} Notation;

static const Notation notations[N_OPS] = {
    [OP_EXP2] = {FORM_METHOD, "exp2", BINDS_ATOM},
    [OP_LOG2] = {FORM_METHOD, "log2", BINDS_ATOM},
    [OP_SIN] = {FORM_METHOD, "sin", BINDS_ATOM},
    [OP_SQRT] = {FORM_METHOD, "sqrt", BINDS_ATOM},
    [OP_RECIPROCAL] = {FORM_METHOD, "reciprocal", BINDS_ATOM},
    [OP_TRUNC] = {FORM_METHOD, "trunc", BINDS_ATOM},
    [OP_CAST] = {FORM_METHOD, "cast", BINDS_ATOM},
    [OP_BITCAST] = {FORM_METHOD, "bitcast", BINDS_ATOM},
    [OP_ADD] = {FORM_INFIX, "+", BINDS_SUM},
    [OP_MUL] = {FORM_INFIX, "*", BINDS_PRODUCT},
    [OP_FDIV] = {FORM_INFIX, "/", BINDS_PRODUCT},
    [OP_FLOORDIV] = {FORM_INFIX, "//", BINDS_PRODUCT},
    [OP_FLOORMOD] = {FORM_INFIX, "%", BINDS_PRODUCT},
    [OP_POW] = {FORM_INFIX, "**", BINDS_POWER},
    [OP_AND] = {FORM_INFIX, "&", BINDS_AND},
    [OP_OR] = {FORM_INFIX, "|", BINDS_OR},
    [OP_XOR] = {FORM_INFIX, "^", BINDS_XOR},
    [OP_SHL] = {FORM_INFIX, "<<", BINDS_SHIFT},
    [OP_SHR] = {FORM_INFIX, ">>", BINDS_SHIFT},
    [OP_CMPLT] = {FORM_INFIX, "<", BINDS_COMPARISON},
    [OP_CMPNE] = {FORM_INFIX, "!=", BINDS_COMPARISON},
    [OP_CMPEQ] = {FORM_INFIX, "==", BINDS_COMPARISON},
    [OP_CDIV] = {FORM_FUNCTION, "cdiv", BINDS_ATOM},
    [OP_CMOD] = {FORM_FUNCTION, "cmod", BINDS_ATOM},
    [OP_MAX] = {FORM_FUNCTION, "max", BINDS_ATOM},
    [OP_MIN] = {FORM_FUNCTION, "min", BINDS_ATOM},
    [OP_WHERE] = {FORM_FUNCTION, "where", BINDS_ATOM},
};

/* One operation of the text, which may stand for two nodes. */
typedef struct {
  Notation notation;
  guint count;
  Node *operands[3];
} Phrase;

/* Choosing phrases */

static Phrase infix(const char *word, Binding binding, Node *left, Node *right) {
  return (Phrase){{FORM_INFIX, word, binding}, 2, {left, right}};
}

static Node *negated_number(Node *node) {
  return node->op == OP_MUL && node_is_number(node->src[1], -1) ? node->src[0] : NULL;
}

static Phrase comparison_phrase(Node *less, gboolean holds) {
  if (less->src[0]->op == OP_CONST)
    return infix(holds ? ">" : "<=", BINDS_COMPARISON, less->src[1], less->src[0]);
  return infix(holds ? "<" : ">=", BINDS_COMPARISON, less->src[0], less->src[1]);
}

static Phrase negation_phrase(Node *condition) {
  if (condition->op == OP_CMPLT && !scalar_is_float(node_scalar(condition->src[0])))
    return comparison_phrase(condition, FALSE);
  if (condition->op == OP_CMPNE || condition->op == OP_CMPEQ)
    return infix(condition->op == OP_CMPNE ? "==" : "!=", BINDS_COMPARISON, condition->src[0],
                 condition->src[1]);
  return (Phrase){{FORM_PREFIX, "~", BINDS_PREFIX}, 1, {condition}};
}

static Phrase phrase_of(Node *node) {
  if (negated_condition(node) != NULL)
    return negation_phrase(node->src[0]);
  if (node->op == OP_CMPLT)
    return comparison_phrase(node, TRUE);
  if (negated_number(node) != NULL)
    return (Phrase){{FORM_PREFIX, "-", BINDS_PREFIX}, 1, {node->src[0]}};
  for (guint side = 2; node->op == OP_ADD && side-- > 0;)
    if (negated_number(node->src[side]) != NULL)
      return infix("-", BINDS_SUM, node->src[1 - side], node->src[side]->src[0]);
  Phrase phrase = {notations[node->op]};
  for (; phrase.notation.form != FORM_NONE && phrase.count < node->n_src; phrase.count++)
    phrase.operands[phrase.count] = node->src[phrase.count];
  return phrase;
}

/* Names */

typedef struct {
  guint uses;
  char *text;
  Binding binding;
} Entry;

typedef struct {
  GString *out;
  Entry *entries;        /* by id */
  GHashTable *variables; /* a Variable's own name to its name in the text */
  GHashTable *taken;
  guint n_invented;
} Printer;

static gboolean is_usable_name(const char *name) {
  static const char *const reserved[] = {
      "out",     "max",   "min",    "where",    "cdiv",  "cmod",   "float",    "dtypes",
      "math",    "print", "Tensor", "False",    "None",  "True",   "and",      "as",
      "assert",  "async", "await",  "break",    "class", "def",    "continue", "del",
      "elif",    "else",  "except", "for",      "from",  "global", "if",       "import",
      "finally", "in",    "is",     "lambda",   "not",   "or",     "pass",     "raise",
      "return",  "try",   "while",  "nonlocal", "with",  "yield",  "Variable", NULL};
  const char *letters = G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "_";
  return name[0] != '\0' && !g_ascii_isdigit(name[0]) && name[strspn(name, letters)] == '\0' &&
         !g_strv_contains(reserved, name);
}

static char *invent_name(Printer *printer) {
  for (;;) {
    char *name = g_strdup_printf("t%u", printer->n_invented++);
    if (!g_hash_table_contains(printer->taken, name))
      return name;
    g_free(name);
  }
}

static void append_quoted(GString *out, const char *text) {
  g_string_append_c(out, '"');
  for (; *text != '\0'; text++) {
    if (*text == '"' || *text == '\\')
      g_string_append_c(out, '\\');
    if (g_ascii_iscntrl(*text))
      g_string_append_printf(out, "\\x%02x", (guint)*text);
    else
      g_string_append_c(out, *text);
  }
  g_string_append_c(out, '"');
}

static void declare_variables(Printer *printer, const GPtrArray *variables) {
  for (guint i = 0; i < variables->len; i++)
    g_hash_table_add(printer->taken, ((VariableInfo *)g_ptr_array_index(variables, i))->name);
  for (guint i = 0; i < variables->len; i++) {
    const VariableInfo *variable = g_ptr_array_index(variables, i);
    char *name = is_usable_name(variable->name) ? g_strdup(variable->name) : invent_name(printer);
    g_hash_table_insert(printer->variables, variable->name, name);
    g_string_append_printf(printer->out, "%s = Variable(", name);
    append_quoted(printer->out, variable->name);
    g_string_append_printf(printer->out, ", %" G_GINT64_FORMAT ", %" G_GINT64_FORMAT ")",
                           variable->min, variable->max);
    if (variable->bound)
      g_string_append_printf(printer->out, ".bind(%" G_GINT64_FORMAT ")", variable->value);
    g_string_append_c(printer->out, '\n');
  }
}

/* Text */

static void append_constant(GString *out, Node *constant) {
  ScalarType type = node_scalar(constant);
  gboolean is_word = scalar_is_float(type) && !isfinite(node_value(constant).f);
  gsize start = out->len;
  g_string_append(out, is_word ? "float(\"" : "");
  value_append(out, type, node_value(constant));
  if (is_word)
    g_string_append(out, "\")");
  else if (scalar_is_float(type) && strpbrk(out->str + start, ".e") == NULL)
    g_string_append(out, ".0");
}

static void append_operand(const Printer *printer, GString *out, Node *node, Binding least) {
  const Entry *entry = &printer->entries[node->id];
  g_string_append_printf(out, entry->binding < least ? "(%s)" : "%s", entry->text);
}

static void append_infix(const Printer *printer, GString *out, const Phrase *phrase) {
  Binding binding = phrase->notation.binding;
  gboolean chains = binding != BINDS_COMPARISON && binding != BINDS_POWER;
  const char *right = printer->entries[phrase->operands[1]->id].text;
  append_operand(printer, out, phrase->operands[0], chains ? binding : binding + 1);
  if (strcmp(phrase->notation.word, "+") == 0 && phrase->operands[1]->op == OP_CONST &&
      scalar_is_signed(node_scalar(phrase->operands[1])) && right[0] == '-' &&
      node_integer(phrase->operands[1]) > scalar_min(node_scalar(phrase->operands[1]))) {
    g_string_append_printf(out, " - %s", right + 1);
    return;
  }
  g_string_append_printf(out, " %s ", phrase->notation.word);
  append_operand(printer, out, phrase->operands[1], binding + 1);
}

/* Plain numbers as both branches would give the choice a default type. */
static gboolean needs_type(Node *node) {
  ScalarType type = node_scalar(node);
  return node->op == OP_WHERE && node->src[1]->op == OP_CONST && node->src[2]->op == OP_CONST &&
         type != TYPE_INDEX && type != TYPE_BOOL && type != TYPE_FLOAT32;
}

static void append_call(const Printer *printer, GString *out, Node *node, const Phrase *phrase) {
  g_string_append_printf(out, "%s(", phrase->notation.word);
  for (guint i = 0; i < phrase->count; i++) {
    g_string_append(out, i > 0 ? ", " : "");
    append_operand(printer, out, phrase->operands[i], BINDS_COMPARISON);
  }
  g_string_append_c(out, ')');
  if (needs_type(node))
    g_string_append_printf(out, ".cast(dtypes.%s)", scalar_name(node_scalar(node)));
}

static void append_phrase(const Printer *printer, GString *out, Node *node, const Phrase *phrase) {
  if (phrase->notation.form == FORM_INFIX) {
    append_infix(printer, out, phrase);
  } else if (phrase->notation.form == FORM_PREFIX) {
    g_string_append(out, phrase->notation.word);
    append_operand(printer, out, phrase->operands[0], BINDS_POWER);
  } else if (phrase->notation.form == FORM_FUNCTION) {
    append_call(printer, out, node, phrase);
  } else {
    append_operand(printer, out, phrase->operands[0], BINDS_ATOM);
    g_string_append_printf(out, ".%s(", phrase->notation.word);
    if (node->op == OP_CAST || node->op == OP_BITCAST)
      g_string_append_printf(out, "dtypes.%s", scalar_name(node_scalar(node)));
    g_string_append_c(out, ')');
  }
}

static const char *variable_name(const Printer *printer, Node *node) {
  return node->op == OP_DEFINE_VAR ? g_hash_table_lookup(printer->variables, node->name) : NULL;
}

static gboolean print_node(Printer *printer, Node *node, gboolean is_root, GError **error) {
  Entry *entry = &printer->entries[node->id];
  Phrase phrase = phrase_of(node);
  g_autoptr(GString) text = g_string_new(variable_name(printer, node));
  entry->binding = phrase.count > 0 ? phrase.notation.binding : BINDS_ATOM;
  if (node->op == OP_CONST) {
    append_constant(text, node);
    entry->binding = text->str[0] == '-' ? BINDS_PREFIX : BINDS_POWER;
  } else if (phrase.count > 0) {
    append_phrase(printer, text, node, &phrase);
  } else if (text->len == 0) {
    return fail(error, ERROR_INPUT,
                "only arithmetic on Variables can be simplified, and this kernel has a %s",
                op_name(node->op));
  }
  if (phrase.count > 0 && !is_root && (entry->uses > 1 || text->len > MAX_EXPRESSION_LENGTH)) {
    entry->text = invent_name(printer);
    entry->binding = BINDS_ATOM;
    g_string_append_printf(printer->out, "%s = %s\n", entry->text, text->str);
  } else {
    entry->text = g_strdup(text->str);
  }
  return TRUE;
}

/* Counts how often the text mentions each node, users first. Returns the number of phrases. */
static guint count_uses(Entry *entries, const GPtrArray *nodes) {
  guint operations = 0;
  entries[nodes_at(nodes, nodes->len - 1)->id].uses = 1;
  for (guint i = nodes->len; i-- > 0;) {
    if (entries[nodes_at(nodes, i)->id].uses == 0)
      continue;
    Phrase phrase = phrase_of(nodes_at(nodes, i));
    operations += (phrase.count > 0) + needs_type(nodes_at(nodes, i));
    for (guint j = 0; j < phrase.count; j++)
      entries[phrase.operands[j]->id].uses++;
  }
  return operations;
}

gboolean print_scalar_kernel(const Program *program, Node *root, PrintedKernel *printed,
                             GError **error) {
  g_autoptr(GPtrArray) nodes = graph_toposort(root);
  g_autoptr(GString) out = g_string_new(NULL);
  g_autofree Entry *entries = g_new0(Entry, root->id + 1);
  g_autoptr(GHashTable) variables = g_hash_table_new_full(g_str_hash, g_str_equal, NULL, g_free);
  g_autoptr(GHashTable) taken = g_hash_table_new(g_str_hash, g_str_equal);
  Printer printer = {out, entries, variables, taken};
  printed->operations = count_uses(entries, nodes);
  declare_variables(&printer, program->variables);
  gboolean done = TRUE;
  for (guint i = 0; i < nodes->len && done; i++)
    if (entries[nodes_at(nodes, i)->id].uses > 0)
      done = print_node(&printer, nodes_at(nodes, i), i + 1 == nodes->len, error);
  if (done) {
    g_string_append_printf(out, "out = %s\n", entries[root->id].text);
    printed->text = g_steal_pointer(&out);
  }
  for (guint i = 0; i < nodes->len; i++)
    g_free(entries[nodes_at(nodes, i)->id].text);
  return done;
}
