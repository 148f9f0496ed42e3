/* A program's slots as nodes. */
#pragma once

#include "core/program/program.h"

/* The BUFFER that reads all of `slot`. */
Node *buffer_node(const Program *program, guint slot);
