#include "core/rewrite/explain.h"

#include "core/ir/text.h"

static char *text_of(const Rule *rule, Span span) {
  return g_strndup(rule->source->text + span.start, span.end - span.start);
}

static char *explain_pattern_miss(const Rule *rule, const Miss *miss) {
  const Pattern *pattern = miss->pattern;
  g_autofree char *part = text_of(rule, miss->span);
  g_autofree char *node = node_describe(miss->node);
  g_autoptr(GString) detail = g_string_new(NULL);
  switch (miss->kind) {
  case MISS_OP:
    op_set_append(detail, pattern->ops);
    return g_strdup_printf("`%s` needs the op %s, but meets %s: %s", part, detail->str,
                           op_name(miss->node->op), node);
  case MISS_TYPE:
    dtype_append(detail, miss->node->dtype);
    return g_strdup_printf("`%s` does not take the type %s, which is that of %s", part, detail->str,
                           node);
  case MISS_SOURCES:
    return g_strdup_printf("`%s` lists %u sources, but %s has %u", part, pattern->n_sources, node,
                           miss->node->n_src);
  case MISS_LITERAL:
    number_append(detail, pattern->literal);
    return g_strdup_printf("`%s` needs the constant %s, but meets %s", part, detail->str, node);
  default: {
    g_autofree char *earlier = node_describe(miss->bindings[pattern->binding]);
    return g_strdup_printf("`%s` is already %s, but here it meets %s",
                           rule->bindings[pattern->binding].name, earlier, node);
  }
  }
}

/* "C2 = -3, x.vmin = 0": the names and properties that a guard reads, each once. */
static void append_values(GString *out, Attempt *attempt, const Term *term, GHashTable *seen) {
  for (guint i = 0; i < term->n_operands; i++)
    append_values(out, attempt, term->operands[i], seen);
  if (term->binding == NO_BINDING)
    return;
  g_autofree char *name = text_of(attempt->rule, term->span);
  if (!g_hash_table_add(seen, g_strdup(name)))
    return;
  g_string_append_printf(out, "%s%s = ", out->len > 0 ? ", " : "", name);
  Node *node = attempt->bindings[term->binding];
  Number number;
  if (term->kind == TERM_DTYPE) {
    g_string_append(out, scalar_name(node_scalar(node)));
  } else if (term->numeric && term_number(attempt, term, &number)) {
    number_append(out, number);
  } else {
    g_autofree char *description = node_describe(node);
    g_string_append(out, description);
  }
}

static char *explain_guard_miss(const Rule *rule, const Miss *miss) {
  Miss copy = *miss;
  Attempt attempt = {rule, .bindings = copy.bindings};
  g_autoptr(GString) values = g_string_new(NULL);
  g_autoptr(GHashTable) seen = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
  append_values(values, &attempt, miss->term, seen);
  g_autofree char *clause = text_of(rule, miss->span);
  return g_strdup_printf(
      "the guard `%s` is false%s%s%s%s", clause, values->len > 0 ? ", with " : "", values->str,
      miss->reason != NULL ? ": " : "", miss->reason != NULL ? miss->reason : "");
}

char *explain_miss(const Rule *rule, const Miss *miss) {
  if (miss->kind < MISS_GUARD)
    return explain_pattern_miss(rule, miss);
  if (miss->kind == MISS_GUARD)
    return explain_guard_miss(rule, miss);
  if (miss->kind == MISS_UNCHANGED)
    return g_strdup("the pattern matches, but the result is the node itself");
  g_autofree char *result = text_of(rule, miss->span);
  return g_strdup_printf("the pattern matches, but `%s` gives nothing: %s", result,
                         miss->reason != NULL ? miss->reason : "it declined");
}
