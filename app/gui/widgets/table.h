/* Rows of text under headings. A click on a heading sorts, and a click on a row activates it.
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

void uopviz_table_clear(UopvizTable *self);

/* Cells fill a row from the left, and then start the next. */
void uopviz_table_add_text(UopvizTable *self, const char *text);
void uopviz_table_add_count(UopvizTable *self, gdouble count);
/* Blank for 0. */
void uopviz_table_add_time(UopvizTable *self, gdouble milliseconds);
