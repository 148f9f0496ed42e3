/* Kernels that are like a given one: with other sizes, bounds, amounts, types and operators. */
#pragma once

#include <glib.h>

/* `text` is options and a kernel or IR text. The variant need not compile. */
char *vary_text(const char *text, GRand *random);
