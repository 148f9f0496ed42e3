/* The result of the command "search", which a document also keeps after --opt search. */
#pragma once

#include "app/document/record.h"

typedef struct {
  const char *options;
  gdouble run_ms; /* of the whole program; null, with an `error`, if it was not judged */
  const char *error;
  gboolean correct;
} SearchCandidate;
RECORD(SearchCandidate, FIELD(options), FIELD(run_ms), FIELD(error, OPTIONAL), FIELD(correct))

typedef struct {
  guint32 kernel;
  const char *best;
  LIST_OF(SearchCandidate) candidates; /* in the order tried */
} SearchedKernel;
RECORD(SearchedKernel, FIELD(kernel), FIELD(best), LIST(candidates, SearchCandidate))

typedef LIST_OF(SearchedKernel) SearchedKernels;

typedef struct {
  SearchedKernels kernels;
} SearchResult;
RECORD(SearchResult, LIST(kernels, SearchedKernel))
