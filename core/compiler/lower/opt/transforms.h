/* The options' work, behind nest_apply(). Each gets the loop that its option names, and may leave
 * the nest half edited when it fails. */
#pragma once

#include "core/compiler/lower/opt/nest.h"

typedef gboolean Transform(Nest *nest, Node *range, Option *option, GError **error);

/* split.c */
Transform transform_split, transform_thread, transform_partial, transform_overlap, transform_merge,
    transform_swap;
/* edges.c */
Transform transform_padto, transform_peel;
/* pack.c */
Transform transform_pack;
/* keep.c */
Transform transform_keep;
/* stage.c */
Transform transform_stage;
/* tensor.c */
Transform transform_tc;

#define MISFIT(error, ...) fail(error, ERROR_INPUT, __VA_ARGS__)

/* What is left of `range` once `amount` turns at a time are taken from it: `*outer` is NULL if
 * nothing is. An amount of 0 becomes all of its turns. */
gboolean divide_loop(Nest *nest, Node *range, gint64 *amount, Node **outer, GError **error);
/* `outer * amount + inner`, where `outer` may be NULL. */
Node *build_tiled(Store *store, Node *outer, gint64 amount, Node *inner);
/* Whether an offset moves with two loops only as `outer * turns(inner) + inner` does. */
gboolean offset_is_contiguous(Node *offset, Node *outer, Node *inner);
/* Fails if the copy that a `pack` makes changes with `range`. */
gboolean require_no_pack_inside(const Nest *nest, Node *range, GError **error);
/* Fails if the kernel is staged, and `option` on `range` would undo what the staging relies on. */
gboolean require_stage_unharmed(const Nest *nest, Node *range, const Option *option,
                                GError **error);

/* Whether a factor can be computed ahead, into memory. */
gboolean can_be_stored(Node *factor, GError **error);
/* Scratch memory, once `value` has been computed into it over `layout`, slowest loop first. NULL if
 * there is no room. */
Node *build_filled_scratch(Nest *nest, Node *value, const GPtrArray *layout, GError **error);
/* The product of the loops' turns; 0 if one is symbolic. */
Wide count_elements(const GPtrArray *layout);

typedef struct {
  Node *padded;
  Node *valid; /* in the turns that the loop had before; NULL if it has no others */
} Padding;

/* `body` over the longer loop, with every address shut in the extra turns. */
Node *gate_addresses(Nest *nest, Node *body, Node *range, const Padding *padding);
