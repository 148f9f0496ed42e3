/* Fills a tab's state: opens its file, recompiles its draft whenever that changes, and takes in
 * edits that other programs make to its kernel and rule files. */
#pragma once

#include "app/gui/gui.h"
#include "app/gui/model/state.h"

#define UOPVIZ_TYPE_LOADER (uopviz_loader_get_type())
G_DECLARE_FINAL_TYPE(UopvizLoader, uopviz_loader, UOPVIZ, LOADER, GObject)

/* Starts to open `launch`, which it copies. */
UopvizLoader *uopviz_loader_new(UopvizState *state, const GuiLaunch *launch);
/* For a kernel that is in no file, with the rules and options of `like`, which may be NULL. */
UopvizLoader *uopviz_loader_new_for_text(UopvizState *state, const char *name, const char *text,
                                         const Recipe *like);

/* What to call the tab. */
const char *uopviz_loader_name(UopvizLoader *self);
/* The file, if it is a trace of ours that Save may replace; else NULL. */
const char *uopviz_loader_trace_path(UopvizLoader *self);
/* The paths of the files that the tab reads. */
GPtrArray *uopviz_loader_list_inputs(UopvizLoader *self);
/* Those that it was opened with. */
const Recipe *uopviz_loader_options(UopvizLoader *self);
UopvizJob *uopviz_loader_job(UopvizLoader *self);

/* Opens the file again, reading rule text from that checkout of its producer. */
void uopviz_loader_use_source_tree(UopvizLoader *self, const char *folder);
