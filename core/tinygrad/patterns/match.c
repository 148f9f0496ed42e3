/* The search is over a list of goals, each a part of the pattern and a node. A choice, of an
 * alternative or of an order for a list of sources, is undone if the goals after it fail. The miss
 * that is reported is the one that came after the most parts had matched.
 *
 * A pattern that misses is tried twice more: with the operands of commutative ops in any order, and
 * with any types. If it then matches, that is the whole reason. */
#include "core/tinygrad/patterns/match.h"

#include <string.h>

#include "core/trace/text.h"

enum { MAX_GOALS = 2000, MAX_NAMES = 64 };
enum { ONLY_TYPES = 2 * MAX_GOALS + 2, ONLY_ORDER };

typedef enum {
  FAULT_OP,
  FAULT_TYPE,
  FAULT_NAME,
  FAULT_ARG,
  FAULT_TAG,
  FAULT_COUNT,
  FAULT_ORDER
} Fault;

typedef struct Goal {
  const UPat *pattern;
  TraceId node;
  Span span; /* the pattern's, or if the rule only names it, that of the name */
  const struct Goal *next;
} Goal;

typedef struct {
  Goal goal;
  Fault fault;
  guint matched;
  TraceId other; /* that has the name already */
} Miss;

typedef struct {
  const SourceRule *rule;
  const Trace *trace;
  gboolean forgives_order, forgives_types;
  gint budget;
  gboolean is_unsure;
  guint n_names;
  Goal names[MAX_NAMES];
  Miss furthest, forgiven;
} Search;

/* One node */

/* Older releases let a type stand for its vectors, and newer ones have none. */
static gboolean has_type(const Object *dtypes, const char *dtype) {
  DType parsed;
  const char *name = canonical_dtype(dtype);
  if (name == NULL && dtype_parse(dtype, &parsed) && !dtype_is_pointer(parsed))
    name = scalar_name(parsed.scalar);
  const char *lanes = strrchr(dtype, 'x');
  g_autofree char *scalar =
      name == NULL && lanes != NULL ? g_strndup(dtype, (gsize)(lanes - dtype)) : NULL;
  name = scalar != NULL ? canonical_dtype(scalar) : name;
  return name != NULL && object_has_text(dtypes, name);
}

/* As Python compares them: True is 1, and 1 is 1.0. */
static gboolean is_number(const char *text, Number number) {
  text = g_str_equal(text, "True") ? "1" : g_str_equal(text, "False") ? "0" : text;
  if (!number.is_float && text[strspn(text, "-0123456789")] == '\0') {
    g_autoptr(GString) digits = g_string_new(NULL);
    wide_append(digits, number.integer);
    return g_str_equal(text, digits->str);
  }
  char *end = NULL;
  gdouble real = g_ascii_strtod(text, &end);
  return end != text && *end == '\0' &&
         real == (number.is_float ? number.real : (gdouble)number.integer);
}

static gboolean has_argument(Search *search, const Object *wanted, const TraceNode *node) {
  if (node->arg == NULL)
    return FALSE;
  g_autofree char *value = trace_arg_value(node->arg);
  g_autofree char *op = wanted->kind == OBJECT_OP ? trace_arg_field(node->arg, "op") : NULL;
  g_autoptr(GString) literal = g_string_new(NULL);
  gboolean is_literal = object_append_literal(literal, wanted);
  if (op != NULL)
    return g_str_equal(op, wanted->text);
  if (is_literal && (wanted->kind == OBJECT_NUMBER ? is_number(value, wanted->number)
                                                   : g_str_equal(value, literal->str) ||
                                                         g_str_equal(node->arg, literal->str)))
    return TRUE;
  /* The trace has spelled it in fields, which the pattern does not know of. */
  gboolean is_unsure =
      !is_literal || (strchr(value, '=') != NULL && !g_str_has_prefix(value, "tag="));
  search->is_unsure |= is_unsure;
  return is_unsure;
}

static gboolean has_tag(const Object *tags, const TraceNode *node) {
  g_autofree char *tag = node->arg != NULL ? trace_arg_field(node->arg, "tag") : NULL;
  return tag != NULL && object_has_text(tags, tag);
}

static gboolean has_count(const UPat *pattern, guint count) {
  if (pattern->kind != SOURCES_ORDERED && pattern->kind != SOURCES_PERMUTED)
    return TRUE;
  return pattern->allows_more ? count >= pattern->n_sources : count == pattern->n_sources;
}

static TraceId node_named(const Search *search, const char *name) {
  for (guint i = 0; name != NULL && i < search->n_names; i++)
    if (g_str_equal(search->names[i].pattern->name, name))
      return search->names[i].node;
  return TRACE_NONE;
}

static gboolean find_fault(Search *search, const Goal *goal, Miss *miss) {
  const UPat *pattern = goal->pattern;
  const TraceNode *node = trace_node(search->trace, goal->node);
  miss->other = node_named(search, pattern->name);
  if (pattern->ops != NULL && !object_has_text(pattern->ops, node->op))
    miss->fault = FAULT_OP;
  else if (miss->other != TRACE_NONE && miss->other != goal->node)
    miss->fault = FAULT_NAME;
  else if (pattern->arg != NULL && !has_argument(search, pattern->arg, node))
    miss->fault = FAULT_ARG;
  else if (pattern->tags != NULL && !has_tag(pattern->tags, node))
    miss->fault = FAULT_TAG;
  else if (!has_count(pattern, node->n_src))
    miss->fault = FAULT_COUNT;
  else if (pattern->dtypes != NULL && !has_type(pattern->dtypes, node->dtype))
    miss->fault = FAULT_TYPE;
  else
    return FALSE;
  return TRUE;
}

/* The search */

static gboolean solve(Search *search, const Goal *goal, guint matched);

static Goal goal_within(const Search *search, const Goal *outer, const UPat *pattern,
                        TraceId node) {
  gboolean is_written = pattern->span_module == search->rule->module &&
                        span_holds(search->rule->pair->span, pattern->span);
  return (Goal){pattern, node, is_written ? pattern->span : outer->span, outer->next};
}

static gboolean solve_in_order(Search *search, Goal *goals, guint count, const Goal *rest,
                               guint matched) {
  for (guint i = 0; i < count; i++)
    goals[i].next = i + 1 < count ? &goals[i + 1] : rest;
  return solve(search, count > 0 ? goals : rest, matched);
}

static void swap_nodes(Goal *a, Goal *b) {
  TraceId node = a->node;
  a->node = b->node;
  b->node = node;
}

static gboolean solve_in_any_order(Search *search, Goal *goals, guint fixed, guint count,
                                   const Goal *rest, guint matched) {
  if (fixed == count)
    return solve_in_order(search, goals, count, rest, matched);
  for (guint i = fixed; i < count; i++) {
    swap_nodes(&goals[fixed], &goals[i]);
    if (solve_in_any_order(search, goals, fixed + 1, count, rest, matched))
      return TRUE;
    swap_nodes(&goals[fixed], &goals[i]);
  }
  return FALSE;
}

static gboolean solve_sources(Search *search, const Goal *goal, guint matched) {
  const UPat *pattern = goal->pattern;
  const TraceNode *node = trace_node(search->trace, goal->node);
  gboolean repeats = pattern->kind == SOURCES_REPEATED;
  guint count = repeats ? MIN(node->n_src, MAX_GOALS) : pattern->n_sources;
  g_autofree Goal *goals = g_new(Goal, count);
  for (guint i = 0; i < count; i++)
    goals[i] = goal_within(search, goal, pattern->sources[repeats ? 0 : i], node->src[i]);
  if (pattern->kind == SOURCES_PERMUTED)
    return solve_in_any_order(search, goals, 0, count, goal->next, matched);
  if (solve_in_order(search, goals, count, goal->next, matched))
    return TRUE;
  if (!search->forgives_order || repeats || count != 2 || !op_is_commutative(node->op))
    return FALSE;
  swap_nodes(&goals[0], &goals[1]);
  gboolean solved = solve_in_order(search, goals, count, goal->next, matched);
  search->forgiven = solved ? (Miss){*goal, FAULT_ORDER} : search->forgiven;
  return solved;
}

static gboolean solve_alternatives(Search *search, const Goal *goal, guint matched) {
  for (guint i = 0; i < goal->pattern->n_sources; i++) {
    Goal alternative = goal_within(search, goal, goal->pattern->sources[i], goal->node);
    if (solve(search, &alternative, matched))
      return TRUE;
  }
  return FALSE;
}

static gboolean solve(Search *search, const Goal *goal, guint matched) {
  if (goal == NULL)
    return TRUE;
  if (--search->budget < 0 || search->n_names == MAX_NAMES)
    return search->is_unsure = TRUE;
  if (goal->pattern->kind == SOURCES_ALTERNATIVES)
    return solve_alternatives(search, goal, matched);
  Miss miss = {*goal, .matched = matched};
  gboolean has_fault = find_fault(search, goal, &miss);
  if (has_fault && (miss.fault != FAULT_TYPE || !search->forgives_types)) {
    /* A part of the right op has got further than one of another. */
    miss.matched += miss.fault != FAULT_OP;
    if (search->furthest.goal.pattern == NULL || miss.matched > search->furthest.matched)
      search->furthest = miss;
    return FALSE;
  }
  guint n_names = search->n_names;
  if (goal->pattern->name != NULL && miss.other == TRACE_NONE)
    search->names[search->n_names++] = *goal;
  gboolean solved = solve_sources(search, goal, matched + (goal->pattern->ops != NULL ? 2 : 1));
  search->n_names = n_names;
  /* The innermost has the type that the others only inherit. */
  if (solved && has_fault && search->forgiven.goal.pattern == NULL)
    search->forgiven = miss;
  return solved;
}

static gboolean solve_forms(Search *search, TraceId node) {
  const SourceRule *rule = search->rule;
  for (guint i = 0; i < rule->forms->len; i++) {
    Goal whole = {.span = rule->pair->items[0]->span};
    Goal goal = goal_within(search, &whole, rule_form(rule, i)->pattern, node);
    search->budget = MAX_GOALS;
    search->is_unsure = FALSE;
    if (solve(search, &goal, 0))
      return TRUE;
  }
  return FALSE;
}

gboolean rule_matches(const SourceRule *rule, const Trace *trace, TraceId node) {
  return solve_forms(&(Search){rule, trace}, node);
}

gboolean rule_takes_op(const SourceRule *rule, const char *op) {
  for (guint i = 0; i < rule->forms->len; i++)
    if (rule_form(rule, i)->pattern->ops == NULL ||
        object_has_text(rule_form(rule, i)->pattern->ops, op))
      return TRUE;
  return FALSE;
}

/* Explaining */

static void append_wanted(GString *out, const Miss *miss) {
  const UPat *pattern = miss->goal.pattern;
  if (miss->fault == FAULT_ARG)
    object_append_literal(out, pattern->arg);
  else if (miss->fault == FAULT_COUNT)
    g_string_append_printf(out, "%s%u", pattern->allows_more ? "at least " : "",
                           pattern->n_sources);
  else
    object_append_choices(out, miss->fault == FAULT_OP     ? pattern->ops
                               : miss->fault == FAULT_TYPE ? pattern->dtypes
                                                           : pattern->tags);
}

static char *describe(const Trace *trace, const Miss *miss) {
  if (miss->goal.pattern == NULL)
    return g_strdup("the pattern has no alternative");
  TraceId id = miss->goal.node;
  const TraceNode *node = trace_node(trace, id);
  if (miss->fault == FAULT_ORDER)
    return g_strdup_printf(
        "the operands of %%%u are the other way round: `src` is a tuple, which matches only in its own order, where a list would match in any",
        id);
  if (miss->fault == FAULT_NAME)
    return g_strdup_printf("%s is %%%u already, and here it would have to be %%%u",
                           miss->goal.pattern->name, miss->other, id);
  GString *out = g_string_new(NULL);
  if (miss->fault == FAULT_COUNT)
    g_string_append_printf(out, "%%%u has %u source%s", id, node->n_src,
                           node->n_src == 1 ? "" : "s");
  else if (miss->fault == FAULT_OP || miss->fault == FAULT_TYPE)
    g_string_append_printf(out, "%%%u %s %s", id, miss->fault == FAULT_OP ? "is" : "has type",
                           miss->fault == FAULT_OP ? node->op : node->dtype);
  else
    g_string_append_printf(out, "%%%u has the argument %.80s", id,
                           node->arg != NULL ? node->arg : "None");
  g_string_append(out, miss->fault == FAULT_TAG ? ", and the pattern wants the tag "
                                                : ", and the pattern wants ");
  append_wanted(out, miss);
  char *text = g_utf8_make_valid(out->str, -1);
  g_string_free(out, TRUE);
  return text;
}

MatchOutcome rule_explain_match(const SourceRule *rule, const Trace *trace, TraceId node) {
  Search strict = {rule, trace};
  if (solve_forms(&strict, node))
    return (MatchOutcome){TRUE, strict.is_unsure, .span = rule->pair->items[0]->span};
  Miss miss = strict.furthest;
  for (guint closeness = ONLY_ORDER; closeness >= ONLY_TYPES && miss.matched < ONLY_TYPES;
       closeness--) {
    Search lenient = {rule, trace, closeness == ONLY_ORDER, closeness == ONLY_TYPES};
    if (solve_forms(&lenient, node) && !lenient.is_unsure &&
        lenient.forgiven.goal.pattern != NULL) {
      miss = lenient.forgiven;
      miss.matched = closeness;
    }
  }
  return (MatchOutcome){.closeness = miss.matched,
                        .span =
                            miss.goal.pattern != NULL ? miss.goal.span : rule->pair->items[0]->span,
                        .reason = describe(trace, &miss)};
}
