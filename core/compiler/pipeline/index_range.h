/* An `index` is a mathematical integer, but a back end has 64 bits for it. */
#pragma once

#include "core/program/program.h"
#include "core/program/recipe.h"

/* Fails, with the place, at the first index of the graph as written that passes int64 at the
 * Variables' values. While one has no value, nothing can run, and nothing is checked. */
gboolean check_index_range(const Program *program, const Recipe *recipe, GError **error);
