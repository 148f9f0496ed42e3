/* A node in a few words, for messages. */
#include "core/ir/arg.h"
#include "core/ir/text.h"

enum { DEEPEST = 3, MOST_SOURCES = 4, LONGEST_ARGUMENT = 48 };

typedef struct {
  InfixPrinter base;
  guint depth;
} Describer;

static void describe_argument(GString *out, Node *node) {
  gsize start = out->len;
  arg_append(out, node);
  if (out->len - start > LONGEST_ARGUMENT) {
    const char *cut = g_utf8_find_prev_char(out->str, out->str + start + LONGEST_ARGUMENT);
    g_string_append(g_string_truncate(out, (gsize)(cut - out->str)), "…");
  }
}

static void describe_call(InfixPrinter *printer, Node *node) {
  GString *out = printer->out;
  g_string_append_printf(out, "%s(", op_name(node->op));
  for (guint i = 0; i < MIN(node->n_src, MOST_SOURCES); i++) {
    g_string_append(out, i > 0 ? ", " : "");
    infix_append_operand(printer, node->src[i], LEVEL_ATOM);
  }
  g_string_append(out, node->n_src > MOST_SOURCES ? ", …" : "");
  if (node->n_arg > 0) {
    g_string_append(out, node->n_src > 0 ? ", " : "");
    describe_argument(out, node);
  }
  g_string_append_c(out, ')');
}

/* A message is about the graph's structure, so each operator says that it needs brackets. */
static Level describe(InfixPrinter *printer, gconstpointer operand) {
  Describer *describer = (Describer *)printer;
  Node *node = operand;
  Level level = LEVEL_ATOM;
  guint depth = describer->depth++;
  if (node_is(node, OPS_CONSTANT)) {
    describe_argument(printer->out, node);
  } else if (node_is(node, OPS(DEFINE_VAR) | OPS(BUFFER))) {
    g_string_append(printer->out, node->name);
  } else if (node->op == OP_RANGE) {
    g_string_append_c(printer->out, axis_info(range_axis(node))->letter);
    wide_append(printer->out, node->arg[ARG_ID]);
  } else if (depth > DEEPEST) {
    g_string_append(printer->out, "…");
  } else if (op_operator(node->op) != NO_OPERATOR && node->n_src == 2) {
    infix_append(printer, op_operator(node->op), node->src[0], node->src[1]);
    level = LEVEL_OR;
  } else {
    describe_call(printer, node);
  }
  describer->depth--;
  return level;
}

char *node_describe(Node *node) {
  Describer describer = {{g_string_new(NULL), describe}};
  describe(&describer.base, node);
  return g_string_free(describer.base.out, FALSE);
}
