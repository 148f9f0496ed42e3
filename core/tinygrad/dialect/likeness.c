/* Between two runs of one script, tinygrad's buffers get other numbers (from a counter, or a Python
 * object's id), its kernels other suffixes, and its temporary files other paths. Between versions,
 * the records that describe a call or a kernel gain and lose fields. None of that is compared. */
#include "core/tinygrad/dialect/likeness.h"

#include <string.h>

#include "core/dialect/infix.h"
#include "core/tinygrad/import/tinygrad.h"
#include "core/trace/text.h"
#include "core/trace/walk.h"

enum { MAX_SIZE_CHARACTERS = 200 };

static gboolean is(const TraceNode *node, const char *op) {
  return g_str_equal(node->op, op);
}

/* Arguments */

static void append_match(GString *out, const char *pattern, const char *text) {
  g_autoptr(GRegex) regex = g_regex_new(pattern, 0, 0, NULL);
  g_autoptr(GMatchInfo) match = NULL;
  for (g_regex_match(regex, text, 0, &match); g_match_info_matches(match);
       g_match_info_next(match, NULL)) {
    g_autofree char *found = g_match_info_fetch(match, 0);
    g_string_append_printf(out, "%s%s", out->len > 0 ? " " : "", found);
  }
}

static void append_launch(GString *out, const TraceNode *program) {
  append_match(out, "\\b(?:global|local)_size=(\\((?:[^()]++|(?1))*\\))", program->arg);
}

/* A tag is a mark that a pass leaves for itself. It comes last. */
static void drop_tag(GString *text) {
  g_autofree char *tag = trace_arg_field(text->str, "tag");
  const char *field = tag != NULL ? g_strrstr(text->str, "tag=") : NULL;
  if (field != NULL)
    g_string_truncate(text, (gsize)(field - text->str) - (field > text->str));
}

static void drop_paths(GString *text) {
  static const char DISK[] = "\"DISK:";
  for (const char *at = text->str; (at = strstr(at, DISK)) != NULL;) {
    at += strlen(DISK);
    g_string_erase(text, at - text->str, (gssize)strcspn(at, "\""));
  }
}

static void split_argument(const TraceNode *node, GString *essence, GString *serial) {
  static const char *const DESCRIBED[] = {"SINK",   "CALL",          "FUNCTION",      "SOURCE",
                                          "BINARY", "CUSTOM_KERNEL", "REWRITE_ERROR", NULL};
  if (g_strv_contains(DESCRIBED, node->op))
    return;
  if (is(node, "PROGRAM")) {
    append_launch(essence, node);
  } else if (is(node, "KERNEL")) {
    append_match(essence, "ast=%\\d+", node->arg);
  } else if (is(node, "UNIQUE") || is(node, "LUNIQUE")) {
    drop_tag(g_string_append(g_string_append(serial, node->op), node->arg));
  } else {
    g_string_append(essence, node->arg);
    drop_tag(essence);
    drop_paths(essence);
    g_autofree char *slot = is(node, "BUFFER") ? trace_arg_field(node->arg, "slot") : NULL;
    if (slot != NULL) {
      g_string_append_printf(serial, "slot=%s", slot);
      g_string_replace(essence, serial->str, "", 1);
    }
  }
}

/* Kernels */

/* `upcast:1:4,unroll:0:4`, from the reprs of the Opts. */
static char *options_in(const char *info) {
  g_autoptr(GRegex) regex = g_regex_new(
      "Opt\\(op=(?:OptOps\\()?\"?(\\w+)\"?\\)?(?: axis=(-?\\d+))?(?: arg=(\\([^)]*\\)|[^ )]+))?", 0,
      0, NULL);
  g_autoptr(GMatchInfo) match = NULL;
  g_autoptr(GString) options = g_string_new(NULL);
  for (g_regex_match(regex, info, 0, &match); g_match_info_matches(match);
       g_match_info_next(match, NULL)) {
    g_auto(GStrv) parts = g_match_info_fetch_all(match);
    g_autofree char *option = g_strjoinv(":", parts + 1);
    g_string_append_printf(options, "%s%s", options->len > 0 ? "," : "", option);
  }
  return options->len > 0 ? g_ascii_strdown(options->str, -1) : g_strdup("none");
}

static char *options_of(const Trace *trace, const GArray *nodes) {
  for (guint i = nodes->len; i-- > 0;) {
    const TraceNode *node = trace_node(trace, ids_at(nodes, i));
    if (is(node, "SINK") && node->arg != NULL) {
      const char *applied = strstr(node->arg, "applied_opts=");
      g_autofree char *list = applied != NULL ? trace_arg_field(applied, "applied_opts") : NULL;
      return options_in(list != NULL ? list : "");
    }
  }
  return NULL;
}

/* Before programs said so themselves, from the positions in the launch that the kernel reads. */
static char *launch_of(const Trace *trace, const GArray *nodes) {
  const TraceNode *root = trace_node(trace, ids_at(nodes, nodes->len - 1));
  GString *launch = g_string_new(NULL);
  if (is(root, "PROGRAM") && root->arg != NULL)
    append_launch(launch, root);
  for (guint i = 0, count = launch->len > 0 ? 0 : nodes->len; i < count; i++) {
    const TraceNode *node = trace_node(trace, ids_at(nodes, i));
    if (!is(node, "SPECIAL") || node->arg == NULL)
      continue;
    g_autofree char *name = trace_arg_field(node->arg, "name");
    g_autofree char *size =
        node->n_src > 0 ? infix_text(&tinygrad_ops, trace, node->src[0], MAX_SIZE_CHARACTERS)
                        : trace_arg_field(node->arg, "size");
    g_string_append_printf(launch, "%s%s=%s", launch->len > 0 ? " " : "", name != NULL ? name : "",
                           size != NULL ? size : "");
  }
  return g_string_free(launch, launch->len == 0);
}

/* What cannot be in an identifier is written as its code, in hexadecimal. */
static char *function_of(const char *name) {
  GString *function = g_string_new(NULL);
  for (; *name != '\0'; name = g_utf8_next_char(name)) {
    if (g_ascii_isalnum(*name) || *name == '_')
      g_string_append_c(function, *name);
    else
      g_string_append_printf(function, "%02X", g_utf8_get_char(name));
  }
  return g_string_free(function, FALSE);
}

static KernelNotes describe_kernel(Trace *trace, const TraceGroup *group, TraceId last) {
  g_autoptr(GArray) nodes = trace_toposort(trace, last);
  return (KernelNotes){options_of(trace, nodes), nodes->len > 0 ? launch_of(trace, nodes) : NULL,
                       function_of(group->name)};
}

static const char *const RENAMED[][2] = {
    {"BUFFERIZE", "STAGE"}, {"VECTORIZE", "STACK"},  {"IDIV", "CDIV"},
    {"MOD", "CMOD"},        {"RECIP", "RECIPROCAL"}, {"MULTI", "UNSHARD"},
    {"index", "weakint"},   {"loop", "weak"},        {NULL},
};

const Likeness tinygrad_likeness = {split_argument, describe_kernel, RENAMED,
                                    .source_decides = TRUE};
