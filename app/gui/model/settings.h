/* What the window remembers between runs, as properties: see the table in settings.c. It lives in a
 * key file, so that it works from a checkout and without D-Bus. */
#pragma once

#include <gio/gio.h>

#define UOPVIZ_TYPE_SETTINGS (uopviz_settings_get_type())
G_DECLARE_FINAL_TYPE(UopvizSettings, uopviz_settings, UOPVIZ, SETTINGS, GObject)

UopvizSettings *uopviz_settings_load(void);
void uopviz_settings_save(UopvizSettings *self);

/* A boolean or integer property. */
int uopviz_settings_get(UopvizSettings *self, const char *name);
/* Keeps `property` of `object` and a setting equal, starting from the setting. */
void uopviz_settings_bind(UopvizSettings *self, const char *name, gpointer object,
                          const char *property);

/* Absolute paths, the latest first. */
const char *const *uopviz_settings_get_recent(UopvizSettings *self);
void uopviz_settings_add_recent(UopvizSettings *self, const char *path);
