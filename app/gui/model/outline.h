/* The tree of groups, passes and firings, as a flat GListModel. A row is a few integers and its
 * item is made on request, so a pass of a million firings opens at once. */
#pragma once

#include <gio/gio.h>

#include "core/trace/trace.h"

#define UOPVIZ_TYPE_OUTLINE (uopviz_outline_get_type())
G_DECLARE_FINAL_TYPE(UopvizOutline, uopviz_outline, UOPVIZ, OUTLINE, GObject)

typedef enum { ROW_GROUP, ROW_PASS, ROW_RUN, ROW_FIRING } RowKind;

typedef enum {
  ROW_CLOSED,
  ROW_OPEN,
  ROW_OPEN_FOR_STEP, /* closes again once the step has left it */
} RowOpenness;

typedef struct {
  guint32 index; /* of the group, the pass or the rule */
  guint32 first_step, end_step;
  guint16 depth;
  guint8 kind, openness;
} OutlineRow;

UopvizOutline *uopviz_outline_new(void);

/* `trace` may be NULL. Does nothing if all three are as they were. */
void uopviz_outline_configure(UopvizOutline *self, Trace *trace, gboolean group_runs,
                              gboolean hide_idle);

/* Valid until the model changes. The items themselves are blank. */
const OutlineRow *uopviz_outline_row(UopvizOutline *self, guint position);
const char *uopviz_outline_row_name(UopvizOutline *self, const OutlineRow *row);
gboolean uopviz_outline_row_opens(UopvizOutline *self, const OutlineRow *row);

void uopviz_outline_toggle(UopvizOutline *self, guint position);
/* Opens the way to a step, and returns the position of its row or run. G_MAXUINT for step 0. */
guint uopviz_outline_reveal(UopvizOutline *self, guint32 step);
