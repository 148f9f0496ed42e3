#include "app/gui/model/settings.h"

#include "core/base/file.h"

enum { MAX_RECENT_FILES = 8, MAX_PIXELS = 16384 };

#define GROUP "window"

static const struct {
  const char *name;
  int initial, maximum; /* a maximum of 1 makes a boolean */
} numbers[] = {
    {"width", 1440, MAX_PIXELS},
    {"height", 900, MAX_PIXELS},
    {"maximized", FALSE, 1},
    {"sidebar-width", 230, MAX_PIXELS},
    {"inspector-width", 330, MAX_PIXELS},
    {"tools-height", 260, MAX_PIXELS},
    {"show-sidebar", TRUE, 1},
    {"split", FALSE, 1},
    {"whole-graph", FALSE, 1},
    {"whole-pass", FALSE, 1},
    {"legend", FALSE, 1},
    {"group-runs", TRUE, 1},
    {"hide-idle", FALSE, 1},
};

/* Property ids 1 to N_NUMBERS are the table's rows. */
enum { N_NUMBERS = G_N_ELEMENTS(numbers), PROPERTY_STYLE = N_NUMBERS + 1, PROPERTY_RECENT };

struct _UopvizSettings {
  GObject parent;
  int values[N_NUMBERS];
  char *style;
  GStrv recent;
};

G_DEFINE_FINAL_TYPE(UopvizSettings, uopviz_settings, G_TYPE_OBJECT)

static char *settings_path(void) {
  return g_build_filename(g_get_user_config_dir(), "uopviz", "window.ini", NULL);
}

UopvizSettings *uopviz_settings_load(void) {
  UopvizSettings *self = g_object_new(UOPVIZ_TYPE_SETTINGS, NULL);
  g_autofree char *path = settings_path();
  g_autoptr(GKeyFile) file = g_key_file_new();
  g_key_file_load_from_file(file, path, G_KEY_FILE_NONE, NULL);
  for (guint i = 0; i < N_NUMBERS; i++) {
    g_autoptr(GError) error = NULL;
    int value = g_key_file_get_integer(file, GROUP, numbers[i].name, &error);
    gboolean usable = error == NULL && value >= 0 && value <= numbers[i].maximum;
    self->values[i] = usable ? value : numbers[i].initial;
  }
  self->style = g_key_file_get_string(file, GROUP, "style", NULL);
  /* As URIs, since a key file holds UTF-8 and a file's name need not be. */
  g_auto(GStrv) uris = g_key_file_get_string_list(file, GROUP, "recent", NULL, NULL);
  for (guint i = uris != NULL ? g_strv_length(uris) : 0; i-- > 0;) {
    g_autofree char *recent = g_filename_from_uri(uris[i], NULL, NULL);
    if (recent != NULL)
      uopviz_settings_add_recent(self, recent);
  }
  return self;
}

void uopviz_settings_save(UopvizSettings *self) {
  g_autoptr(GKeyFile) file = g_key_file_new();
  for (guint i = 0; i < N_NUMBERS; i++)
    g_key_file_set_integer(file, GROUP, numbers[i].name, self->values[i]);
  if (self->style != NULL)
    g_key_file_set_string(file, GROUP, "style", self->style);
  g_autoptr(GPtrArray) uris = g_ptr_array_new_with_free_func(g_free);
  for (char **path = self->recent; *path != NULL; path++)
    g_ptr_array_add(uris, g_filename_to_uri(*path, NULL, NULL));
  g_key_file_set_string_list(file, GROUP, "recent", (const char *const *)uris->pdata, uris->len);

  gsize size = 0;
  char *text = g_key_file_to_data(file, &size, NULL);
  g_autoptr(GBytes) contents = g_bytes_new_take(text, size);
  g_autofree char *path = settings_path();
  g_autofree char *folder = g_path_get_dirname(path);
  /* A read-only home costs only the memory of the layout. */
  if (g_mkdir_with_parents(folder, 0700) == 0)
    file_write(path, contents, NULL);
}

int uopviz_settings_get(UopvizSettings *self, const char *name) {
  int value = 0;
  g_object_get(self, name, &value, NULL);
  return value;
}

void uopviz_settings_bind(UopvizSettings *self, const char *name, gpointer object,
                          const char *property) {
  g_object_bind_property(self, name, object, property,
                         G_BINDING_SYNC_CREATE | G_BINDING_BIDIRECTIONAL);
}

const char *const *uopviz_settings_get_recent(UopvizSettings *self) {
  return (const char *const *)self->recent;
}

void uopviz_settings_add_recent(UopvizSettings *self, const char *path) {
  g_autofree char *absolute = g_canonicalize_filename(path, NULL);
  g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
  g_strv_builder_add(builder, absolute);
  guint count = 1;
  for (char **other = self->recent; *other != NULL; other++)
    if (!g_str_equal(*other, absolute) && count++ < MAX_RECENT_FILES)
      g_strv_builder_add(builder, *other);
  g_strfreev(self->recent);
  self->recent = g_strv_builder_end(builder);
  g_object_notify(G_OBJECT(self), "recent");
}

static void get_property(GObject *object, guint id, GValue *value, GParamSpec *spec) {
  UopvizSettings *self = UOPVIZ_SETTINGS(object);
  if (id == PROPERTY_STYLE)
    g_value_set_string(value, self->style != NULL ? self->style : "system");
  else if (id == PROPERTY_RECENT)
    g_value_set_boxed(value, self->recent);
  else if (G_VALUE_HOLDS_BOOLEAN(value))
    g_value_set_boolean(value, self->values[id - 1]);
  else
    g_value_set_int(value, self->values[id - 1]);
}

static void set_property(GObject *object, guint id, const GValue *value, GParamSpec *spec) {
  UopvizSettings *self = UOPVIZ_SETTINGS(object);
  if (id == PROPERTY_STYLE) {
    g_free(self->style);
    self->style = g_value_dup_string(value);
  } else {
    self->values[id - 1] =
        G_VALUE_HOLDS_BOOLEAN(value) ? g_value_get_boolean(value) : g_value_get_int(value);
  }
}

static void finalize(GObject *object) {
  UopvizSettings *self = UOPVIZ_SETTINGS(object);
  g_free(self->style);
  g_strfreev(self->recent);
  G_OBJECT_CLASS(uopviz_settings_parent_class)->finalize(object);
}

static GParamSpec *number_spec(guint row) {
  GParamFlags flags = G_PARAM_READWRITE | G_PARAM_LAX_VALIDATION;
  if (numbers[row].maximum == 1)
    return g_param_spec_boolean(numbers[row].name, NULL, NULL, numbers[row].initial, flags);
  return g_param_spec_int(numbers[row].name, NULL, NULL, -1, G_MAXINT, numbers[row].initial, flags);
}

static void uopviz_settings_class_init(UopvizSettingsClass *class) {
  GObjectClass *object = G_OBJECT_CLASS(class);
  object->get_property = get_property;
  object->set_property = set_property;
  object->finalize = finalize;
  for (guint i = 0; i < N_NUMBERS; i++)
    g_object_class_install_property(object, i + 1, number_spec(i));
  g_object_class_install_property(
      object, PROPERTY_STYLE, g_param_spec_string("style", NULL, NULL, NULL, G_PARAM_READWRITE));
  g_object_class_install_property(
      object, PROPERTY_RECENT,
      g_param_spec_boxed("recent", NULL, NULL, G_TYPE_STRV, G_PARAM_READABLE));
}

static void uopviz_settings_init(UopvizSettings *self) {
  self->recent = g_new0(char *, 1);
}
