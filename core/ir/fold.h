/* Elementwise ops on constants, done at once. */
#pragma once

#include "core/ir/arith.h"
#include "core/ir/node.h"

/* The constant that a well-formed elementwise op comes to, with the worst status of its lanes. NULL
 * if an operand is not a constant, or for ARITH_OVERFLOW. */
Node *fold_spec(Store *store, const NodeSpec *spec, ArithStatus *status);
