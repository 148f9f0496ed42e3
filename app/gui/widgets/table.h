/* A GtkColumnView that is filled cell by cell, like a printed table. A click on a heading sorts,
 * and a click on a row activates it. A cell that starts with ✓ or ✗ is coloured to match.
 *
 * Properties:
 *   "columns"  headings separated by "|". One that starts with "#" holds numbers, and one that
 *              starts with "*" takes the spare width
 * Signals:
 *   "activated" (guint row)  counting rows as they were added */
#pragma once

#include <adwaita.h>

#define UOPVIZ_TYPE_TABLE (uopviz_table_get_type())
G_DECLARE_FINAL_TYPE(UopvizTable, uopviz_table, UOPVIZ, TABLE, AdwBin)

#define NO_ROW G_MAXUINT

void uopviz_table_clear(UopvizTable *self);
/* Highlights these rows and no others. Either may be NO_ROW. */
void uopviz_table_choose(UopvizTable *self, guint row, guint other_row);
/* Shows only the rows that have `part` in some cell, in any case. */
void uopviz_table_filter(UopvizTable *self, const char *part);
/* As a click on that heading would. */
void uopviz_table_sort(UopvizTable *self, guint column);

/* Cells fill a row from the left, and then start the next. */
void uopviz_table_add_text(UopvizTable *self, const char *text);
void uopviz_table_add_count(UopvizTable *self, gdouble count);
void uopviz_table_add_size(UopvizTable *self, guint64 bytes);
/* These two are blank for 0. */
void uopviz_table_add_number(UopvizTable *self, gdouble number);
void uopviz_table_add_time(UopvizTable *self, gdouble milliseconds);
