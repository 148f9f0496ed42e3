/* The page of a new tab: the built-in examples and the recent files. */
#pragma once

#include <adwaita.h>

#include "app/gui/model/settings.h"

G_DECLARE_FINAL_TYPE(UopvizWelcome, uopviz_welcome, UOPVIZ, WELCOME, AdwBin)

GtkWidget *uopviz_welcome_new(GSettings *settings);

/* The examples as a menu. */
GMenuModel *welcome_examples_menu(void);
