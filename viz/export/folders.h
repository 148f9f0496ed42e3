/* Keeps the sender's folders out of a page. Each function gives a new string, or NULL for NULL. */
#pragma once

#include "core/program/recipe.h"
#include "core/trace/trace.h"

typedef struct Folders Folders;

/* `recipe` may be NULL. */
Folders *folders_new(Trace *trace, const Recipe *recipe);
void folders_free(Folders *folders);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Folders, folders_free)

/* A file's own name. One of the producer's keeps its place in that package: tinygrad/uop/ops.py. */
char *folders_shorten_path(const Folders *folders, const char *path);
/* For what a person wrote, where a slash may be anything: shortens only the paths of the files
 * that the trace names. */
char *folders_shorten_known(const Folders *folders, const char *text);
/* For what a program wrote: also shortens any absolute path. */
char *folders_shorten_all(const Folders *folders, const char *text);
