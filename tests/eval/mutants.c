#include "tests/eval/mutants.h"

#include "core/ir/build.h"
#include "core/ir/graph.h"
#include "core/ir/verify.h"
#include "tests/support/kernel.h"

enum { POSITIONS_IN_HELPER = 2 };

/* Faults in a rule's text */

static char *text_at(const Rule *rule, Span span) {
  return g_strndup(rule->source->text + span.start, span.end - span.start);
}

/* Takes `text`. */
static void add_edit(GArray *mutants, const Rule *rule, Fault fault, Span span, char *text) {
  g_autofree char *head = text_at(rule, (Span){0, span.start});
  Mutant mutant = {rule, fault, g_strconcat(head, text, rule->source->text + span.end, NULL)};
  g_array_append_val(mutants, mutant);
  g_free(text);
}

static void swap_last_operands(GArray *mutants, const Rule *rule, const Term *term) {
  Span first = term->operands[term->n_operands - 2]->span;
  Span second = term->operands[term->n_operands - 1]->span;
  if (first.end > second.start)
    return;
  g_autofree char *left = text_at(rule, first);
  g_autofree char *between = text_at(rule, (Span){first.end, second.start});
  g_autofree char *right = text_at(rule, second);
  add_edit(mutants, rule, FAULT_SWAPPED_OPERANDS, (Span){first.start, second.end},
           g_strdup_printf("(%s)%s(%s)", right, between, left));
}

static void mutate_result(GArray *mutants, const Rule *rule, const Term *term) {
  if (term->numeric || (term == rule->result && term->kind == TERM_BINDING)) {
    g_autofree char *text = text_at(rule, term->span);
    add_edit(mutants, rule, FAULT_OFF_BY_ONE, term->span, g_strdup_printf("((%s) + 1)", text));
  }
  if (term->kind == TERM_OP && term->n_operands >= 2 && !op_in(term->op, OPS_COMMUTATIVE))
    swap_last_operands(mutants, rule, term);
  for (guint i = 0; i < term->n_operands && !term->numeric; i++)
    mutate_result(mutants, rule, term->operands[i]);
}

static void mutate_guard(GArray *mutants, const Rule *rule, const Term *guard) {
  if (guard->kind != TERM_AND)
    add_edit(mutants, rule, FAULT_DROPPED_GUARD, guard->span, g_strdup("True"));
  for (guint i = 0; guard->kind == TERM_AND && i < guard->n_operands; i++)
    mutate_guard(mutants, rule, guard->operands[i]);
}

static void mutant_clear(gpointer mutant) {
  g_free(((Mutant *)mutant)->text);
}

GArray *mutants_of(const RuleBook *book) {
  GArray *mutants = g_array_new(FALSE, FALSE, sizeof(Mutant));
  g_array_set_clear_func(mutants, mutant_clear);
  for (guint i = 0; i < rule_book_size(book); i++) {
    const Rule *rule = rule_book_rule(book, i);
    if (rule->n_examples == 0)
      continue;
    mutate_result(mutants, rule, rule->result);
    if (rule->guard != NULL)
      mutate_guard(mutants, rule, rule->guard);
    for (guint n = 0; rule->result->kind == TERM_HELPER && n < N_FAULTS * POSITIONS_IN_HELPER; n++)
      g_array_append_val(mutants, ((Mutant){rule, n % N_FAULTS, NULL, n / N_FAULTS}));
  }
  return mutants;
}

/* Faults in what a helper returns */

static Node *next_constant(Store *store, Node *constant) {
  ScalarType type = node_scalar(constant);
  g_autofree Value *values = g_new(Value, constant->dtype.lanes);
  for (guint lane = 0; lane < constant->dtype.lanes; lane++) {
    Value value = node_lane_value(constant, lane);
    values[lane] = scalar_is_float(type) ? value_from_double(type, value.f + 1)
                   : type == TYPE_BOOL   ? (Value){.i = !value.i}
                                         : value_from_wide(type, value_to_wide(type, value) + 1);
  }
  return build_vconst(store, constant->dtype, values);
}

/* `node` with the fault in it, or NULL if it has no room for one. */
static Node *spoil(Store *store, Node *node, Fault fault) {
  NodeSpec spec = node_spec(node);
  g_autofree Node **src = g_memdup2(node->src, node->n_src * sizeof(Node *));
  g_autofree gint64 *arg = g_memdup2(node->arg, node->n_arg * sizeof(gint64));
  spec.src = src;
  spec.arg = arg;
  guint last = node->n_src - 1;
  gboolean joins = node_is(node, OPS_BETWEEN(VECTORIZE, PTRCAT));
  if (fault == FAULT_OFF_BY_ONE && node->n_src > 0 && node_is(src[last], OPS_CONSTANT)) {
    src[last] = next_constant(store, src[last]);
  } else if (fault == FAULT_OFF_BY_ONE && node_is(node, OPS_CONSTANT)) {
    return next_constant(store, node);
  } else if (node->n_src >= 2 &&
             (fault == FAULT_WRONG_LANES
                  ? joins
                  : fault == FAULT_SWAPPED_OPERANDS && node_is(node, OPS_ALU & ~OPS_COMMUTATIVE))) {
    src[last] = node->src[last - 1];
    src[last - 1] = node->src[last];
  } else if (fault == FAULT_WRONG_LANES && node->op == OP_GEP) {
    arg[0] = (arg[0] + 1) % node->src[0]->dtype.lanes;
  } else if (fault == FAULT_DROPPED_GUARD && node->op == OP_INDEX && node->n_src == 3) {
    spec.n_src--;
  }
  Node *spoilt = verify_spec(&spec) == NULL ? store_intern(store, &spec) : node;
  return spoilt != node ? spoilt : NULL;
}

static gboolean is_new(Node *node, gpointer given) {
  return !g_hash_table_contains(given, node);
}

static Node *spoil_result(Store *store, Node *result, Node *argument, const Mutant *mutant) {
  g_autoptr(GPtrArray) old = graph_toposort(argument);
  g_autoptr(GHashTable) given = g_hash_table_new(NULL, NULL);
  for (guint i = 0; i < old->len; i++)
    g_hash_table_add(given, old->pdata[i]);
  g_autoptr(GPtrArray) made = graph_toposort_where(result, is_new, given);
  guint skipped = 0;
  for (guint i = made->len; i-- > 0;) {
    Node *spoilt = spoil(store, nodes_at(made, i), mutant->fault);
    if (spoilt != NULL && skipped++ == mutant->position)
      return graph_substitute(store, result, &nodes_data(made)[i], &spoilt, 1);
  }
  return result;
}

/* The linker sends every call of a helper through here (--wrap). */
static const Mutant *planted;
Node *real_call(Rewriter *rewriter, const Rule *rule, const Helper *helper, Node *const *arguments,
                const char **reason) __asm__("__real_rewriter_call");
Node *wrapped_call(Rewriter *rewriter, const Rule *rule, const Helper *helper,
                   Node *const *arguments, const char **reason) __asm__("__wrap_rewriter_call");

Node *wrapped_call(Rewriter *rewriter, const Rule *rule, const Helper *helper,
                   Node *const *arguments, const char **reason) {
  Node *result = real_call(rewriter, rule, helper, arguments, reason);
  if (result == NULL || planted == NULL || helper != rule->result->helper ||
      !g_str_equal(rule->name, planted->rule->name))
    return result;
  Store *store = rewriter_store(rewriter);
  Node *spoilt = spoil_result(store, result, arguments[0], planted);
  if (spoilt != result || planted->position > 0 || helper->parameters[1] != 0)
    return spoilt;
  /* A helper that only picks among the nodes it is given is made to misread them. */
  Node *misread = spoil(store, arguments[0], planted->fault);
  spoilt = misread != NULL && misread->op == arguments[0]->op
               ? real_call(rewriter, rule, helper, &misread, reason)
               : NULL;
  return spoilt != NULL ? spoilt : result;
}

Compilation *mutant_compile(const Mutant *mutant, const Example *example) {
  g_autoptr(Recipe) recipe = test_recipe(example->kernel, example->options);
  builtin_rule_files(recipe->builtin_rules);
  for (guint i = 0; mutant->text != NULL && i < recipe->builtin_rules->len; i++) {
    TextFile *file = recipe->builtin_rules->pdata[i];
    if (g_str_equal(file->name, mutant->rule->source->name)) {
      g_free(file->text);
      file->text = g_strdup(mutant->text);
    }
  }
  planted = mutant->text == NULL ? mutant : NULL;
  Compilation *compilation = compile(recipe, &(CompileHooks){.keep_trace = TRUE}, NULL);
  planted = NULL;
  return compilation;
}
