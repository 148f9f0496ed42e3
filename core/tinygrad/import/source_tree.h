/* A tinygrad checkout that the user has named, read as text. Only Python files inside it are ever
 * opened, whatever path a trace asks for. */
#pragma once

#include "core/tinygrad/names/history.h"

typedef struct SourceTree SourceTree;

/* `path` is the checkout, or the `tinygrad` package in it. */
SourceTree *source_tree_open(const char *path, GError **error);
void source_tree_free(SourceTree *tree);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(SourceTree, source_tree_free)

const char *source_tree_path(const SourceTree *tree);

/* The paths of the package's own Python files, within the checkout and in order. */
GPtrArray *source_tree_files(SourceTree *tree);
/* NULL if it cannot be read. Free it. */
char *source_tree_text(SourceTree *tree, const char *file);

/* The names of an enum's members, in order. Empty if the tree does not define it. */
GPtrArray *source_tree_enum(SourceTree *tree, EnumKind kind);

/* The statement that starts on `line` of `file`, a path within the checkout, and the comment above
 * it. Both are to be freed. */
gboolean source_tree_statement(SourceTree *tree, const char *file, guint32 line, char **text,
                               char **comment);
