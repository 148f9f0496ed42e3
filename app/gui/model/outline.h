/* The tree of groups, passes and firings, as a flat array of the rows that are open to view.
 * Opening a row inserts its children after it, and closing removes them. A row is a few integers,
 * so a pass of a million firings opens at once. */
#pragma once

#include "core/trace/trace.h"

typedef struct Outline Outline;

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

Outline *outline_new(void);
void outline_free(Outline *outline);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Outline, outline_free)

/* `trace` may be NULL. Does nothing if all three are as they were. */
void outline_configure(Outline *outline, Trace *trace, gboolean group_runs, gboolean hide_idle);

guint outline_length(const Outline *outline);
/* Valid until the outline changes. */
const OutlineRow *outline_row(Outline *outline, guint position);
/* Free it. */
char *outline_row_name(Outline *outline, const OutlineRow *row);
gboolean outline_row_opens(Outline *outline, const OutlineRow *row);

void outline_toggle(Outline *outline, guint position);
/* Opens the way to a step, and returns the position of its row or run. G_MAXUINT for step 0. */
guint outline_reveal(Outline *outline, guint32 step);
/* The same for a pass. If it is hidden, the position is that of the nearest row around it. */
guint outline_reveal_pass(Outline *outline, guint32 pass);
