/* Refuses a rule whose result cannot be built, whatever types its pattern meets. */
#pragma once

#include "core/rewrite/rule.h"

/* Fails only if that is certain. The error is located at the result. */
gboolean rule_check_buildable(const Rule *rule, GError **error);
