/* A quick test of whether a pattern is worth trying on a node.
 *
 * It sees only the node's op, type and number of sources, the type of its first source and the ops
 * of the first three. It passes every node that the pattern matches, and few others. */
#pragma once

#include "core/ir/node.h"

enum { FILTERED_SOURCES = 3 };

/* Where each group of traits starts in a word of them. A node has one trait of each group. */
enum {
  TRAIT_SCALAR = 0,
  TRAIT_FIRST_SCALAR = TRAIT_SCALAR + N_SCALAR_TYPES, /* of its first source */
  TRAIT_FORM = TRAIT_FIRST_SCALAR + N_SCALAR_TYPES,   /* as in TypeForm */
  TRAIT_SOURCES = TRAIT_FORM + 3,                     /* how many, up to FILTERED_SOURCES */
};

/* An OpSet in one word. Ops that share a bit only let a few more nodes pass. */
typedef guint64 FoldedOps;

typedef struct {
  guint64 excluded;                    /* traits */
  FoldedOps sources[FILTERED_SOURCES]; /* the ops that each may have */
  OpSet roots;
} Filter;

/* What a filter sees of a node, whose op is taken to be among its `roots`. A source that the node
 * lacks has every op. */
typedef struct {
  guint64 traits;
  gboolean commutes;
  FoldedOps sources[FILTERED_SOURCES];
} Outline;

struct Pattern;

Filter filter_for(const struct Pattern *pattern);
Outline outline_of(Node *node);

static inline gboolean filter_passes(const Filter *filter, const Outline *outline) {
  const FoldedOps *wanted = filter->sources, *found = outline->sources;
  if ((filter->excluded & outline->traits) != 0)
    return FALSE;
  if ((wanted[0] & found[0]) != 0 && (wanted[1] & found[1]) != 0)
    return (wanted[2] & found[2]) != 0;
  return outline->commutes && (wanted[0] & found[1]) != 0 && (wanted[1] & found[0]) != 0;
}
