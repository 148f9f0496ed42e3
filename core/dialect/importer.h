/* How another compiler's own files are read, and how a run of it is made to write them.
 *
 * In each function, `name` is what messages call the file or the run, and `warning` is set to what
 * is in doubt, if anything is. */
#pragma once

#include "core/trace/trace.h"

typedef struct {
  gboolean (*recognize)(GBytes *bytes);
  /* `source_tree` (or NULL) is a checkout of the producer, which gives rules their text. */
  Trace *(*read)(const char *name, GBytes *bytes, const char *source_tree, char **warning,
                 GError **error);
  /* Attaches the profile of the run that wrote `trace`, which no other thread has yet. */
  gboolean (*add_profile)(Trace *trace, const char *name, GBytes *bytes, char **warning,
                          GError **error);

  /* Changes `environment` so that a command run in it leaves its files in `folder`, which is empty
   * and private. The command must compile just as it otherwise would. */
  gboolean (*prepare_run)(const char *folder, GStrv *environment, GError **error);
  /* What that run left: its trace, with the profile and the rules' text. The error says why there
   * is none, and completes a sentence whose subject is the command. */
  Trace *(*collect_run)(const char *name, const char *folder, char **warning, GError **error);
} Importer;
