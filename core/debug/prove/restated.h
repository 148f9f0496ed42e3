/* Judges a rule of another compiler's by the rules of ours that restate it. */
#pragma once

#include "core/debug/prove/prove.h"
#include "core/dialect/written_rules.h"

/* It is refuted if one case is, and proved only if all are and they leave nothing out. `is_read` is
 * set to whether there was anything to judge. */
Proof *judge_restatement(const Restatement *restatement, const ProofEffort *effort,
                         gboolean *is_read);
