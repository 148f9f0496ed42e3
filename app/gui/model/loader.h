/* Fills a tab's state: opens its file or records its command, recompiles its draft whenever that
 * changes, and takes in what other programs write to its files. It adds the action "tab.reload". */
#pragma once

#include "app/gui/gui.h"
#include "app/gui/model/state.h"
#include "app/gui/model/watcher.h"

#define UOPVIZ_TYPE_LOADER (uopviz_loader_get_type())
G_DECLARE_FINAL_TYPE(UopvizLoader, uopviz_loader, UOPVIZ, LOADER, GObject)

/* Starts to open `launch`, which it copies. */
UopvizLoader *uopviz_loader_new(UopvizState *state, const GuiLaunch *launch);
/* For a kernel that is in no file, with the rules and options of `like`, which may be NULL. */
UopvizLoader *uopviz_loader_new_for_text(UopvizState *state, const char *name, const char *text,
                                         const Recipe *like);

/* What to call the tab. */
const char *uopviz_loader_name(UopvizLoader *self);
/* For a file made from the tab, with that ending. Free it. */
char *uopviz_loader_suggest_name(UopvizLoader *self, const char *suffix);
/* The file, if it is a trace of ours that Save may replace; else NULL. */
const char *uopviz_loader_trace_path(UopvizLoader *self);
/* The paths of the files that the tab reads. */
GPtrArray *uopviz_loader_list_inputs(UopvizLoader *self);
/* Those that it was opened with. */
const Recipe *uopviz_loader_options(UopvizLoader *self);
UopvizJob *uopviz_loader_job(UopvizLoader *self);
Watcher *uopviz_loader_watcher(UopvizLoader *self);
gboolean uopviz_loader_is_recording(UopvizLoader *self);

/* Opens the file again, reading rule text from that checkout of its producer. */
void uopviz_loader_use_source_tree(UopvizLoader *self, const char *folder);
/* Adds a file of rules to the draft, once that has loaded, and shows it in its editor. */
void uopviz_loader_add_rules(UopvizLoader *self, const char *path);

/* Whether the state's problem is that the kernel is beyond the kernel language. */
gboolean uopviz_loader_needs_python(UopvizLoader *self);
/* What would run the kernel's text, as it is now, with Python. */
GStrv uopviz_loader_python_command(UopvizLoader *self);
