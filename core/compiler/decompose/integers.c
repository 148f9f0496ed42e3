/* Integer powers and Threefry. */
#include "core/compiler/decompose/decompose.h"
#include "core/compiler/decompose/lanes.h"

/* Only a base of 1 or -1 has a negative power that is not rounded to 0. */
static Node *negative_power(Store *store, Node *base, Node *exponent) {
  Node *is_unit = build_binary(store, OP_OR, by_whole(store, OP_CMPEQ, base, 1),
                               by_whole(store, OP_CMPEQ, base, -1));
  Node *of_unit = build_where(store, has_bits(store, exponent, 1), base, whole(store, base, 1));
  return build_where(store, is_unit, of_unit, whole(store, base, 0));
}

/* Squares for each bit that the exponent can have, from the highest down. */
Node *decomposed_integer_pow(Store *store, Node *base, Node *exponent) {
  Bounds bounds = exponent->bounds;
  Node *one = whole(store, base, 1);
  Node *power = one;
  Wide largest = MIN(bounds.max, scalar_max(node_scalar(exponent)));
  for (guint position = largest > 0 ? g_bit_storage((gulong)largest) : 0; position-- > 0;) {
    Node *factor = bounds.min == bounds.max
                       ? ((largest & bit(position)) != 0 ? base : one)
                       : build_where(store, has_bits(store, exponent, bit(position)), base, one);
    Node *square = power == one ? one : multiply(store, power, power);
    power = square == one ? factor : factor == one ? square : multiply(store, square, factor);
  }
  if (bounds.min >= 0)
    return power;
  return build_where(store, by_whole(store, OP_CMPLT, exponent, 0),
                     negative_power(store, base, exponent), power);
}

/* Threefry-2x32, from Salmon, Moraes, Dror and Shaw, "Parallel random numbers: as easy as 1, 2, 3"
 */

enum { ROUNDS = 20, ROUNDS_PER_KEY = 4, KEY_PARITY = 0x1bd11bda };

static Node *word_of(Store *store, Node *wide, guint position) {
  return build_cast(store, position == 0 ? wide : by_whole(store, OP_SHR, wide, 32), TYPE_UINT32);
}

static Node *rotate_left(Store *store, Node *word, guint distance) {
  return build_binary(store, OP_OR, by_whole(store, OP_SHL, word, distance),
                      by_whole(store, OP_SHR, word, 32 - distance));
}

Node *decomposed_threefry(Store *store, Node *counter, Node *key) {
  static const guint ROTATIONS[] = {13, 15, 26, 6, 17, 29, 16, 24};
  Node *keys[] = {word_of(store, key, 0), word_of(store, key, 1), NULL};
  keys[2] = by_whole(store, OP_XOR, build_binary(store, OP_XOR, keys[0], keys[1]), KEY_PARITY);
  Node *low = add(store, word_of(store, counter, 0), keys[0]);
  Node *high = add(store, word_of(store, counter, 1), keys[1]);
  for (guint round = 1; round <= ROUNDS; round++) {
    low = add(store, low, high);
    high = build_binary(store, OP_XOR,
                        rotate_left(store, high, ROTATIONS[(round - 1) % G_N_ELEMENTS(ROTATIONS)]),
                        low);
    if (round % ROUNDS_PER_KEY == 0) {
      guint injection = round / ROUNDS_PER_KEY;
      low = add(store, low, keys[injection % 3]);
      high = add(store, high, by_whole(store, OP_ADD, keys[(injection + 1) % 3], injection));
    }
  }
  return build_binary(store, OP_OR,
                      by_whole(store, OP_SHL, build_cast(store, high, TYPE_UINT64), 32),
                      build_cast(store, low, TYPE_UINT64));
}
