/* Which options mean something to which commands. Any other use is refused, never ignored. */
#pragma once

#include "app/cli/arguments.h"

/* What a command's files turn out to be. */
typedef enum {
  FILES_COMPILED = 1 << 0,  /* our compiler gets one */
  FILES_PICKLE = 1 << 1,    /* one is as another compiler wrote it */
  FILES_EXTRACTED = 1 << 2, /* one kernel is taken from another compiler's trace */
  ANY_FILES = FILES_COMPILED | FILES_PICKLE | FILES_EXTRACTED, /* before they are opened */
} FileKinds;

/* Options are named without their dashes. */
gboolean usage_takes_value(const char *name);
/* Adds it to `given`, and a file that it reads to `inputs`. Fails if it may not repeat and does. */
gboolean usage_note(Arguments *arguments, const char *name, const char *value, GError **error);

/* What they may be, as far as is known before they are opened or recorded. */
FileKinds usage_expected_files(const Arguments *arguments);
gboolean usage_check(const Arguments *arguments, FileKinds files, GError **error);
/* Whether an option changes what a saved trace would hold, beyond the step that it opens at. */
gboolean usage_alters_trace(const Arguments *arguments);
