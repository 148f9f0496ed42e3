/* Standard output and error: text as UTF-8 in any locale, colour and progress only on a terminal.
 */
#pragma once

#include <json-glib/json-glib.h>

#include "core/base/progress.h"

typedef enum { EXIT_DONE, EXIT_FOUND, EXIT_BAD_INPUT, EXIT_FAILED, EXIT_UNJUDGED } ExitStatus;

/* To `path`, or to standard output if that is NULL. */
gboolean console_write(const char *path, const char *text, GError **error);

gboolean console_write_json(const char *path, JsonObject *object, GError **error);

/* A line on standard error; nothing for NULL or empty text. */
void console_say(const char *message);
/* With `as_json`, also on standard output, as {error, status}. */
ExitStatus console_fail(const GError *error, gboolean as_json);

gboolean console_has_colour(void);
/* NULL unless standard error is a terminal. */
const Progress *console_progress(void);
void console_clear_progress(void);
