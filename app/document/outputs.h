/* What may be written where, for the command line and the window alike: a file never gets other
 * content than its name says, and never replaces an input. */
#pragma once

#include <glib.h>

typedef enum {
  CONTENT_UNKNOWN, /* a name that says nothing, and so may hold anything */
  CONTENT_FOREIGN, /* a name for something that we never write */
  CONTENT_TRACE,
  CONTENT_ARRAY,
  CONTENT_PNG,
  CONTENT_PDF,
  CONTENT_TEXT, /* all from here on is text, and may go by a name such as x.txt */
  CONTENT_JSON,
  CONTENT_CHROME, /* a profile, in the JSON that Perfetto reads */
  CONTENT_HTML,
  CONTENT_DOT,
  CONTENT_SVG,
  CONTENT_KERNEL, /* or IR text */
  CONTENT_RULES,
  CONTENT_C,
  CONTENT_LLVM,
  CONTENT_ASSEMBLY,
  CONTENT_OPENCL,
  CONTENT_PTX,
  CONTENT_GLSL,
  CONTENT_NIR,
  N_CONTENTS,
} Content;

/* By the extension, in either case. */
Content content_of_name(const char *path);
/* By a word of --format or --emit. */
Content content_of_word(const char *word);

/* Both fail with ERROR_INPUT, naming the file. `inputs` holds paths. */
gboolean output_check_name(const char *path, Content content, GError **error);
gboolean output_check_inputs(const char *path, const GPtrArray *inputs, GError **error);
