/* A node in a few words, for messages. */
#include "core/ir/arg.h"
#include "core/ir/text.h"

enum { DEEPEST = 3, MOST_SOURCES = 4, LONGEST_ARGUMENT = 48 };

static const char *const symbols[N_OPS] = {
    [OP_ADD] = "+",  [OP_MUL] = "*",   [OP_FDIV] = "/",   [OP_FLOORDIV] = "//", [OP_FLOORMOD] = "%",
    [OP_POW] = "**", [OP_AND] = "&",   [OP_OR] = "|",     [OP_XOR] = "^",       [OP_SHL] = "<<",
    [OP_SHR] = ">>", [OP_CMPLT] = "<", [OP_CMPNE] = "!=", [OP_CMPEQ] = "==",
};

static void describe(GString *out, Node *node, guint depth);

static void describe_argument(GString *out, Node *node) {
  gsize start = out->len;
  arg_append(out, node);
  if (out->len - start > LONGEST_ARGUMENT) {
    const char *cut = g_utf8_find_prev_char(out->str, out->str + start + LONGEST_ARGUMENT);
    g_string_append(g_string_truncate(out, (gsize)(cut - out->str)), "…");
  }
}

static void describe_call(GString *out, Node *node, guint depth) {
  g_string_append_printf(out, "%s(", op_name(node->op));
  for (guint i = 0; i < MIN(node->n_src, MOST_SOURCES); i++) {
    g_string_append(out, i > 0 ? ", " : "");
    describe(out, node->src[i], depth + 1);
  }
  g_string_append(out, node->n_src > MOST_SOURCES ? ", …" : "");
  if (node->n_arg > 0) {
    g_string_append(out, node->n_src > 0 ? ", " : "");
    describe_argument(out, node);
  }
  g_string_append_c(out, ')');
}

static void describe(GString *out, Node *node, guint depth) {
  if (node_is(node, OPS_CONSTANT)) {
    describe_argument(out, node);
  } else if (node_is(node, OPS(DEFINE_VAR) | OPS(BUFFER))) {
    g_string_append(out, node->name);
  } else if (node->op == OP_RANGE) {
    g_string_append_c(out, axis_info(range_axis(node))->letter);
    wide_append(out, node->arg[ARG_ID]);
  } else if (depth > DEEPEST) {
    g_string_append(out, "…");
  } else if (symbols[node->op] != NULL && node->n_src == 2) {
    g_string_append(out, depth > 0 ? "(" : "");
    describe(out, node->src[0], depth + 1);
    g_string_append_printf(out, " %s ", symbols[node->op]);
    describe(out, node->src[1], depth + 1);
    g_string_append(out, depth > 0 ? ")" : "");
  } else {
    describe_call(out, node, depth);
  }
}

char *node_describe(Node *node) {
  GString *out = g_string_new(NULL);
  describe(out, node, 0);
  return g_string_free(out, FALSE);
}
