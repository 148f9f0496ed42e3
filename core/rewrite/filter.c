#include "core/rewrite/rule.h"

#define EVERY_OP G_MAXUINT64

/* The scalar types of the nodes that it can match, or more. */
static guint32 scalars_of(const Pattern *pattern) {
  guint32 scalars = pattern->types.scalars;
  gboolean has_their_type = pattern->kind == PATTERN_NAMED ||
                            (pattern->kind == PATTERN_NODE &&
                             (pattern->ops & ~(OPS_UNARY | (OPS_BINARY & ~OPS_COMPARISON))) == 0);
  for (guint i = 0; has_their_type && i < pattern->n_sources; i++)
    scalars &= scalars_of(pattern->sources[i]);
  return scalars;
}

static void require_type(Filter *filter, TypeSet types) {
  filter->excluded |= (guint64)(ALL_TYPES.scalars & ~types.scalars) << TRAIT_SCALAR |
                      (guint64)(ALL_TYPES.forms & ~types.forms) << TRAIT_FORM;
}

static void require_source(Filter *filter, const Pattern *root, guint position) {
  const Pattern *source = root->sources[MIN(position, root->n_sources - 1)];
  filter->sources[position] = (FoldedOps)(source->ops | source->ops >> 64);
  /* The operands of a binary op have one type, so it does not matter which way round they are. */
  if (position == 0 || (root->ops & ~OPS_BINARY) == 0)
    filter->excluded |= (guint64)(ALL_TYPES.scalars & ~scalars_of(source)) << TRAIT_FIRST_SCALAR;
}

Filter filter_for(const Pattern *pattern) {
  Filter filter = {0, {EVERY_OP, EVERY_OP, EVERY_OP}, pattern->ops};
  require_type(&filter, pattern->types);
  while (pattern->kind == PATTERN_NAMED) {
    pattern = pattern->sources[0];
    require_type(&filter, pattern->types);
  }
  for (guint i = 0; pattern->kind == PATTERN_NODE && i < FILTERED_SOURCES; i++) {
    if (i < pattern->n_sources)
      filter.excluded |= G_GUINT64_CONSTANT(1) << (TRAIT_SOURCES + i);
    if (i < pattern->n_sources || pattern->arity == ARITY_REPEAT_LAST)
      require_source(&filter, pattern, i);
  }
  return filter;
}

Outline outline_of(Node *node) {
  guint count = MIN(node->n_src, FILTERED_SOURCES);
  Outline outline = {G_GUINT64_CONSTANT(1) << (TRAIT_SCALAR + node_scalar(node)) |
                         (guint64)type_form(node->dtype) << TRAIT_FORM |
                         G_GUINT64_CONSTANT(1) << (TRAIT_SOURCES + count),
                     node_is(node, OPS_COMMUTATIVE),
                     {EVERY_OP, EVERY_OP, EVERY_OP}};
  if (count > 0)
    outline.traits |= G_GUINT64_CONSTANT(1) << (TRAIT_FIRST_SCALAR + node_scalar(node->src[0]));
  for (guint i = 0; i < count; i++)
    outline.sources[i] = (FoldedOps)1 << node->src[i]->op % 64;
  return outline;
}
