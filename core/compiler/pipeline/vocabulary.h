/* What the compiler offers to rules: its helpers, with their source, and its facts. */
#pragma once

#include "core/rewrite/helper.h"

/* The build makes these two from the HELPERs in the compiler's sources. Both end with NULL. */
extern const Helper *const compiler_helpers[];

typedef struct {
  const char *path, *text;
} HelperFile;

extern const HelperFile compiler_helper_files[];

extern const Fact compiler_facts[];

/* The C behind each helper that a rule's text calls: its place, its body, and the functions of its
 * file that it uses. Empty if it calls none that this release has. */
char *helper_source_for(const char *rule_text);
