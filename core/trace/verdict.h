/* What bisect found in a trace, kept as an attachment so that a bug report opens on its finding.
 *
 * It is stored with a fingerprint of the trace's nodes, passes and firings, and is read back only
 * from a trace that has the same. Its texts name no step and no node, so a cut can renumber it. */
#pragma once

#include "core/trace/trace.h"

#define TRACE_VERDICT "verdict"

typedef enum { ENTRY_WRONG, ENTRY_UNJUDGED, ENTRY_SUSPECT, N_ENTRY_KINDS } EntryKind;

typedef struct {
  TraceId node;
  char *text;
} EntryValue;

/* A place that is wrong, was not judged or is suspect. */
typedef struct {
  EntryKind kind;
  guint32 pass;
  guint32 step;   /* 0 if it is about no firing */
  char *evidence; /* the lines of its counterexample, or why it was not judged */
  GArray *values; /* EntryValue: what the firing's nodes are in that counterexample */
} VerdictEntry;

typedef struct {
  char *word;         /* "clean", "wrong", "partial", "backend" or "inconclusive" */
  char *meaning;      /* of any other word than "wrong", in sentences */
  char *details;      /* lines on what was compared */
  guint32 group;      /* the only one that was judged, or TRACE_NONE */
  GPtrArray *entries; /* VerdictEntry, the wrong ones first */
} TraceVerdict;

/* Texts are copied, and cut short if they are very long. */
TraceVerdict *verdict_new(const char *word, const char *meaning, const char *details,
                          guint32 group);
void verdict_free(TraceVerdict *verdict);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(TraceVerdict, verdict_free)
/* NULL once the verdict holds several hundred. */
VerdictEntry *verdict_add_entry(TraceVerdict *verdict, EntryKind kind, guint32 pass, guint32 step,
                                const char *evidence);
/* Does nothing once the entry holds a few hundred. */
void verdict_entry_add_value(VerdictEntry *entry, TraceId node, const char *text);

/* As the attachment TRACE_VERDICT of `trace`, or of a copy of it. */
GBytes *verdict_encode(const TraceVerdict *verdict, const Trace *trace);
/* NULL unless the trace has one that is about it. Safe on any attachment, and every pass, step and
 * node in the result exists. */
TraceVerdict *trace_verdict(Trace *trace);

/* Gives `cut`, which is some passes of a group of `whole` from `first_pass` on, what the verdict
 * says about those. `ids` has the new id of each recorded node, or TRACE_NONE. */
void verdict_carry(Trace *whole, Trace *cut, guint32 first_pass, const TraceId *ids);

/* NULL unless the word is "wrong". */
const VerdictEntry *verdict_first_wrong(const TraceVerdict *verdict);
/* "mask changed a value at step 3". Free it. */
char *verdict_headline(const TraceVerdict *verdict, const Trace *trace);
/* Its step, or else the first of its pass, or else the one before its pass. */
guint32 verdict_entry_step(const VerdictEntry *entry, const Trace *trace);
/* That of the first wrong entry, or `otherwise`. */
guint32 trace_wrong_step(Trace *trace, guint32 otherwise);
