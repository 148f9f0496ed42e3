/* The kernel language: straight-line Python, which is run to build a graph rather than to compute.
 *
 * Each statement is read (statement.c) and run (execute.c) on Objects (object.h), of which a tensor
 * holds a node. Only a few primitives are C. Most of tinygrad's methods are written in the language
 * itself, in library/, and a node that they make has the user's line as its origin. */
#pragma once

#include "core/program/program.h"
#include "core/syntax/source.h"

/* Builds the graph as written, with the buffers, the variables, the output and the origins. */
Program *frontend_parse(const Source *source, GError **error);
