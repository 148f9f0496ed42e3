/* An instance is built from the root down. Each pattern is given the type that its place wants,
 * picks an op and its sources' types, and a name that repeats gets the node that it has already.
 * Typings takes every combination of those choices in turn. */
#include "core/rewrite/instance.h"

#include <string.h>

#include "core/ir/build.h"
#include "core/ir/verify.h"

#define VALUE_TYPES (((1U << N_SCALAR_TYPES) - 1) & ~(1U << TYPE_VOID))
#define OPS_CONVERSION (OPS(CAST) | OPS(BITCAST))
#define OPS_BUILDABLE (OPS_ELEMENTWISE | OPS(VECTORIZE) | OPS(GEP) | OPS(RANGE))
/* A helper looks past these, at a kernel that an instance does not have. */
#define OPS_OF_KERNELS (OPS(SPECIAL) | OPS(LOAD) | OPS(INDEX) | OPS(CAT))

enum { GEP_SOURCE_LANES = 4, BUFFER_SIZE = 1 << 30 };

Node *build_unknown(Store *store, const char *name, DType dtype, Bounds bounds) {
  if (bounds.min > G_MAXINT64)
    bounds = (Bounds){(gint64)bounds.min, (gint64)bounds.max};
  if (!wide_fits_int64(bounds.min) || !wide_fits_int64(bounds.max))
    bounds = (Bounds){G_MININT64, G_MAXINT64};
  const gint64 arg[] = {(gint64)bounds.min, (gint64)bounds.max};
  return store_intern(store, &(NodeSpec){OP_DEFINE_VAR, dtype, 0, 2, NULL, arg, name});
}

/* What a pattern can match */

static gboolean is_leaf(const Pattern *pattern) {
  return pattern->kind == PATTERN_NODE && pattern->n_sources == 0 && !pattern->binds_op &&
         (pattern->ops == OPS_ANY || (pattern->ops & ~(OPS_CONSTANT | OPS(DEFINE_VAR))) == 0);
}

gboolean pattern_is_arithmetic(const Pattern *pattern) {
  if (pattern->kind == PATTERN_NODE && !is_leaf(pattern) &&
      (pattern->ops & ~OPS_ELEMENTWISE) != 0 &&
      (pattern->ops != OPS(RANGE) || pattern->n_sources > 1))
    return FALSE;
  for (guint i = 0; i < pattern->n_sources; i++)
    if (!pattern_is_arithmetic(pattern->sources[i]))
      return FALSE;
  return (pattern->types.forms & (FORM_SCALAR | FORM_VECTOR)) != 0;
}

/* Of a number, it is enough that it is one. Of the lists, only the operands of a matched op are
 * the same for every node that an instance stands for. */
static gboolean term_is_arithmetic(const Rule *rule, const Term *term) {
  if (term->numeric && !term_is_list(term))
    return term->kind != TERM_VARIABLE && term->kind != TERM_ITEM &&
           !term_has_kind(term, TERM_VARIABLE, TERM_VARIABLE);
  if (term->kind == TERM_LIKE || term->kind == TERM_SOURCES) {
    const Term *like = term->operands[0];
    const Binding *binding = like->kind == TERM_BINDING ? &rule->bindings[like->binding] : NULL;
    if (binding == NULL || (binding->ops & ~OPS_ELEMENTWISE) != 0)
      return FALSE;
  }
  if (term->kind == TERM_HELPER || (term->kind == TERM_BUILD && !op_in(term->op, OPS_ALU)) ||
      (term->kind >= TERM_SHAPE && term->kind <= TERM_EACH) || term->kind == TERM_ITEM)
    return FALSE;
  for (guint i = 0; i < term->n_operands; i++)
    if (!term_is_arithmetic(rule, term->operands[i]))
      return FALSE;
  return TRUE;
}

gboolean result_is_arithmetic(const Rule *rule) {
  return term_is_arithmetic(rule, rule->result);
}

guint pattern_least_lanes(const Pattern *pattern) {
  guint lanes = (pattern->types.forms & FORM_SCALAR) == 0 || pattern->ops == OPS(VECTORIZE) ||
                        pattern->ops == OPS(CAT) || pattern->ops == OPS(VCONST)
                    ? 2
                    : 1;
  for (guint i = 0; i < pattern->n_sources && pattern->ops != OPS(GEP); i++) {
    guint of_source = pattern_least_lanes(pattern->sources[i]);
    lanes = MAX(lanes, of_source);
  }
  return lanes;
}

gboolean pattern_admits_vectors(const Pattern *pattern) {
  guint admitting = 0;
  for (guint i = 0; i < pattern->n_sources; i++)
    admitting += pattern_admits_vectors(pattern->sources[i]);
  return (pattern->types.forms & FORM_VECTOR) != 0 &&
         admitting >= (pattern->kind == PATTERN_EITHER ? 1 : pattern->n_sources);
}

static guint32 possible_types(const Pattern *pattern);

static guint32 shared_types(const Pattern *pattern, guint first) {
  guint32 types = VALUE_TYPES;
  for (guint i = first; i < pattern->n_sources; i++)
    types &= possible_types(pattern->sources[i]);
  return types;
}

/* May say too much; it only spares choices that would fail further down. */
static guint32 possible_types(const Pattern *pattern) {
  guint32 types = pattern->types.scalars & VALUE_TYPES;
  if (pattern->kind == PATTERN_EITHER)
    return types & (possible_types(pattern->sources[0]) | possible_types(pattern->sources[1]));
  if (pattern->kind == PATTERN_NAMED)
    return types & shared_types(pattern, 0);
  if ((pattern->ops & ~OPS_COMPARISON) == 0)
    return types & 1U << TYPE_BOOL;
  if ((pattern->ops & (OPS_COMPARISON | OPS_CONVERSION | OPS(INDEX))) != 0)
    return types;
  return types & shared_types(pattern, op_in(OP_WHERE, pattern->ops));
}

/* Choosing */

/* The position of one of the set bits. `bits` is not 0. */
static guint choose_bit(Maker *maker, UnsignedWide bits) {
  guint count = (guint)(__builtin_popcountll((guint64)bits) + __builtin_popcountll(bits >> 64));
  guint skipped = maker->choose(maker, count), position = 0;
  while ((bits >> position & 1) == 0 || skipped-- > 0)
    position++;
  return position;
}

static Node *make(Maker *maker, const Pattern *pattern, DType dtype);

/* A name for a pointer is a buffer of its own, or where it is loaded from, an address in one. */
static Node *make_leaf(Maker *maker, const char *name, OpSet ops, DType dtype) {
  if (!dtype_is_pointer(dtype))
    return maker->leaf(maker, name, ops, dtype);
  if (dtype.scalar == TYPE_INDEX || ops != OPS_ANY)
    return NULL;
  Node *buffer = build_global(maker->store, dtype.scalar, maker->n_buffers++, BUFFER_SIZE);
  if (maker->user != OP_LOAD)
    return buffer;
  Node *offset = maker->leaf(maker, NULL, OPS(DEFINE_VAR), dtype_vector(TYPE_INDEX, dtype.lanes));
  Node *gate = maker->choose(maker, 2) == 0 ? NULL
                                            : maker->leaf(maker, NULL, OPS(DEFINE_VAR),
                                                          dtype_vector(TYPE_BOOL, dtype.lanes));
  return offset != NULL ? build_index(maker->store, buffer, offset, gate) : NULL;
}

static Node *make_source(Maker *maker, const Pattern *pattern, guint position, DType dtype) {
  if (position < pattern->n_sources)
    return make(maker, pattern->sources[position], dtype);
  if (pattern->arity == ARITY_REPEAT_LAST)
    return make(maker, pattern->sources[pattern->n_sources - 1], dtype);
  return pattern->arity == ARITY_EXACT ? NULL : make_leaf(maker, NULL, OPS_ANY, dtype);
}

/* The type of the sources of `op`; void if there is none to choose. */
static DType choose_source_type(Maker *maker, const Pattern *pattern, Op op, DType dtype) {
  if (op == OP_VECTORIZE)
    return dtype_with_lanes(dtype, 1);
  if (op == OP_GEP)
    return dtype_with_lanes(dtype, GEP_SOURCE_LANES);
  if (!op_in(op, OPS_COMPARISON | OPS_CONVERSION))
    return dtype;
  guint32 types = shared_types(pattern, 0);
  if (types == 0 || (op_in(op, OPS_COMPARISON) && dtype.scalar != TYPE_BOOL))
    return dtype_scalar(TYPE_VOID);
  return dtype_with_scalar(dtype, choose_bit(maker, types));
}

static DType source_type(const NodeSpec *spec, guint position, DType operand) {
  DType dtype = spec->dtype;
  if (spec->op == OP_CAT)
    return dtype_with_lanes(dtype, (dtype.lanes + position) / spec->n_src);
  if (spec->op == OP_LOAD && position == 0)
    return dtype_with_lanes(dtype_pointer(dtype.scalar, SPACE_GLOBAL, 1), dtype.lanes);
  if (spec->op == OP_INDEX)
    return position == 0 ? dtype_with_lanes(dtype, 1)
                         : dtype_vector(position == 1 ? TYPE_INDEX : TYPE_BOOL, dtype.lanes);
  return spec->op == OP_WHERE && position == 0 ? dtype_with_scalar(dtype, TYPE_BOOL) : operand;
}

static guint choose_source_count(Maker *maker, const Pattern *pattern, Op op, DType dtype) {
  const OpInfo *info = op_info(op);
  if (op == OP_VECTORIZE)
    return dtype.lanes;
  if (!op_in(op, OPS(CAT) | OPS(LOAD) | OPS(INDEX)))
    return info->min_sources;
  guint count = MAX(pattern->n_sources, info->min_sources);
  return count + (pattern->arity != ARITY_EXACT && maker->choose(maker, 2) == 1);
}

static Node *make_operation(Maker *maker, const Pattern *pattern, DType dtype) {
  OpSet ops = pattern->ops & (OPS_BUILDABLE | (maker->rule->calls_helper ? 0 : OPS_OF_KERNELS));
  ops &= dtype_is_pointer(dtype) ? OPS(INDEX) : ~OPS(INDEX);
  guint32 name = pattern->binds_op ? 1U << pattern->binding : 0;
  if ((maker->begun & name) != 0)
    ops &= (OpSet)1 << maker->ops[pattern->binding];
  if (ops == 0)
    return NULL;
  Op op = choose_bit(maker, ops);
  if (name != 0)
    maker->ops[pattern->binding] = op;
  maker->begun |= name;
  Node *src[MAX_INSTANCE_LANES];
  gint64 arg[MAX_INSTANCE_LANES] = {0};
  guint n_arg = op == OP_GEP ? dtype.lanes : (op_in(op, OPS(RANGE) | OPS(SPECIAL)) ? 2 : 0);
  NodeSpec spec = {op, dtype, choose_source_count(maker, pattern, op, dtype), n_arg, src, arg};
  DType operand = choose_source_type(maker, pattern, op, dtype);
  if (spec.n_src < pattern->n_sources ||
      (pattern->arity == ARITY_EXACT && spec.n_src != pattern->n_sources) ||
      operand.scalar == TYPE_VOID || (op == OP_CAT && spec.n_src > dtype.lanes))
    return NULL;
  if (op == OP_RANGE) {
    arg[0] = maker->n_loops++;
    arg[1] = AXIS_LOOP;
  }
  for (guint i = 0; op == OP_GEP && i < dtype.lanes; i++)
    arg[i] = maker->choose(maker, GEP_SOURCE_LANES);
  for (guint i = 0; i < spec.n_src; i++) {
    maker->user = op;
    if ((src[i] = make_source(maker, pattern, i, source_type(&spec, i, operand))) == NULL)
      return NULL;
  }
  return verify_spec(&spec) == NULL ? store_intern(maker->store, &spec) : NULL;
}

static Node *make_unbound(Maker *maker, const Pattern *pattern, DType dtype) {
  Value value;
  if (pattern->kind == PATTERN_LITERAL)
    return !dtype_is_pointer(dtype) && pattern_literal_value(pattern, dtype.scalar, &value)
               ? build_const(maker->store, dtype, value)
               : NULL;
  if (pattern->kind != PATTERN_NODE)
    return make(maker, pattern->sources[maker->choose(maker, pattern->n_sources)], dtype);
  if (!is_leaf(pattern))
    return make_operation(maker, pattern, dtype);
  gboolean is_named = pattern->binding != NO_BINDING;
  return make_leaf(maker, is_named ? maker->rule->bindings[pattern->binding].name : NULL,
                   pattern->ops, dtype);
}

/* The `(name := …)` that says what a name must be, wherever in the pattern it stands. One that only
 * some alternatives have does not. */
static const Pattern *find_definition(const Pattern *pattern, gint binding) {
  if (pattern->kind == PATTERN_EITHER) {
    const Pattern *a = find_definition(pattern->sources[0], binding);
    const Pattern *b = find_definition(pattern->sources[1], binding);
    return a != NULL && b != NULL && a->sources[0] == b->sources[0] ? a : NULL;
  }
  const Pattern *found =
      pattern->kind == PATTERN_NAMED && pattern->binding == binding ? pattern : NULL;
  for (guint i = 0; i < pattern->n_sources && found == NULL; i++)
    found = find_definition(pattern->sources[i], binding);
  return found;
}

static Node *make_named(Maker *maker, const Pattern *pattern, DType dtype) {
  guint32 name = 1U << pattern->binding;
  const Pattern *definition = pattern->kind == PATTERN_NAMED
                                  ? pattern
                                  : find_definition(maker->rule->pattern, pattern->binding);
  /* A name inside its own definition is a plain leaf, or this would never end. */
  if (definition == NULL || (maker->begun & name) != 0)
    return make_unbound(maker, pattern, dtype);
  maker->begun |= name;
  return make_unbound(maker, definition, dtype);
}

static Node *make(Maker *maker, const Pattern *pattern, DType dtype) {
  if (!type_set_contains(pattern->types, dtype))
    return NULL;
  if (pattern->binding == NO_BINDING)
    return make_unbound(maker, pattern, dtype);
  Node **bound = &maker->bindings[pattern->binding];
  if (pattern->binds_op) {
    gboolean is_first = (maker->begun >> pattern->binding & 1) == 0;
    Node *node = make_operation(maker, pattern, dtype);
    *bound = is_first ? node : *bound;
    return node;
  }
  if (*bound == NULL)
    *bound = make_named(maker, pattern, dtype);
  return *bound != NULL && dtype_equal((*bound)->dtype, dtype) ? *bound : NULL;
}

Node *make_instance(Maker *maker, const Rule *rule, guint lanes) {
  guint32 types = possible_types(rule->pattern);
  if (types == 0)
    return NULL;
  maker->rule = rule;
  maker->begun = maker->n_buffers = maker->n_loops = 0;
  memset(maker->bindings, 0, sizeof maker->bindings);
  DType dtype = dtype_vector(choose_bit(maker, types), MIN(lanes, MAX_INSTANCE_LANES));
  Node *root = make(maker, rule->pattern, dtype);
  maker->bindings[ROOT_BINDING] = root;
  return root;
}

/* Typings */

static guint next_choice(Maker *maker, guint count) {
  Typings *typings = (Typings *)maker;
  typings->incomplete |= count > 1 && typings->n_made == MAX_CHOICES;
  if (count == 1 || typings->n_made == MAX_CHOICES)
    return 0;
  if (typings->n_made == typings->n_choices)
    typings->choices[typings->n_choices++] = 0;
  typings->limits[typings->n_made] = count;
  return typings->choices[typings->n_made++];
}

Node *typings_instance(Typings *typings, const Rule *rule, guint lanes) {
  typings->maker.choose = next_choice;
  typings->n_made = 0;
  return make_instance(&typings->maker, rule, lanes);
}

gboolean typings_advance(Typings *typings) {
  typings->incomplete |= ++typings->n_visited == MAX_TYPINGS;
  for (; typings->n_choices > 0 && !typings->incomplete; typings->n_choices--)
    if (++typings->choices[typings->n_choices - 1] < typings->limits[typings->n_choices - 1])
      return TRUE;
  return FALSE;
}
