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
  Recipe *recipe; /* as resolved; NULL for another compiler's trace */
  char *
      rerun_note; /* to say when it is compiled again: that its recipe had to be renewed; or NULL */
  gboolean is_saved_trace; /* it was read, and not compiled again, so a rerun may part from it */
  Report *search;          /* of --opt search, or NULL */
  gboolean is_imported;    /* from a file that another compiler wrote, which a source tree suits */
  guint32 steps_before;    /* if it is one kernel of a trace, the steps of that trace before it */
} Document;

/* What to open: a file, or a command to record. Any of these may be NULL, but not both of those. */
typedef struct {
  /* A kernel, IR text, a saved trace, a JSON export or another compiler's trace, told apart by
   * content; or "example:NAME". */
  const char *path;
  const char *const *command; /* run afresh by each opening, as recording.h says */
  const char *profile;        /* the file of timings that another compiler wrote with its trace */
  const char *source_tree;    /* a checkout of that compiler, which the user has named */
  const char *kernel;         /* the number or name of the one kernel to keep */
} DocumentSource;

/* A copy that owns its texts. To change a field, change it in a plain copy, and copy that. */
DocumentSource *document_source_copy(const DocumentSource *source);
void document_source_free(DocumentSource *source);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(DocumentSource, document_source_free)

/* `options` (or NULL) is a recipe without a source: all of a kernel's, or what to change in a
 * trace's. Fails on bad input. A compilation that fails still gives a document: see
 * trace_failure(). */
Document *document_open(const DocumentSource *source, const Recipe *options, const Call *call,
                        GError **error);
/* The same, but a kernel is only read: it has no trace, and answers only what needs none. */
Document *document_read(const DocumentSource *source, const Recipe *options, const Call *call,
                        GError **error);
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
