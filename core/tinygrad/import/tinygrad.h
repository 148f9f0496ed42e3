/* Reads the rewrites.pkl that tinygrad saves under VIZ=1, from release 0.11 on, as a Trace. The
 * pickle is only ever data: nothing that it names is run, imported or opened. */
#pragma once

#include "core/dialect/dialect.h"

extern const Dialect tinygrad_dialect;
extern const Importer tinygrad_importer;
extern OpTable tinygrad_ops;

/* The producer of such a trace. */
#define TINYGRAD_PRODUCER "tinygrad"
/* Attachments, all text. Generated source is under "code/" and its kernel's number. */
#define TINYGRAD_FOLDER "tinygrad/folder" /* where the tree was when it ran, to offer the user */

/* Whether `bytes` is a pickle of any kind, or gzip, which may hold one. */
gboolean tinygrad_recognize(GBytes *bytes);

/* `source_tree` (or NULL) is a checkout that the user has named; it gives the rules their text, and
 * the ops their names. `warning` says what is in doubt. The trace comes back finished. */
Trace *tinygrad_read(const char *name, GBytes *bytes, const char *source_tree, char **warning,
                     GError **error);
/* The same of a run that the user has just made, so the checkout that it names may be read. */
Trace *tinygrad_read_trusted(const char *name, GBytes *bytes, char **warning, GError **error);

/* The rest of its Importer: profile.c and run.c. */
gboolean tinygrad_add_profile(Trace *trace, const char *name, GBytes *bytes, char **warning,
                              GError **error);
gboolean tinygrad_prepare_run(const char *folder, GStrv *environment, GError **error);
Trace *tinygrad_collect_run(const char *name, const char *folder, char **warning, GError **error);
