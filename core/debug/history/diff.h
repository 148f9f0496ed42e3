/* Two traces aligned by the structure of their nodes, since ids mean nothing between them. */
#pragma once

#include "core/trace/trace.h"

typedef enum {
  PARTING_NONE,
  PARTING_INPUT,  /* they start from different graphs */
  PARTING_RULE,   /* different rules fire on one node */
  PARTING_RESULT, /* one rule gives different results for one node */
  PARTING_NODE,   /* they go on to rewrite different nodes */
  PARTING_END,    /* one has no more firings */
  PARTING_OUTPUT, /* the firings are the same, and yet a group ends with different graphs */
} PartingKind;

/* An outermost pass of either trace, with its like in the other. */
typedef struct {
  guint32 pass[2]; /* TRACE_NONE where there is none */
  gboolean same_output;
} PassPair;

typedef struct {
  PartingKind kind;
  guint32 step; /* the first that differs, which is the same number in both; 0 for the input */
  /* For PARTING_INPUT and PARTING_OUTPUT, the two graphs' innermost nodes that differ. */
  TraceId nodes[2];
  GArray *passes; /* PassPair */
} TraceDiff;

TraceDiff *trace_diff_new(const Trace *a, const Trace *b);
void trace_diff_free(TraceDiff *diff);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(TraceDiff, trace_diff_free)
