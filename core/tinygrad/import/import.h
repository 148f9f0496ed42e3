/* One reading of a tinygrad trace, shared by the files that each convert a part of it. */
#pragma once

#include "core/tinygrad/import/source_tree.h"
#include "core/tinygrad/names/names.h"
#include "core/tinygrad/patterns/library.h"
#include "core/trace/trace.h"

typedef struct {
  Trace *trace;
  const UopTable *table;
  EnumNames *names;
  SourceTree *tree;    /* or NULL */
  Library *library;    /* its rules, or NULL */
  GHashTable *misfits; /* its Modules in which a rule fired that they do not have */
  char *misfit;        /* the place of the first such rule */

  guint32 *listed_nodes;   /* by position in the table, a TraceId plus 1 */
  GHashTable *other_nodes; /* the same by identity, for those inside arguments */
  GHashTable *type_texts;  /* a type's identity to its text */
  guint nesting;           /* of values being printed, through the nodes inside them */
  gboolean names_nodes;    /* in a value being printed, each goes by its id */
  gboolean cut_argument;   /* one was cyclic or endless */

  GHashTable *rules;  /* a location's identity to its rule's index plus 1 */
  GHashTable *places; /* "file:line" to the same */
  GArray *rule_times; /* guint64 nanoseconds */
  char *folder;       /* where the checkout was */
  GString *estimates; /* see estimates.h */
  char *raised;       /* what the first rule to raise an error said */

  /* Sharing lets a small pickle stand for an enormous trace, so all work is paid for from this. */
  gint64 budget;
  GError *error; /* the first; after it, every conversion gives up at once */
} Import;

/* Both return whether the import may go on. */
gboolean import_expect(Import *import, gboolean holds, const char *otherwise);
gboolean import_spend(Import *import, gsize cost);

/* Whether the root of a pickle is that of a profile.pkl. */
gboolean tinygrad_is_profile(PyValue root);

/* nodes.c. TRACE_NONE on an error. */
TraceId import_node(Import *import, PyValue reference);

/* repr.c: any value much as Python would write it, on one line, within bounds. */
void import_append_value(Import *import, GString *out, PyValue value);
const char *import_type_text(Import *import, PyValue dtype);
/* Without colour codes, and of a bounded length. Free it. */
char *import_plain_text(Import *import, PyValue text);
char *text_without_colours(PyValue string);

/* arguments.c: a node's argument and tag, spelled as in our IR where they mean the same. */
void import_append_argument(Import *import, GString *out, const char *op, const Uop *uop);

/* rules.c. `location` is a pair of a file and a line. */
guint32 import_rule(Import *import, PyValue location, gboolean bottom_up, TraceId before);
/* Adds those that the passes had and never fired, and the source of all. */
void import_idle_rules(Import *import);
void import_note_folder(Import *import, PyValue location);
/* The checkout that `location` lies in, or NULL. Free it. */
char *checkout_of(PyValue location);

/* written_rules.c. The library is whole but for files that are not Python, of which `error` names
 * the first. */
Library *library_of_tree(SourceTree *tree, GError **error);
/* Keeps its source in the trace, but for the Modules in `left_out`. */
void library_attach(Library *library, GHashTable *left_out, Trace *trace);

/* passes.c: one group, with its passes, their firings and its generated source. */
void import_group(Import *import, PyValue key, PyValue passes, guint32 flags, guint32 *n_kernels);
