/* The window. Start reading here.
 *
 * An application has windows, and a window has a tab for each file. All that a tab shows is in one
 * *state* (model/state.h), which a *loader* fills. Each part of the tab is a *pane*
 * (widgets/pane.h) that watches the state. A key or a click changes the state and never another
 * pane, so the panes cannot disagree.
 *
 * The main thread must never wait: anything slow is a *job* (model/job.h). And an ordinary step
 * must change no widget's size or style, or GTK lays out the whole window again. */
#pragma once

#include "app/commands/command.h"

typedef struct {
  DocumentSource source; /* with neither a path nor a command, the built-in example */
  const Recipe *options; /* as document_open() takes them */
  GStrv rule_paths;      /* where the options' user rules came from, in the same order */
  gint64 step;           /* -1 for wherever the trace was left */
  Call terms; /* the time-out and the search's settings, for all of the application's work */
} GuiLaunch;

/* Returns an exit status. */
int gui_main(const GuiLaunch *launch);
