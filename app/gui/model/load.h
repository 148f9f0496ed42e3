/* Opening a file or compiling a recipe, as a job. A file of text is also read by itself, so that a
 * kernel that does not compile can still be shown and mended. */
#pragma once

#include "app/gui/model/job.h"
#include "core/syntax/source.h"

#define EXAMPLE_PREFIX "example:"

typedef struct {
  DocumentSource *source; /* or NULL */
  Recipe *recipe;
  Document *document; /* the answer, or NULL */
  Source *text;       /* the file if it is text, even when there is no document */
} Load;

/* Opens `source` with `recipe` as its options or, if that is NULL, compiles `recipe`. `done`
 * receives a Load. */
void load_start(UopvizJob *job, const DocumentSource *source, const Recipe *recipe, JobDone *done);

/* NULL unless `path` is an example or a regular file of text that is small enough to edit. */
Source *load_text(const char *path);
