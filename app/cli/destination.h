/* What a command writes and where, settled before it does any work. */
#pragma once

#include "app/cli/arguments.h"
#include "app/document/document.h"

/* Sets `content`, by the command, its options and the name of -o. */
gboolean destination_choose_content(Arguments *arguments, GError **error);
/* Whether -o gets something other than the command's report, which goes to standard output. */
gboolean destination_is_apart(const Arguments *arguments);

/* Fails if an output is misnamed, or is an input or the other output. Sets `resaves`. */
gboolean destination_check(Arguments *arguments, GError **error);
/* What `resaves` left open, once FILE has been read. */
gboolean destination_check_resave(const Arguments *arguments, const Document *document,
                                  GError **error);
