/* A rule of tinygrad's as rules of ours: one for each case, as symbolic.h explains.
 *
 * tinygrad's meaning is put into the text. Every rule is marked as fast math. `Invalid` is a
 * division by zero, which our rules may likewise drop and may not bring in. int32 and int64, which
 * are assumed not to overflow, are `index` wherever the rule cannot tell their width. */
#include <string.h>

#include "core/tinygrad/patterns/library.h"
#include "core/tinygrad/patterns/symbolic.h"

enum { MAX_RUNS = 400, MAX_MATCHED_NODES = 30 };

guint restater_choose(Restater *restater, guint count) {
  restater->is_cut_short |= count > 1 && restater->n_made == MAX_CHOICES_MADE;
  if (count <= 1 || restater->n_made == MAX_CHOICES_MADE)
    return 0;
  if (restater->n_made == restater->n_choices)
    restater->choices[restater->n_choices++] = 0;
  restater->limits[restater->n_made] = count;
  return restater->choices[restater->n_made++];
}

static gboolean restater_advance(Restater *restater) {
  for (; restater->n_choices > 0; restater->n_choices--)
    if (++restater->choices[restater->n_choices - 1] < restater->limits[restater->n_choices - 1])
      return TRUE;
  return FALSE;
}

/* The pattern */

typedef struct {
  Object node;
  const UPat *pattern;
  gboolean is_poison; /* it is Invalid, whatever it matches */
  gboolean is_printed;
} Matched;

typedef struct {
  Evaluator evaluator;
  Restater *restater;
  guint count;
  Matched nodes[MAX_MATCHED_NODES];
} Case;

static gpointer give_up(Case *self, const char *reason) {
  self->evaluator.failure = reason;
  return NULL;
}

static const char *name_for(Case *self, const UPat *pattern, const char *op) {
  const char *name = pattern->name;
  if (g_strcmp0(op, "CONST") == 0 && pattern->arg == NULL)
    return evaluator_printf(&self->evaluator, "C%u", self->count);
  gboolean is_fit =
      name != NULL &&
      g_regex_match_simple("^(?!(n\\d+|" POISON_NAME
                           "|root|let|if|in|is|or|and|not|for|else|dtypes)$)[a-z]\\w*$",
                           name, 0, 0) &&
      g_str_is_ascii(name);
  return is_fit ? name : evaluator_printf(&self->evaluator, "n%u", self->count);
}

static Matched *match(Case *self, const UPat *pattern);

static gboolean match_sources(Case *self, Matched *matched, const Signature *signature) {
  static const UPat anything = {0};
  const UPat *pattern = matched->pattern;
  Object *node = &matched->node;
  const Object **items = arena_array(self->evaluator.package->arena, const Object *, 3);
  gboolean converts = op_in(signature->op, OPS(CAST) | OPS(BITCAST));
  gboolean compares = op_in(signature->op, OPS_COMPARISON);
  TypeClass *types =
      converts || compares ? type_class_new(&self->evaluator, JUDGED_TYPES) : node->types;
  type_class_root(types)->types &= signature->types;
  type_class_root(node->types)->types &= compares ? TYPE_BIT(BOOL) : signature->types;
  /* A list's sources match in any order, which only matters to an op that does not commute. */
  guint turn = pattern->kind == SOURCES_PERMUTED && !op_is_commutative(node->op)
                   ? restater_choose(self->restater, pattern->n_sources)
                   : 0;
  for (guint i = 0; i < signature->n_sources; i++) {
    Matched *source = match(self, pattern->kind == SOURCES_REPEATED ? pattern->sources[0]
                                  : i < pattern->n_sources          ? pattern->sources[i ^ turn]
                                                                    : &anything);
    if (source == NULL)
      return FALSE;
    gboolean is_condition = signature->op == OP_WHERE && i == 0;
    type_class_merge(is_condition ? type_class_new(&self->evaluator, TYPE_BIT(BOOL)) : types,
                     source->node.types);
    matched->is_poison |= source->is_poison && (signature->op != OP_WHERE || is_condition);
    items[i] = &source->node;
  }
  node->items = items;
  node->count = signature->n_sources;
  self->restater->needs_bits |= converts;
  return TRUE;
}

static Matched *match_operation(Case *self, Matched *matched) {
  const UPat *pattern = matched->pattern;
  Signature signature;
  if (!signature_of(matched->node.op, &signature))
    return give_up(self,
                   evaluator_printf(&self->evaluator, "it matches %s, which is not arithmetic",
                                    matched->node.op));
  gboolean is_listed = pattern->kind == SOURCES_ORDERED || pattern->kind == SOURCES_PERMUTED;
  if (pattern->arg != NULL || (pattern->kind == SOURCES_PERMUTED && pattern->n_sources > 2) ||
      (is_listed && (pattern->allows_more ? pattern->n_sources > signature.n_sources
                                          : pattern->n_sources != signature.n_sources)))
    return give_up(self, "its pattern asks for an argument or for unusual sources");
  return match_sources(self, matched, &signature) ? matched : NULL;
}

static Matched *match_constant(Case *self, Matched *matched) {
  const Object *arg = matched->pattern->arg;
  if (arg != NULL && arg->kind != OBJECT_NUMBER && arg->kind != OBJECT_INVALID)
    return give_up(self, "its pattern has a constant that is no number");
  matched->is_poison = arg != NULL && arg->kind == OBJECT_INVALID;
  matched->node.constancy = matched->is_poison ? CONSTANT_NOT : CONSTANT_IN_TYPE;
  return matched;
}

static Matched *match_again(Case *self, Matched *earlier, const UPat *pattern) {
  gboolean adds_nothing =
      pattern->ops == NULL && pattern->kind == SOURCES_ANY && pattern->arg == NULL;
  gboolean repeats = pattern->sources == earlier->pattern->sources &&
                     pattern->arg == earlier->pattern->arg && pattern->ops != NULL &&
                     earlier->pattern->ops != NULL &&
                     objects_are_equal(pattern->ops, earlier->pattern->ops);
  if (!adds_nothing && !repeats)
    return give_up(self, "its pattern gives one name to two different parts");
  type_class_root(earlier->node.types)->types &=
      pattern->dtypes != NULL ? types_of_dtypes(pattern->dtypes) : JUDGED_TYPES;
  return earlier;
}

/* A vector of constants is judged as each of its lanes. */
static const char *choose_op(Case *self, const Object *ops) {
  if (ops->count == 2 && object_has_text(ops, "CONST") && object_has_text(ops, "VCONST"))
    return "CONST";
  return ops->count > 0 ? ops->items[restater_choose(self->restater, ops->count)]->text : "nothing";
}

static Matched *match(Case *self, const UPat *pattern) {
  if (pattern->kind == SOURCES_ALTERNATIVES && pattern->n_sources > 0)
    return match(self, pattern->sources[restater_choose(self->restater, pattern->n_sources)]);
  for (guint i = 0; i < self->count && pattern->name != NULL; i++)
    if (g_strcmp0(self->nodes[i].pattern->name, pattern->name) == 0)
      return self->nodes[i].node.op != NULL && self->nodes[i].node.items == NULL &&
                     !g_str_equal(self->nodes[i].node.op, "CONST")
                 ? give_up(self, "its pattern has a node within itself")
                 : match_again(self, &self->nodes[i], pattern);
  if (self->count == MAX_MATCHED_NODES)
    return give_up(self, "its pattern is too large");
  if (pattern->tags != NULL ||
      (pattern->ops == NULL && (pattern->kind != SOURCES_ANY || pattern->arg != NULL)))
    return give_up(self, "its pattern asks for more than ops and types");
  const char *op = pattern->ops != NULL ? choose_op(self, pattern->ops) : NULL;
  TypeClass *types = type_class_new(
      &self->evaluator, pattern->dtypes != NULL ? types_of_dtypes(pattern->dtypes) : JUDGED_TYPES);
  types->witness = name_for(self, pattern, op);
  Matched *matched = &self->nodes[self->count++];
  *matched =
      (Matched){{OBJECT_NODE, types->witness, .op = op, .types = types, .is_named = TRUE}, pattern};
  if (op == NULL)
    return matched;
  return (g_str_equal(op, "CONST") ? match_constant : match_operation)(self, matched);
}

/* What its ops imply, once all types are known. FALSE if it can have none. */
static gboolean settle_pattern(Case *self) {
  for (guint i = 0; i < self->count; i++) {
    const Object *node = &self->nodes[i].node;
    TypeClass *types = type_class_root(node->types);
    Op op = node->op != NULL ? our_op(node->op) : N_OPS;
    /* tinygrad turns arithmetic on bools into logic before any other rule sees it. */
    if ((op == OP_ADD || op == OP_MUL || op == OP_MAX) && types->types != TYPE_BIT(BOOL))
      types->types &= ~TYPE_BIT(BOOL);
    if (op != N_OPS && op_in(op, OPS_BETWEEN(AND, SHR)))
      self->restater->needs_bits |= types->types != TYPE_BIT(BOOL);
    if ((op == OP_SHL || op == OP_SHR) && node->items[1]->constancy != CONSTANT_NOT)
      g_string_append_printf(self->restater->guard, "%s >= 0 and %s < %s.bits and ",
                             node->items[1]->text, node->items[1]->text, node->text);
    if (types->types == 0)
      return FALSE;
  }
  return TRUE;
}

/* Text */

static char *types_text(const Case *self, guint32 types) {
  const guint32 wide = TYPE_BIT(INT32) | TYPE_BIT(INT64);
  if (!self->restater->needs_bits && (types & wide) == wide)
    types = (types & ~wide) | TYPE_BIT(INDEX);
  GString *text = g_string_new(NULL);
  for (ScalarType type = 0; type < N_SCALAR_TYPES; type++)
    if ((types >> type & 1) != 0)
      g_string_append_printf(text, "%s%s", text->len > 0 ? "|" : "", scalar_name(type));
  return g_string_free(text, FALSE);
}

static gboolean is_anonymous_minus_one(const Object *node) {
  const UPat *pattern = ((const Matched *)node)->pattern;
  return pattern->name == NULL && pattern->arg != NULL && pattern->arg->kind == OBJECT_NUMBER &&
         !pattern->arg->number.is_float && pattern->arg->number.integer == -1;
}

static const char *pattern_text(Case *self, const Object *node);

static const char *operation_text(Case *self, const Object *node) {
  Signature signature;
  const char *sources[3];
  signature_of(node->op, &signature);
  /* Written so, the -1 is also that of an unsigned type. */
  for (guint i = 0; i < 2 && g_str_equal(node->op, "MUL"); i++)
    if (is_anonymous_minus_one(node->items[i]))
      return evaluator_printf(&self->evaluator, "-%s", pattern_text(self, node->items[1 - i]));
  for (guint i = 0; i < node->count; i++)
    sources[i] = pattern_text(self, node->items[i]);
  return signature_text(&self->evaluator, &signature, sources);
}

static const char *pattern_text(Case *self, const Object *node) {
  Matched *matched = (Matched *)node;
  if (matched->is_printed)
    return node->text;
  matched->is_printed = TRUE;
  g_autofree char *types = types_text(self, type_class_root(node->types)->types);
  const Object *arg = matched->pattern->arg;
  if (node->count == 0 && arg == NULL)
    return evaluator_printf(&self->evaluator, "(%s:%s)", node->text, types);
  const char *body = node->count > 0             ? operation_text(self, node)
                     : symbolic_is_invalid(node) ? "CAST((" POISON_NAME ":int8) // 0)"
                                                 : number_text(&self->evaluator, arg);
  return evaluator_printf(&self->evaluator, "(%s := (%s:%s))", node->text, body, types);
}

static char *rule_text(const char *pattern, const char *result, const char *guard,
                       const char *more) {
  g_autofree char *all = g_strconcat(guard, more, NULL);
  if (*all != '\0')
    all[strlen(all) - strlen(" and ")] = '\0';
  return g_strdup_printf("restated: %s => %s%s%s\n  @fast_math\n", pattern, result,
                         *all != '\0' ? " if " : "", all);
}

/* Cases */

/* None if the function declines. */
static const Object *result_of(Case *self, const SourceRule *rule, const RuleForm *form) {
  Arguments arguments = {0};
  for (guint i = 0; i < self->count; i++) {
    if (self->nodes[i].pattern->name == NULL)
      continue;
    if (arguments.count == MAX_ARGUMENTS - 1)
      return give_up(self, "its pattern is too large");
    arguments.names[arguments.count] = self->nodes[i].pattern->name;
    arguments.values[arguments.count++] = &self->nodes[i].node;
  }
  const Object *function = work_out(&self->evaluator, rule->pair->items[1], form->scope);
  const Object *result = function != NULL && function->kind == OBJECT_FUNCTION
                             ? call_object(&self->evaluator, function, &arguments)
                             : NULL;
  if (result == NULL || result->kind == OBJECT_NONE)
    return result;
  return result->kind == OBJECT_NODE
             ? symbolic_settle(&self->evaluator, result, self->nodes[0].node.types, FIT_BITS)
             : give_up(self, "its function gives no node");
}

/* Gives what the case leaves out, or NULL. */
static const char *add_case(Case *self, const SourceRule *rule, const RuleForm *form,
                            Restatement *restatement) {
  const Matched *root = match(self, form->pattern);
  if (root != NULL && !settle_pattern(self))
    return NULL;
  const Object *result = root != NULL ? result_of(self, rule, form) : NULL;
  if (result == NULL)
    return self->evaluator.failure != NULL ? self->evaluator.failure
                                           : "its function is more than arithmetic";
  restatement->owes_nothing |= root->is_poison;
  if (result->kind == OBJECT_NONE || result == &root->node || root->is_poison)
    return NULL;
  const Restater *restater = self->restater;
  const char *pattern = pattern_text(self, &root->node), *guard = restater->guard->str;
  RuleCase restated = {rule_text(pattern, result->text, guard, ""),
                       restater->fits->len > 0
                           ? rule_text(pattern, result->text, guard, restater->fits->str)
                           : NULL};
  g_array_append_val(restatement->cases, restated);
  return restater->gap;
}

static void clear_case(gpointer data) {
  g_free(((RuleCase *)data)->text);
  g_free(((RuleCase *)data)->within_types);
}

static const char *add_cases(Library *library, const SourceRule *rule, const RuleForm *form,
                             guint *runs, Restatement *restatement) {
  g_autoptr(GString) guard = g_string_new(NULL);
  g_autoptr(GString) fits = g_string_new(NULL);
  Restater restater = {.guard = guard, .fits = fits};
  const char *first_gap = NULL;
  do {
    if (++*runs > MAX_RUNS || restater.is_cut_short)
      return first_gap != NULL ? first_gap : "it has too many cases";
    Case self = {evaluator_for(library->package), &restater};
    self.evaluator.restater = &restater;
    g_string_truncate(guard, 0);
    g_string_truncate(fits, 0);
    restater.n_made = 0;
    restater.gap = NULL;
    restater.needs_bits = FALSE;
    const char *gap = add_case(&self, rule, form, restatement);
    first_gap = first_gap != NULL ? first_gap : gap;
  } while (restater_advance(&restater) || restater.is_cut_short);
  return first_gap;
}

Restatement library_restate(Library *library, const WrittenRule *written) {
  const SourceRule *rule = (const SourceRule *)written;
  Restatement restatement = {g_array_new(FALSE, FALSE, sizeof(RuleCase))};
  g_array_set_clear_func(restatement.cases, clear_case);
  const char *gap = rule->unread;
  for (guint i = 0, runs = 0; i < rule->forms->len; i++) {
    const char *of_form = add_cases(library, rule, rule_form(rule, i), &runs, &restatement);
    gap = gap != NULL ? gap : of_form;
  }
  if (gap == NULL && restatement.cases->len == 0 && !restatement.owes_nothing)
    gap = "it changes no node of a type that is judged";
  restatement.gap = g_strdup(gap);
  return restatement;
}
