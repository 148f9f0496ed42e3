#include "app/gui/model/settings.h"

#define G_SETTINGS_ENABLE_BACKEND
#include <gio/gsettingsbackend.h>
#include <unistd.h>

#define SCHEMA "org.uopviz.Uopviz"

enum { MAX_RECENT_FILES = 8 };

gboolean settings_find_schema(void) {
  g_autofree char *program = g_file_read_link("/proc/self/exe", NULL);
  g_autofree char *folder = g_path_get_dirname(program != NULL ? program : "");
  g_autofree char *ours =
      g_strdup_printf("%s/../data/desktop:%s/../share/glib-2.0/schemas", folder, folder);
  g_autofree char *all = g_strjoin(":", ours, g_getenv("GSETTINGS_SCHEMA_DIR"), NULL);
  g_setenv("GSETTINGS_SCHEMA_DIR", all, TRUE);
  GSettingsSchemaSource *source = g_settings_schema_source_get_default();
  g_autoptr(GSettingsSchema) schema =
      source != NULL ? g_settings_schema_source_lookup(source, SCHEMA, TRUE) : NULL;
  return schema != NULL;
}

GSettings *settings_new(void) {
  g_autofree char *folder = g_build_filename(g_get_user_config_dir(), "uopviz", NULL);
  g_autofree char *path = g_build_filename(folder, "window.ini", NULL);
  /* GSettings would lock every switch of a user whose home is read-only. */
  gboolean can_store = g_mkdir_with_parents(folder, 0700) == 0 && access(folder, W_OK) == 0;
  g_autoptr(GSettingsBackend) backend =
      can_store ? g_keyfile_settings_backend_new(path, "/org/uopviz/Uopviz/", "window")
                : g_memory_settings_backend_new();
  GSettings *settings = g_settings_new_with_backend(SCHEMA, backend);
  g_settings_delay(settings);
  return settings;
}

void settings_add_recent(GSettings *settings, const char *path) {
  g_autofree char *absolute = g_canonicalize_filename(path, NULL);
  g_autoptr(GVariant) stored = g_settings_get_value(settings, "recent");
  g_autofree const char **earlier = g_variant_get_bytestring_array(stored, NULL);
  const char *recent[MAX_RECENT_FILES] = {absolute};
  gssize count = 1;
  for (const char **other = earlier; *other != NULL && count < MAX_RECENT_FILES; other++)
    if (!g_str_equal(*other, absolute))
      recent[count++] = *other;
  g_settings_set_value(settings, "recent", g_variant_new_bytestring_array(recent, count));
}
