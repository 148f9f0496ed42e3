#include "core/rewrite/explain.h"

#include "core/ir/text.h"
#include "core/rewrite/term.h"

enum { MOST_ITEMS_SHOWN = 8 };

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
    if (pattern->binds_op)
      return g_strdup_printf("`%s` is already this rule's %s, but here it meets another: %s",
                             rule->bindings[pattern->binding].name,
                             op_name(miss->bindings[pattern->binding]->op), node);
    g_autofree char *earlier = node_describe(miss->bindings[pattern->binding]);
    return g_strdup_printf("`%s` is already %s, but here it meets %s",
                           rule->bindings[pattern->binding].name, earlier, node);
  }
  }
}

static gboolean append_item(Attempt *attempt, const Item *item, gpointer out) {
  Number number;
  Node *node = item->node;
  if (item->term != NULL && item->term->kind == TERM_BINDING)
    node = attempt->bindings[item->term->binding];
  if (node != NULL) {
    g_autofree char *description = node_describe(node);
    g_string_append(out, description);
    return TRUE;
  }
  if (!item_number(attempt, item, &number))
    return FALSE;
  TermKind kind = item->term != NULL ? item->term->kind : TERM_NUMBER;
  if (kind == TERM_DTYPE)
    g_string_append(out, scalar_name((ScalarType)number.integer));
  else if (kind == TERM_OP_OF || kind == TERM_REDUCTION)
    g_string_append(out, op_name((Op)number.integer));
  else if (kind == TERM_AXIS)
    g_string_append(out, axis_info((AxisType)number.integer)->name);
  else
    number_append(out, number);
  return TRUE;
}

typedef struct {
  GString *out;
  guint count;
} Listing;

static gboolean list_item(Attempt *attempt, const Item *item, gpointer data) {
  Listing *listing = data;
  if (++listing->count > MOST_ITEMS_SHOWN)
    return TRUE;
  g_string_append(listing->out, listing->count > 1 ? ", " : "");
  return append_item(attempt, item, listing->out);
}

/* NULL if it cannot be computed, or only by running a helper or building nodes. */
static char *describe_value(Attempt *attempt, const Term *term) {
  g_autoptr(GString) text = g_string_new(term_is_list(term) ? "[" : "");
  Listing listing = {text};
  gboolean is_at_hand = term->numeric || term->folding == FOLDING_EXACT ||
                        term->kind == TERM_BINDING || term->kind == TERM_SOURCES;
  if (!is_at_hand || term_has_kind(term, TERM_HELPER, TERM_HELPER) ||
      !list_visit(attempt, term, list_item, &listing))
    return NULL;
  if (term_is_list(term))
    g_string_append(text, listing.count > MOST_ITEMS_SHOWN ? ", …]" : "]");
  return g_strdup(text->str);
}

/* "C2 = -3, x.vmin = 0": the names and properties that a term reads, each once. */
static void append_values(GString *out, Attempt *attempt, const Term *term, GHashTable *seen) {
  gboolean is_property = (term->kind >= TERM_USES && term->kind <= TERM_REDUCTION) ||
                         (term->kind >= TERM_SOURCES && term->kind <= TERM_PICKS);
  for (guint i = 0; i < term->n_operands && !is_property; i++)
    append_values(out, attempt, term->operands[i], seen);
  if (term->name == NULL || !g_hash_table_add(seen, (gpointer)term->name))
    return;
  g_autofree char *value = describe_value(attempt, term);
  if (value != NULL)
    g_string_append_printf(out, "%s%s = %s", out->len > 0 ? ", " : ", with ", term->name, value);
}

static char *values_in_miss(const Rule *rule, const Miss *miss) {
  Miss copy = *miss;
  Attempt attempt = {rule, NULL, miss->rewriter, .bindings = copy.bindings};
  GString *values = g_string_new(NULL);
  g_autoptr(GHashTable) seen = g_hash_table_new(g_str_hash, g_str_equal);
  if (miss->term->kind != TERM_HELPER || miss->kind == MISS_GUARD)
    append_values(values, &attempt, miss->term, seen);
  return g_string_free(values, FALSE);
}

static char *explain_guard_miss(const Rule *rule, const Miss *miss) {
  g_autofree char *values = values_in_miss(rule, miss);
  g_autofree char *clause = text_of(rule, miss->span);
  return g_strdup_printf("the guard `%s` is false%s%s%s", clause, values,
                         miss->reason != NULL ? ": " : "",
                         miss->reason != NULL ? miss->reason : "");
}

char *explain_miss(const Rule *rule, const Miss *miss) {
  if (miss->kind < MISS_GUARD)
    return explain_pattern_miss(rule, miss);
  if (miss->kind == MISS_GUARD)
    return explain_guard_miss(rule, miss);
  if (miss->kind == MISS_UNCHANGED)
    return g_strdup("the pattern matches, but the result is the node itself");
  g_autofree char *result = text_of(rule, miss->span);
  g_autofree char *values = values_in_miss(rule, miss);
  return g_strdup_printf("%s`%s` gives nothing%s: %s",
                         rule->is_transform ? "" : "the pattern matches, but ", result, values,
                         miss->reason != NULL ? miss->reason : "it declined");
}
