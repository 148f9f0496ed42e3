/* Each node is read as a *phrase*: one operation as a person would write it, such as `a - b` for
 * `a + b * -1`. A first walk, users first, counts how often the phrases mention each node. A
 * second, sources first, builds each node's text from its operands', and gives a line and a name to
 * any that is shared or long. The result must compile to a graph of the same value and type. */
#include "core/compiler/symbolic/print.h"

#include <math.h>
#include <string.h>

#include "core/base/error.h"
#include "core/compiler/symbolic/gate.h"
#include "core/ir/graph.h"

/* A longer expression gets a name, which keeps lines readable and nesting shallow. */
enum { MAX_EXPRESSION_LENGTH = 80 };

/* Ops that are written `max(a, b)` and `a.sin()`, by their names in lower case. */
#define OPS_FUNCTION (OPS(CDIV) | OPS(CMOD) | OPS(MAX) | OPS(MIN) | OPS(WHERE))
#define OPS_METHOD (OPS_UNARY | OPS(CAST) | OPS(BITCAST))

/* One operation of the text, which may stand for two nodes. */
typedef struct {
  Operator symbol; /* NO_OPERATOR for a call */
  guint count;     /* 0 if the node is no operation */
  Node *operands[3];
} Phrase;

/* Choosing phrases */

static Node *negated_number(Node *node) {
  return node->op == OP_MUL && node_is_number(node->src[1], -1) ? node->src[0] : NULL;
}

static Phrase comparison_phrase(Node *less, gboolean holds) {
  Node *a = less->src[0], *b = less->src[1];
  if (a->op == OP_CONST)
    return (Phrase){holds ? OPERATOR_GREATER : OPERATOR_LESS_EQUAL, 2, {b, a}};
  return (Phrase){holds ? OPERATOR_LESS : OPERATOR_GREATER_EQUAL, 2, {a, b}};
}

static Phrase negation_phrase(Node *condition) {
  if (condition->op == OP_CMPLT && !scalar_is_float(node_scalar(condition->src[0])))
    return comparison_phrase(condition, FALSE);
  Operator opposite = condition->op == OP_CMPNE ? OPERATOR_EQUAL : OPERATOR_NOT_EQUAL;
  if (condition->op == OP_CMPNE || condition->op == OP_CMPEQ)
    return (Phrase){opposite, 2, {condition->src[0], condition->src[1]}};
  return (Phrase){OPERATOR_INVERT, 1, {condition}};
}

static Phrase phrase_of(Node *node) {
  if (negated_condition(node) != NULL)
    return negation_phrase(node->src[0]);
  if (node->op == OP_CMPLT)
    return comparison_phrase(node, TRUE);
  if (negated_number(node) != NULL)
    return (Phrase){OPERATOR_NEGATE, 1, {node->src[0]}};
  for (guint side = 2; node->op == OP_ADD && side-- > 0;)
    if (negated_number(node->src[side]) != NULL)
      return (Phrase){OPERATOR_SUBTRACT, 2, {node->src[1 - side], node->src[side]->src[0]}};
  Phrase phrase = {op_operator(node->op)};
  if (phrase.symbol != NO_OPERATOR || node_is(node, OPS_FUNCTION | OPS_METHOD))
    for (; phrase.count < node->n_src; phrase.count++)
      phrase.operands[phrase.count] = node->src[phrase.count];
  return phrase;
}

/* Names */

typedef struct {
  guint uses;
  char *text;
  Level level;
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

static Level append_entry(InfixPrinter *text, gconstpointer operand) {
  const Entry *entry = operand;
  g_string_append(text->out, entry->text);
  return entry->level;
}

/* A sum with a negative constant is written as a difference. */
static Level append_infix(InfixPrinter *text, const Entry *entries, const Phrase *phrase) {
  Node *term = phrase->operands[1];
  const Entry *left = &entries[phrase->operands[0]->id], *right = &entries[term->id];
  if (phrase->symbol == OPERATOR_ADD && term->op == OP_CONST && right->text[0] == '-' &&
      scalar_is_signed(node_scalar(term)) && node_integer(term) > scalar_min(node_scalar(term)))
    return infix_append(text, OPERATOR_SUBTRACT, left,
                        &(Entry){.text = right->text + 1, .level = LEVEL_ATOM});
  return infix_append(text, phrase->symbol, left, right);
}

/* Plain numbers as both branches would give the choice a default type. */
static gboolean needs_type(Node *node) {
  ScalarType type = node_scalar(node);
  return node->op == OP_WHERE && node->src[1]->op == OP_CONST && node->src[2]->op == OP_CONST &&
         type != TYPE_INDEX && type != TYPE_BOOL && type != TYPE_FLOAT32;
}

static void append_call(InfixPrinter *text, const Entry *entries, Node *node) {
  g_autofree char *name = g_ascii_strdown(op_name(node->op), -1);
  if (node_is(node, OPS_METHOD)) {
    infix_append_operand(text, &entries[node->src[0]->id], LEVEL_ATOM);
    g_string_append_c(text->out, '.');
  }
  g_string_append_printf(text->out, "%s(", name);
  for (guint i = 0; i < node->n_src && node_is(node, OPS_FUNCTION); i++)
    g_string_append_printf(text->out, "%s%s", i > 0 ? ", " : "", entries[node->src[i]->id].text);
  if (needs_type(node))
    g_string_append(text->out, ").cast(");
  if (needs_type(node) || node->op == OP_CAST || node->op == OP_BITCAST)
    g_string_append_printf(text->out, "dtypes.%s", scalar_name(node_scalar(node)));
  g_string_append_c(text->out, ')');
}

static Level append_phrase(GString *out, const Entry *entries, Node *node, const Phrase *phrase) {
  InfixPrinter text = {out, append_entry};
  if (phrase->symbol == NO_OPERATOR) {
    append_call(&text, entries, node);
    return LEVEL_ATOM;
  }
  if (phrase->count == 2)
    return append_infix(&text, entries, phrase);
  g_string_append(out, operator_text(phrase->symbol));
  infix_append_operand(&text, &entries[phrase->operands[0]->id], LEVEL_POWER);
  return LEVEL_SIGN;
}

static const char *variable_name(const Printer *printer, Node *node) {
  return node->op == OP_DEFINE_VAR ? g_hash_table_lookup(printer->variables, node->name) : NULL;
}

static gboolean print_node(Printer *printer, Node *node, gboolean is_root, GError **error) {
  Entry *entry = &printer->entries[node->id];
  Phrase phrase = phrase_of(node);
  g_autoptr(GString) text = g_string_new(variable_name(printer, node));
  entry->level = LEVEL_ATOM;
  if (node->op == OP_CONST) {
    append_constant(text, node);
    entry->level = text->str[0] == '-' ? LEVEL_SIGN : LEVEL_POWER;
  } else if (phrase.count > 0) {
    entry->level = append_phrase(text, printer->entries, node, &phrase);
  } else if (text->len == 0) {
    return fail(error, ERROR_INPUT,
                "only arithmetic on Variables can be simplified, and this kernel has a %s",
                op_name(node->op));
  }
  if (phrase.count > 0 && !is_root && (entry->uses > 1 || text->len > MAX_EXPRESSION_LENGTH)) {
    entry->text = invent_name(printer);
    entry->level = LEVEL_ATOM;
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
