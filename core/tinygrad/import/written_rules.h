/* Reads tinygrad's rules from a checkout, or from the source that a trace keeps. */
#pragma once

#include "core/dialect/written_rules.h"

extern const RuleReader tinygrad_rule_reader;
