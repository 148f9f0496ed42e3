/* The base of every widget that shows part of a tab's state. A pane hears of changes only while it
 * is on the screen, and of all that it missed when it comes back, so hidden panes cost nothing. */
#pragma once

#include <adwaita.h>

#include "app/gui/model/state.h"
#include "app/gui/widgets/template.h"

#define UOPVIZ_TYPE_PANE (uopviz_pane_get_type())
G_DECLARE_DERIVABLE_TYPE(UopvizPane, uopviz_pane, UOPVIZ, PANE, AdwBin)

struct _UopvizPaneClass {
  AdwBinClass parent;
  /* Both are optional. This one comes once, first: the time to make jobs and add actions. */
  void (*attach)(UopvizPane *self, UopvizState *state);
  void (*update)(UopvizPane *self, UopvizState *state, Changes changes);
  /* For a pane with a picture. Fit and Zoom go to the one that last came on view. `steps` is 1 to
   * zoom in, and -1 to zoom out. */
  void (*fit)(UopvizPane *self);
  void (*zoom)(UopvizPane *self, int steps);
};

/* Gives `state` to every pane in `root`. */
void uopviz_pane_attach_all(GtkWidget *root, UopvizState *state);

/* Each of these takes any pane. */

UopvizState *uopviz_pane_state(gpointer self);
/* Adds "tab." actions, whose callbacks receive the pane. */
void uopviz_pane_add_actions(gpointer self, const GActionEntry *entries, guint count);
/* Updates the pane as if its state had changed so. */
void uopviz_pane_refresh(gpointer self, Changes changes);
/* Brings it on the screen, turning pages and showing panels as needed. */
void uopviz_pane_present(gpointer self);
