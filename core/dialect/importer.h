/* How another compiler's own files are read. */
#pragma once

#include "core/trace/trace.h"

typedef struct {
  gboolean (*recognize)(GBytes *bytes);
  /* `source_tree` (or NULL) is a checkout of the producer, which gives rules their text. `warning`
   * says what is in doubt. */
  Trace *(*read)(const char *name, GBytes *bytes, const char *source_tree, char **warning,
                 GError **error);
} Importer;
