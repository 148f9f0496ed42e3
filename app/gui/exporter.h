/* Writes a tab's trace as a page, as data or as a picture of the step, just as --trace does. */
#pragma once

#include "app/gui/tab.h"

/* "tab.export" takes a word of --format. */
void exporter_add_actions(UopvizTab *tab);
/* An item for each format. */
GMenuModel *exporter_menu(void);
