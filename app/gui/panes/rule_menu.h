/* The files of rules as a menu: the user's own, and the built-in ones by folder. */
#pragma once

#include <gio/gio.h>

#include "app/gui/model/draft.h"

/* Each item activates "editor.file" with the name of its text. */
GMenuModel *rule_menu_new(const Draft *draft);
/* "my.rules", or "symbolic/algebra.rules" for a built-in one. Free it. */
char *rule_menu_title(const Draft *draft, const char *name);
