#include "tests/symbolic/generator.h"

#include "core/ir/graph.h"

#define PICK(generator, choices) (choices)[generator_below(generator, G_N_ELEMENTS(choices))]

guint generator_below(Generator *generator, guint count) {
  return (guint)g_rand_int_range(generator->random, 0, (gint32)count);
}

static Node *random_variable(Generator *generator, const char *name) {
  static const gint widths[] = {0, 1, 1, 2, 3, 3, 7, 7, 15, 23, 100};
  ScalarType type = generator->type;
  Wide width = PICK(generator, widths), low = 0;
  Wide least = type == TYPE_INDEX ? -((Wide)1 << 33) : scalar_min(type);
  Wide most = type == TYPE_INDEX ? (Wide)1 << 33 : MIN(scalar_max(type), G_MAXINT64);
  guint kind = generator_below(generator, 12);
  if (kind < 4)
    low = (Wide)generator_below(generator, 24) - 16;
  else if (kind < 6)
    low = kind == 4 ? least : most - width;
  else if (kind == 6 && type != TYPE_INDEX)
    width = most - (low = least);
  low = MAX(low, least);
  return build_variable(generator->store, name, type, (gint64)low, (gint64)MIN(low + width, most));
}

void generator_add_leaf(Generator *generator, Node *leaf) {
  generator->point.leaves[generator->point.count++] = leaf;
}

void generator_init(Generator *generator, Store *store, GRand *random, ScalarType type) {
  static const char *const names[N_VARIABLES] = {"a", "b", "c"};
  *generator = (Generator){store, random, type};
  for (guint i = 0; i < N_VARIABLES; i++)
    generator_add_leaf(generator, random_variable(generator, names[i]));
}

void random_point(Generator *generator) {
  for (guint i = 0; i < generator->point.count; i++) {
    Node *leaf = generator->point.leaves[i];
    Wide size = leaf->bounds.max - leaf->bounds.min + 1;
    Wide bits = (Wide)g_rand_int(generator->random) << 32 | g_rand_int(generator->random);
    guint kind = generator_below(generator, 6);
    Wide offset = kind == 0 ? 0 : (kind == 1 ? size - 1 : bits % size);
    generator->point.values[i] = value_from_wide(node_scalar(leaf), leaf->bounds.min + offset);
  }
}

static Node *random_constant(Generator *generator) {
  static const gint usual[] = {0, 1, 1, 2, 2, 2, 3, 3, 4, 4, 4, 5, 6, 7, 8, 8, 12, 16, 24, 31};
  ScalarType type = generator->type;
  Wide number = PICK(generator, usual);
  guint kind = generator_below(generator, 20);
  if (kind < 4)
    number = -number;
  else if (kind == 4 && type != TYPE_INDEX)
    number = scalar_max(type) + number - 2;
  return build_int(generator->store, dtype_scalar(type), number);
}

static Node *by_constant(Generator *generator, Op op, Node *node) {
  return build_binary(generator->store, op, node, random_constant(generator));
}

static Node *random_operand(Generator *generator, guint depth) {
  return generator_below(generator, 2) == 0 ? random_constant(generator)
                                            : random_number(generator, depth);
}

Node *random_sum(Generator *generator, guint depth) {
  Node *sum = generator_below(generator, 2) == 0 ? random_constant(generator) : NULL;
  for (guint terms = 1 + generator_below(generator, 3); terms > 0; terms--) {
    Node *term = random_number(generator, generator_below(generator, depth + 1));
    term = generator_below(generator, 3) == 0 ? term : by_constant(generator, OP_MUL, term);
    sum = sum == NULL ? term : build_binary(generator->store, OP_ADD, term, sum);
  }
  return sum;
}

/* A remainder and something like its quotient, or the quotients of an unrolled loop. */
static Node *random_digits(Generator *generator, guint depth) {
  Store *store = generator->store;
  Node *whole = random_number(generator, depth), *base = random_constant(generator);
  gboolean floors = generator_below(generator, 4) != 0;
  Node *high = build_binary(store, floors ? OP_FLOORDIV : OP_CDIV, whole, base);
  guint kind = generator_below(generator, 4);
  if (kind == 0) {
    for (Wide offset = 1; offset < MIN(node_integer(base), 5); offset++) {
      Node *shifted = build_binary_int(store, OP_ADD, whole, offset);
      high = build_binary(
          store, OP_ADD, high,
          build_with_source(store, high->op == OP_ADD ? high->src[1] : high, 0, shifted));
    }
    return high;
  }
  if (kind == 1)
    return build_subtract(store, whole, build_binary(store, OP_MUL, high, base));
  high = kind == 2 ? by_constant(generator, OP_FLOORMOD, high) : high;
  return build_binary(store, OP_ADD,
                      build_binary(store, floors ? OP_FLOORMOD : OP_CMOD, whole, base),
                      build_binary(store, OP_MUL, high, base));
}

static Node *random_cast(Generator *generator, guint depth) {
  ScalarType through = TYPE_BOOL + generator_below(generator, N_SCALAR_TYPES - TYPE_BOOL);
  Node *node = generator_below(generator, 4) == 0 ? random_condition(generator, depth)
                                                  : random_number(generator, depth);
  if (generator->type != TYPE_INDEX && through == TYPE_INDEX)
    through = TYPE_INT64;
  return build_cast(generator->store, build_cast(generator->store, node, through), generator->type);
}

static Node *random_operation(Generator *generator, guint depth) {
  static const Op divisions[] = {OP_FLOORDIV, OP_FLOORDIV, OP_FLOORMOD,
                                 OP_FLOORMOD, OP_CDIV,     OP_CMOD};
  static const Op others[] = {OP_ADD, OP_MUL, OP_MUL, OP_MAX, OP_MIN,
                              OP_AND, OP_OR,  OP_XOR, OP_SHL, OP_SHR};
  guint kind = generator_below(generator, 20);
  if (kind < 5)
    return random_sum(generator, depth);
  if (kind < 7)
    return random_digits(generator, depth);
  if (kind == 7)
    return random_cast(generator, depth);
  Node *first = random_number(generator, depth);
  if (kind < 13)
    return by_constant(generator, PICK(generator, divisions), first);
  Node *second = random_operand(generator, depth);
  if (kind < 15)
    return build_where(generator->store, random_condition(generator, depth), first, second);
  Op op = kind == 15 ? PICK(generator, divisions) : PICK(generator, others);
  return build_binary(generator->store, op, first, second);
}

Node *random_number(Generator *generator, guint depth) {
  if (generator->n_made > 0 && generator_below(generator, 6) == 0)
    return generator->recent[generator_below(generator, MIN(generator->n_made, N_REMEMBERED))];
  if (depth == 0)
    return generator->point.leaves[generator_below(generator, generator->point.count)];
  Node *node = random_operation(generator, depth - 1);
  return generator->recent[generator->n_made++ % N_REMEMBERED] = node;
}

Node *random_condition(Generator *generator, guint depth) {
  static const Op comparisons[] = {OP_CMPLT, OP_CMPLT, OP_CMPLT, OP_CMPLT, OP_CMPNE, OP_CMPEQ};
  static const Op connectives[] = {OP_AND, OP_AND, OP_AND, OP_OR};
  Store *store = generator->store;
  guint kind = generator_below(generator, 8);
  if (kind == 0)
    return build_invert(store, random_condition(generator, depth));
  Node *first = kind < 3 && depth > 0 ? random_condition(generator, depth - 1)
                                      : random_number(generator, depth);
  if (node_scalar(first) == TYPE_BOOL) {
    Node *second = random_condition(generator, depth - 1);
    return build_binary(store, PICK(generator, connectives), first, second);
  }
  Node *second = random_operand(generator, depth / 2);
  gboolean swapped = generator_below(generator, 3) == 0;
  return build_binary(store, PICK(generator, comparisons), swapped ? second : first,
                      swapped ? first : second);
}

gboolean stays_in_int64(Node *root) {
  g_autoptr(GPtrArray) nodes = graph_toposort(root);
  for (guint i = 0; i < nodes->len; i++) {
    Node *node = nodes_at(nodes, i);
    if (node_scalar(node) == TYPE_INDEX &&
        !(wide_fits_int64(node->bounds.min) && wide_fits_int64(node->bounds.max)))
      return FALSE;
  }
  return TRUE;
}
