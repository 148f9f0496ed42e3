/* Files are read and written whole, with messages that name them. A write goes to a temporary file
 * that is then renamed, so a failure at any point leaves the earlier file as it was. */
#pragma once

#include <glib.h>

#define MAX_FILE_BYTES (G_GUINT64_CONSTANT(4) << 30)

/* `-` is standard input. */
GBytes *file_read(const char *path, GError **error);

/* Replaces `path` whole or not at all. `-` is standard output; a device or a pipe is written in
 * place. */
gboolean file_write(const char *path, GBytes *contents, GError **error);

/* Both see through every kind of link and spelling, and take `-` as the two above do. A device
 * such as /dev/null loses nothing by being named twice. */
gboolean file_overwrites(const char *output, const char *input);
gboolean file_outputs_collide(const char *a, const char *b);

/* A file compiled in from data/, such as "examples/conv.uop"; NULL if there is none. */
GBytes *data_file_read(const char *path);

/* The names in a folder of data/, sorted. Those of folders end in a slash. */
GStrv data_folder_list(const char *path);
