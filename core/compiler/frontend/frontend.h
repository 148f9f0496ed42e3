/* The kernel language: a subset of Python, which is run to build a graph rather than to compute.
 *
 * The script is parsed whole (core/syntax), and its statements are then run (execute.c) on Objects
 * (object.h), of which a tensor holds a node. Only a few primitives are C. Python's own functions
 * and tinygrad's methods are written in the same language, in library/, and a node that they make
 * has the user's line as its origin.
 *
 * A script never means something else here than in Python. Where a value is not known or a feature
 * is missing, it is refused with ERROR_NEEDS_PYTHON. */
#pragma once

#include "core/program/program.h"
#include "core/syntax/source.h"

/* Builds the graph as written, with the buffers, the variables, the output and the origins. */
Program *frontend_parse(const Source *source, GError **error);

/* The library's public names that come directly after `prefix`, such as "" or "Tensor.", in order.
 * The array does not own them. */
GPtrArray *global_names(const char *prefix);
/* "(self, axis=None)" for "Tensor.max"; NULL unless a `def` that is no property has that name. Free
 * it. */
char *global_signature(const char *name);
