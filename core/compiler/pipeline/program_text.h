/* A whole program as IR text: lines that declare things, each of which may be followed by nodes.
 *
 *   target cpu-avx2
 *   buffer "a" input float32 (4,16)       slots count up in this order; a literal's values follow
 *   variable "n" 1 10 = 7
 *   output 1 (4)                          a symbolic shape is instead a SINK of its sizes
 *   graph after views                     a tensor graph, and where it takes up the pipeline
 *   kernel "sum" before linearize         or any number of these
 *
 * Everything but the nodes is optional. What is left out is worked out from them. */
#pragma once

#include "core/program/program.h"
#include "core/syntax/source.h"

typedef struct {
  gboolean after;
  char pass[]; /* empty for the start of the pipeline */
} ResumePoint;

gboolean program_text_recognize(const char *text);

/* Appends to `resume` a ResumePoint, to be g_free()d, for the graph or for each kernel. */
Program *program_text_parse(const Source *source, GPtrArray *resume, GError **error);

/* The target, and with `declarations` the buffers, variables and output. */
void program_text_append_header(GString *out, const Program *program, gboolean declarations);
/* `kernel` is its name, or NULL for the tensor graph. `pass` may be NULL. */
void program_text_append_graph(GString *out, const char *kernel, const char *pass, gboolean after,
                               Node *graph);

/* Declares whatever the program's graphs use and it lacks. `has_output` says that the output is
 * known. Fails if a graph disagrees with a declaration. */
gboolean program_infer_declarations(Program *program, gboolean has_output, GError **error);
