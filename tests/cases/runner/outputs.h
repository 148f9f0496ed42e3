/* What a check can ask for. */
#pragma once

#include "core/program/recipe.h"
#include "tests/cases/runner/case_file.h"

/* Each appends whole lines, none of them blank. It fails with ERROR_INPUT if the compiler refuses
 * the input, which a case may expect. No case may expect any other error, such as a result that
 * differs from the evaluator's. */
typedef gboolean Output(const Check *check, const Recipe *recipe, GString *out, GError **error);

/* The user's rules alone, with no built-in rule. */
Output output_rewrite;
/* The symbolic rules, on arithmetic of Variables. */
Output output_simplify;
/* The pipeline, as far as the options let it go. It knows the names of all other outputs. */
Output output_passes;

/* What the check gives now, or NULL with an error that cannot be accepted. */
char *check_run(const Check *check, GError **error);

#define OUTPUT_ERROR g_quark_from_static_string("case")
/* For a fault of the case's own, or one that only the runner sees. */
#define case_fail(error, ...) (g_set_error(error, OUTPUT_ERROR, 0, __VA_ARGS__), FALSE)
