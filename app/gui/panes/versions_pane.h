/* A kernel before a "what if" and after it: both loop nests, over both of its codes. */
#pragma once

#include "app/gui/widgets/pane.h"

G_DECLARE_FINAL_TYPE(UopvizVersionsPane, uopviz_versions_pane, UOPVIZ, VERSIONS_PANE, UopvizPane)

/* The texts are static: a language that "emit" takes, and GtkSourceView's name for it. */
void uopviz_versions_pane_show(UopvizVersionsPane *self, guint32 kernel, const char *language,
                               const char *highlighting);
/* Until it is next shown, it does no work. */
void uopviz_versions_pane_stop(UopvizVersionsPane *self);
