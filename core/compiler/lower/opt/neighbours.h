/* The option lists that are one step from a given one, for `--opt search`. */
#pragma once

#include "core/ir/node.h"
#include "core/program/target.h"

/* Lists, as text, that differ from `options` by one amount, or by one option more or fewer, and
 * that fit `kernel`, a graph as the optimiser gets it. `seen` holds the graphs that earlier lists
 * made: a list that makes one of them again is left out, and the others' are added. The order is
 * mixed, so that any first few are varied, but the same each time. */
GPtrArray *options_neighbours(Store *store, const Target *target, Node *kernel, const char *options,
                              GHashTable *seen);
