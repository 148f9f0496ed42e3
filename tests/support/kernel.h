/* Compiling a kernel in a test. `options` are as on the command line. */
#pragma once

#include "core/compiler/pipeline/compile.h"

Recipe *test_recipe(const char *kernel, const char *options);
/* With its trace. Both fail the test on any error. */
Compilation *test_compile_recipe(const Recipe *recipe);
Compilation *test_compile(const char *kernel, const char *options);

guint test_count_firings(const Trace *trace, const char *rule);
