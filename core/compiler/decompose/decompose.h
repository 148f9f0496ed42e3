/* Functions and types spelt out in plain arithmetic, on scalars and vectors alike.
 * docs/decompositions.md gives the methods and their errors. */
#pragma once

#include "core/ir/node.h"

/* Of float32 or float64. */
Node *decomposed_exp2(Store *store, Node *x);
Node *decomposed_log2(Store *store, Node *x);
Node *decomposed_sin(Store *store, Node *x);
Node *decomposed_pow(Store *store, Node *base, Node *exponent);

Node *decomposed_integer_pow(Store *store, Node *base, Node *exponent);
Node *decomposed_threefry(Store *store, Node *counter, Node *key);

/* bfloat16 and the FP8 types, which no back end has. */
static inline gboolean scalar_is_emulated(ScalarType type) {
  return type == TYPE_BFLOAT16 || type == TYPE_FP8E4M3 || type == TYPE_FP8E5M2;
}

/* Between such a `type`, held as unsigned integers of its size, and other numbers. Decoding gives
 * float32; encoding takes any other type, and rounds once. */
Node *decode_small_float(Store *store, Node *bits, ScalarType type);
Node *encode_small_float(Store *store, Node *x, ScalarType type);

/* The same address, in its buffer seen as `type`. NULL unless it is one pointer into one buffer. */
Node *retyped_address(Store *store, Node *address, ScalarType type);
