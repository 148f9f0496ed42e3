/* What the command line and the window both work on: a trace, and the recipe that made it.
 *
 * A document is reference counted and never changes, but for its trace's attachments; to change the
 * recipe is to compile a new one. Calls that take a Call block, and are safe on any thread. */
#pragma once

#include "app/document/jobs.h"

typedef struct {
  char *name;
  char *warning; /* that the file was damaged, for instance; or NULL */
  Trace *trace;
  Recipe *recipe;          /* as resolved; NULL for another compiler's trace */
  gboolean is_saved_trace; /* it was read, and not compiled again, so a rerun may part from it */
  Report *search;          /* of --opt search, or NULL */
} Document;

/* Opens a kernel, IR text, a saved trace or another compiler's, told apart by content. `options`
 * (or NULL) is a recipe without a source: all of a kernel's, or what to change in a trace's.
 * `source_tree` (or NULL) is a checkout of that compiler, which the user has named.
 *
 * The path "example:NAME" is a built-in example. Fails on bad input. A compilation that fails still
 * gives a document: see trace_failure(). */
Document *document_open(const char *path, const Recipe *options, const char *source_tree,
                        const Call *call, GError **error);
/* The same, but a kernel is only read: it has no trace, and answers only what needs none. */
Document *document_read(const char *path, const Recipe *options, const char *source_tree,
                        const Call *call, GError **error);
Document *document_compile(const Recipe *recipe, const Call *call, GError **error);

/* Whether opening with these options starts with --opt search. */
gboolean document_would_search(const Recipe *options);

/* A kernel's text, as document_read() would give it. */
Document *document_from_text(const char *name, GBytes *text, const Recipe *options,
                             const Call *call, GError **error);

Document *document_ref(Document *document);
void document_unref(Document *document);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Document, document_unref)

/* Atomic. */
gboolean document_save(Document *document, const char *path, gboolean with_inputs, GError **error);
