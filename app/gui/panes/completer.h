/* Offers words to finish the one being typed in an editor: after a dot, from its second letter on,
 * or on Ctrl+Space. */
#pragma once

#include <gtksourceview/gtksource.h>

#include "app/gui/model/state.h"

/* `state` outlives `view`. */
void completer_install(GtkSourceView *view, UopvizState *state, gboolean for_rules);
