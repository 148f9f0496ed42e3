/* sin, by Payne and Hanek's reduction: the mantissa times the few words of 1/π that its exponent
 * picks gives x/π modulo 2 in fixed point, however large x is. */
#include <math.h>

#include "core/compiler/decompose/decompose.h"
#include "core/compiler/decompose/lanes.h"

enum { WORD_BITS = 32, MAX_WORDS = 6 };

/* 1/π in binary. The first bit stands for 2^POINT. */
enum { POINT = 52 };
static const guint32 ONE_OVER_PI[] = {
    0x00000000, 0x0000028b, 0xe60db939, 0x1054a7f0, 0x9d5f47d4, 0xd377036d, 0x8a5664f1, 0x0e4107f9,
    0x458eaf7a, 0xef1586dc, 0x91b8e909, 0x374b8019, 0x24bba827, 0x464873f8, 0x77ac72c4, 0xa69cfba2,
    0x08d7d4ba, 0xed1213a6, 0x71c09ad1, 0x7df904e6, 0x4758e60d, 0x4ce7d272, 0x117e2ef7, 0xe4a0ec7f,
    0xe25fff78, 0x16603fbc, 0xbc462d68, 0x29b47db4, 0xd9fb3c9f, 0x2c26dd3d, 0x18fd9a79, 0x7fa8b5d4,
    0x9eeb1faf, 0x97c5ecf4, 0x1ce7de29, 0x4a4ba9af, 0xed7ec47e, 0x35742158,
};

/* (sin r - r) / r³, of r², for r up to π/2. */
static const Coefficients SIN_TERMS = {
    {-0.166666672, 0.00833333284, -0.000198410868, 2.75364619e-06, -2.4080153e-08},
    {-0.16666666666666666, 0.008333333333333316, -0.00019841269841254971, 2.7557319219162273e-06,
     -2.505210761687364e-08, 1.6058977304519188e-10, -7.643970043145724e-13, 2.731441604293124e-15},
};

#define PI_LOW 1.2246467991473532e-16
/* Smaller arguments need no reduction. */
#define DIRECT_LIMIT 1.5

/* A number from 0 up to 2 in uint32 words, the most significant first. */
typedef struct {
  guint count;
  Node *words[MAX_WORDS];
} Fixed;

static Node *widen(Store *store, Node *word) {
  return build_cast(store, word, TYPE_UINT64);
}

static Node *low_word(Store *store, Node *wide) {
  return build_cast(store, wide, TYPE_UINT32);
}

static Node *high_word(Store *store, Node *wide) {
  return low_word(store, by_whole(store, OP_SHR, wide, WORD_BITS));
}

/* `count` words of the table from bit `start` on, which is at most `last_start`. Each bit of the
 * word's number moves the table along, or does not. */
static Fixed read_table(Store *store, Node *start, guint last_start, guint count) {
  guint steps = g_bit_storage(last_start / WORD_BITS);
  Node *table[G_N_ELEMENTS(ONE_OVER_PI)];
  for (guint i = 0; i < count + (1U << steps); i++)
    table[i] = whole(store, start, ONE_OVER_PI[i]);
  while (steps-- > 0) {
    Node *moves = has_bits(store, start, WORD_BITS * bit(steps));
    for (guint i = 0; i < count + (1U << steps); i++)
      table[i] = build_where(store, moves, table[i + (1U << steps)], table[i]);
  }
  Node *left = by_whole(store, OP_AND, start, WORD_BITS - 1);
  Node *right = by_whole(store, OP_XOR, left, WORD_BITS - 1);
  Fixed window = {count};
  for (guint i = 0; i < count; i++)
    window.words[i] =
        build_binary(store, OP_OR, build_binary(store, OP_SHL, table[i], left),
                     build_binary(store, OP_SHR, by_whole(store, OP_SHR, table[i + 1], 1), right));
  return window;
}

/* Adds `window * factor`, moved up by `places` words, to `sum`, whose words may be NULL for 0. */
static void add_product(Store *store, Fixed *sum, const Fixed *window, Node *factor, guint places) {
  Node *carry = NULL;
  for (guint i = sum->count - places; i-- > 0;) {
    Node *product = multiply(store, widen(store, window->words[i + places]), widen(store, factor));
    product = carry != NULL ? add(store, product, widen(store, carry)) : product;
    product = sum->words[i] != NULL ? add(store, product, widen(store, sum->words[i])) : product;
    sum->words[i] = low_word(store, product);
    carry = high_word(store, product);
  }
}

/* x/π modulo 2, for x of at least 1. */
static Fixed half_turns(Store *store, Node *x) {
  gboolean is_double = node_scalar(x) == TYPE_FLOAT64;
  int bias = exponent_bias(float_format(node_scalar(x)));
  guint shift = mantissa_bits(x);
  Node *bits = build_bitcast(store, x, is_double ? TYPE_UINT64 : TYPE_UINT32);
  Node *mantissa =
      by_whole(store, OP_OR, by_whole(store, OP_AND, bits, bit(shift) - 1), bit(shift));
  Node *start = by_whole(store, OP_ADD, low_word(store, by_whole(store, OP_SHR, bits, shift)),
                         POINT - bias - (int)shift);
  Fixed window =
      read_table(store, start, POINT + (guint)bias - shift, is_double ? MAX_WORDS : MAX_WORDS / 2);
  Fixed product = {window.count};
  add_product(store, &product, &window, low_word(store, mantissa), 0);
  if (is_double)
    add_product(store, &product, &window, high_word(store, mantissa), 1);
  return product;
}

/* The distance from `turns` to the nearest integer. It is summed from four pieces that convert
 * exactly, the least first, so that it keeps its precision however small it is. */
static Node *distance_to_integer(Store *store, const Fixed *turns, Node *like) {
  enum { PIECES = 4 };
  guint piece_bits = node_scalar(like) == TYPE_FLOAT64 ? WORD_BITS : WORD_BITS / 2;
  Node *first = turns->words[0];
  Node *mirror = build_where(store, has_bits(store, first, bit(WORD_BITS - 2)),
                             whole(store, first, -1), whole(store, first, 0));
  Node *sum = NULL;
  for (guint piece = PIECES; piece-- > 0;) {
    guint end = (piece + 1) * piece_bits;
    Node *word = build_binary(store, OP_XOR, turns->words[(end - 1) / WORD_BITS], mirror);
    word = end % WORD_BITS != 0 ? by_whole(store, OP_SHR, word, end % WORD_BITS) : word;
    word = by_whole(store, OP_AND, word, bit(piece == 0 ? piece_bits - 2 : piece_bits) - 1);
    Node *value = build_cast(store, word, node_scalar(like));
    Node *weight = real(store, like, ldexp(1, 1 - (int)end));
    sum = sum == NULL ? multiply(store, value, weight) : fused(store, value, weight, sum);
  }
  return sum;
}

Node *decomposed_sin(Store *store, Node *x) {
  Node *size = absolute(store, x);
  Fixed turns = half_turns(store, size);
  Node *distance = distance_to_integer(store, &turns, x);
  Pair pi = real_pair(store, x, G_PI, PI_LOW);
  Node *is_reduced = exceeds(store, size, DIRECT_LIMIT);
  Node *angle = build_where(
      store, is_reduced, fused(store, distance, pi.high, multiply(store, distance, pi.low)), size);
  Node *square = multiply(store, angle, angle);
  Node *sine =
      fused(store, multiply(store, polynomial(store, square, &SIN_TERMS), square), angle, angle);
  sine = build_where(store, exceeds(store, sine, 1), real(store, x, 1), sine);
  Node *in_second_half =
      build_binary(store, OP_AND, is_reduced, has_bits(store, turns.words[0], bit(WORD_BITS - 1)));
  Node *is_negative = build_binary(store, OP_CMPNE, in_second_half,
                                   by_whole(store, OP_CMPLT, signed_bits(store, x), 0));
  sine = build_where(store, is_negative, build_negate(store, sine), sine);
  return build_where(store, by_real(store, OP_CMPLT, size, INFINITY), sine, real(store, x, NAN));
}
