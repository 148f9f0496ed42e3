/* The window's way in. */
#pragma once

#include "app/commands/command.h"

typedef struct {
  const char *path;        /* NULL opens the built-in example */
  const Recipe *options;   /* as document_open() takes them */
  GStrv rule_paths;        /* where the options' user rules came from, in the same order */
  const char *source_tree; /* or NULL */
  gint64 step;             /* -1 for wherever the trace was left */
  Call terms; /* the time-out and the search's settings, for all of the application's work */
} GuiLaunch;

/* Returns an exit status. */
int gui_main(const GuiLaunch *launch);
