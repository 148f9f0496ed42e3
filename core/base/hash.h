/* Combining words into a hash. */
#pragma once

#include <glib.h>

/* Quick, and good enough for a table or a fingerprint. Nodes are ordered by hashes made with it, so
 * a change here changes every trace. */
static inline guint64 hash_add(guint64 hash, guint64 word) {
  hash = (hash ^ word) * G_GUINT64_CONSTANT(0x9e3779b97f4a7c15);
  return hash ^ (hash >> 29);
}

/* Slower, and the result can serve as random bits. */
static inline guint64 hash_scramble(guint64 seed, guint64 word) {
  guint64 bits = (seed * G_GUINT64_CONSTANT(0x9e3779b97f4a7c15)) ^ (word + 1);
  bits = (bits ^ (bits >> 31)) * G_GUINT64_CONSTANT(0xd6e8feb86659fd93);
  bits = (bits ^ (bits >> 32)) * G_GUINT64_CONSTANT(0xd6e8feb86659fd93);
  return bits ^ (bits >> 32);
}
