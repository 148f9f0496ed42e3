/* One kernel of two versions of a program, laid out to be read side by side. */
#pragma once

#include "app/gui/model/job.h"

/* A text that is padded with empty lines, so that it keeps level with the other version's. */
typedef struct {
  GString *text;
  GArray *changed; /* the lines (guint) that have no like in the other */
  GArray *heat;    /* a LineHeat for each line, or NULL */
} VersionText;

typedef struct {
  Document *document;
  char *options; /* that apply to the kernel; NULL if this version lacks it */
  VersionText nest, code;
} Version;

typedef struct {
  Version sides[2]; /* before and after */
  guint32 kernel;
  const char *language;
} Versions;

/* `language` is static, and one that "emit" takes. `done` receives a Versions. */
void versions_start(UopvizJob *job, Document *before, Document *after, guint32 kernel,
                    const char *language, JobDone *done);

/* Runs each of the two that has no samples yet, on that many threads. */
void versions_sample(UopvizJob *job, Document *before, Document *after, guint threads,
                     JobDone *done);
