/* Private to this folder: running the passes that a rule book declares. */
#pragma once

#include "core/rewrite/rewriter.h"

/* Some passes in a row. */
typedef struct {
  const Pass *first, *end;
} Passes;

/* Runs the pass and verifies its output. */
Node *pass_run(Rewriter *rewriter, const Pass *pass, Node *graph, GError **error);
