/* The kernel language. */
#pragma once

#include "core/program/program.h"
#include "core/syntax/source.h"

/* Builds the graph as written, with the buffers, the variables, the output and the origins. */
Program *frontend_parse(const Source *source, GError **error);
