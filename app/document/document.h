/* What the command line and the window both work on: a trace, and the recipe that made it.
 *
 * A document is reference counted and never changes, but for its trace's attachments; to change the
 * recipe is to compile a new one. Calls that take a Call block, and are safe on any thread. */
#pragma once

#include "app/commands/command.h"

typedef struct Document Document;

/* Opens a kernel, IR text, a trace or a tinygrad trace, told apart by content. `options` (or NULL)
 * is a recipe without a source: all of a kernel's, or what to change in a trace's. `source_tree`
 * (or NULL) is a tinygrad checkout that the user has named.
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

/* A kernel of another compiler's trace, read as ours. TRACE_NONE picks the only one. */
Document *document_extract(Document *document, guint32 kernel, const Recipe *options,
                           const Call *call, GError **error);

Document *document_ref(Document *document);
void document_unref(Document *document);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Document, document_unref)

const char *document_name(const Document *document);
Trace *document_trace(const Document *document);
/* As resolved; NULL for another compiler's trace. */
const Recipe *document_recipe(const Document *document);
/* That the file was damaged, for instance; or NULL. */
const char *document_warning(const Document *document);

/* Whether its trace was read from a saved one, and not compiled again. */
gboolean document_is_saved_trace(const Document *document);

/* Runs a command of app/commands. `document` may be NULL if the command needs none. `arguments` is
 * an a{sv} or NULL, and is sunk. A run's report is kept as the trace's attachment "run". */
Report *document_ask(Document *document, const char *command, GVariant *arguments, const Call *call,
                     GError **error);

/* Atomic. */
gboolean document_save(Document *document, const char *path, gboolean with_inputs, GError **error);
