/* Opening a file or compiling a recipe, as a job. A file of text is also read by itself, so that a
 * kernel that does not compile can still be shown and mended. */
#pragma once

#include "app/gui/model/job.h"
#include "core/syntax/source.h"

#define EXAMPLE_PREFIX "example:"

typedef struct {
  char *path, *source_tree;
  Recipe *recipe;
  Document *document; /* the answer, or NULL */
  Source *text;       /* the file if it is text, even when there is no document */
} Load;

/* Opens `path` with `recipe` as its options or, without a path, compiles `recipe`. `done` receives
 * a Load. */
void load_start(UopvizJob *job, const char *path, const Recipe *recipe, const char *source_tree,
                JobDone *done);

/* NULL unless `path` is an example or a regular file of text that is small enough to edit. */
Source *load_text(const char *path);
