/* A miss, in words. */
#pragma once

#include "core/rewrite/match.h"

char *explain_miss(const Rule *rule, const Miss *miss);
