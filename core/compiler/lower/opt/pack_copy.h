/* The loops that fill the scratch memory of a `pack`. */
#pragma once

#include "core/compiler/lower/opt/nest.h"

/* Whether each load under `value` stays or moves on by one element along `range`. */
gboolean reads_in_runs(Node *value, Node *range);

/* An END that stores `factor` for every turn of the ranges in `layout`, row-major. */
Node *build_pack_copy(Nest *nest, Node *scratch, Node *factor, const GPtrArray *layout);
