/* What the expander lends to the options that put UNROLLs in a kernel themselves. */
#pragma once

#include "core/ir/node.h"

/* An UNROLL or a CONTRACT of one axis. */
Node *build_along_axis(Store *store, Op op, Node *value, gint64 id, guint size);
