/* All that one tab shows: a document, a position in it and what the user has added. Panes read it,
 * change it and watch it, and know nothing of each other.
 *
 * Signals:
 *   "changed" (guint changes)
 *   "visited"  the user has gone to a place, even if it is the one where they were
 *   "toast" (const char *text, const char *undo_action), whose action may be NULL */
#pragma once

#include "app/gui/model/draft.h"
#include "app/gui/model/job.h"
#include "app/gui/model/marks.h"
#include "app/gui/model/settings.h"
#include "app/gui/model/stepping.h"

typedef struct TraceCache TraceCache; /* viz/compose/trace_cache.h */

#define UOPVIZ_TYPE_STATE (uopviz_state_get_type())
G_DECLARE_FINAL_TYPE(UopvizState, uopviz_state, UOPVIZ, STATE, GObject)

typedef enum {
  CHANGED_DOCUMENT = 1 << 0, /* always with the step, node and marks */
  CHANGED_STEP = 1 << 1,
  CHANGED_NODE = 1 << 2,
  CHANGED_PICK = 1 << 3, /* the node was chosen, rather than renamed by a step */
  CHANGED_MARKS = 1 << 4,
  CHANGED_DRAFT = 1 << 5, /* which calls for a recompile */
  CHANGED_SAVED = 1 << 6, /* what has been saved, or where */
  CHANGED_PROBLEM = 1 << 7,
  CHANGED_RUN = 1 << 8, /* the trace's record of its last run */
  CHANGED_VALUES = 1 << 9,
  CHANGED_SETTINGS = 1 << 10,
  CHANGED_BASELINE = 1 << 11,
  CHANGED_VERDICT = 1 << 12, /* the trace's record of what Bisect found */
  CHANGED_ALL = (1 << 13) - 1,
} Changes;

UopvizState *uopviz_state_new(WorkerPool *workers, GSettings *settings);

/* For changes made in place, to the marks or the draft. */
void uopviz_state_notify(UopvizState *self, Changes changes);
void uopviz_state_toast(UopvizState *self, const char *format, ...) G_GNUC_PRINTF(2, 3);
/* A toast with an Undo button for that action, such as "tab.undo-revert". */
void uopviz_state_offer_undo(UopvizState *self, const char *text, const char *action);

GSettings *uopviz_state_settings(UopvizState *self);
/* The "tab." actions. Each pane adds its own. */
GActionMap *uopviz_state_actions(UopvizState *self);
void uopviz_state_enable_action(UopvizState *self, const char *name, gboolean enabled);
UopvizJob *uopviz_state_new_job(UopvizState *self, gpointer owner, JobPolicy policy);

/* The document */

/* These three are NULL until something has opened. */
Document *uopviz_state_document(UopvizState *self);
Trace *uopviz_state_trace(UopvizState *self);
TraceCache *uopviz_state_cache(UopvizState *self);
/* The document as it was before any "what if". */
Document *uopviz_state_baseline(UopvizState *self);
/* NULL if there is nothing to recompile. */
Draft *uopviz_state_draft(UopvizState *self);
Marks *uopviz_state_marks(UopvizState *self);

/* Starts afresh, at the trace's saved position unless `step` is one. Takes `draft`. Either it or
 * `document` may be NULL. */
void uopviz_state_open(UopvizState *self, Document *document, Draft *draft, gint64 step);
/* Whether it has several kernels, and neither the user nor the file has asked for a step. */
gboolean uopviz_state_opens_on_kernels(UopvizState *self);
/* Shows a recompiled document, keeping the position and the marks. */
void uopviz_state_replace(UopvizState *self, Document *document);

/* Makes `document` what later changes are compared with, and revert to. */
void uopviz_state_set_baseline(UopvizState *self, Document *document);

/* Why the file or the draft did not load, or NULL. */
const char *uopviz_state_problem(UopvizState *self);
void uopviz_state_set_problem(UopvizState *self, const char *problem);
/* Whether a document, or a problem, is on its way. */
gboolean uopviz_state_is_loading(UopvizState *self);
/* Why nothing can be compiled or run, or NULL. */
const char *uopviz_state_why_no_recipe(UopvizState *self);
gboolean uopviz_state_is_unsaved(UopvizState *self);

/* The place: a step, or a pass as a whole */

/* At a pass, the last step before its end, whose graph is the one on view. */
guint32 uopviz_state_step(UopvizState *self);
Place uopviz_state_place(UopvizState *self);
gboolean uopviz_state_shows_pass(UopvizState *self);
/* The pass that is on view, or else that of the step. TRACE_NONE if there is no pass at all. */
guint32 uopviz_state_pass(UopvizState *self);
/* That pass's, or NULL. */
const TraceGroup *uopviz_state_group(UopvizState *self);
guint32 uopviz_state_last_step(UopvizState *self);
/* The rule that fired at this step; NULL at the input and at a pass. */
const TraceRule *uopviz_state_rule(UopvizState *self);

/* Both clamp the step. A jump is what Back undoes. */
void uopviz_state_move(UopvizState *self, gint64 step);
void uopviz_state_jump(UopvizState *self, gint64 step);
void uopviz_state_jump_to_pass(UopvizState *self, guint32 pass);
/* To its first pass. Both say so if the trace holds none. */
void uopviz_state_jump_to_group(UopvizState *self, guint32 group);
void uopviz_state_jump_to_kernel(UopvizState *self, guint32 kernel);

typedef enum { TRAIL_BACK, TRAIL_FORWARD } TrailDirection;
gboolean uopviz_state_can_retrace(UopvizState *self, TrailDirection direction);
void uopviz_state_retrace(UopvizState *self, TrailDirection direction);

/* The selection, which follows its node from step to step */

TraceId uopviz_state_node(UopvizState *self);
/* A node of this step's graph, or TRACE_NONE. */
void uopviz_state_pick(UopvizState *self, TraceId node);
/* Picks what `node`, of the graph at `step`, is at this step. If it is nothing here, picks the node
 * itself. */
typedef enum { JUMP_IF_GONE, STAY_IF_GONE } IfGone;
void uopviz_state_pick_from(UopvizState *self, TraceId node, guint32 step, IfGone if_gone);

/* The text of nodes' values at this step, by TraceId, or NULL. */
GHashTable *uopviz_state_values(UopvizState *self);
void uopviz_state_set_values(UopvizState *self, GHashTable *values);
