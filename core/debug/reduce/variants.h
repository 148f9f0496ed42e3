/* Texts that are a little smaller than a given one, the boldest first. Many are not valid. */
#pragma once

#include "core/program/program.h"
#include "core/syntax/source.h"

typedef struct {
  guint count;
  /* A new string, or NULL if this one turns out not to exist. */
  char *(*make)(gpointer state, guint number);
  gpointer state;
  GDestroyNotify free_state;
} Variants;

/* Of the kernel language: without some statements, with a part for the whole, with an input for a
 * computed tensor, with fewer arguments and smaller numbers. `source` outlives them. */
Variants kernel_variants(const Source *source);

/* Of IR text that loads: with a source or a constant for a node, and with fewer sources. */
Variants graph_variants(const Source *source);
/* A program's graph as written, or else each of its kernels; NULL past the last. */
Node *program_graph_at(const Program *program, guint number);

/* A kernel of Variables that computes the scalar `node`, with a Variable for each loop and load.
 * NULL if there is none. */
char *scalar_kernel(Node *node);
