#include "app/gui/welcome.h"

#include "app/gui/model/load.h"
#include "app/gui/widgets/template.h"
#include "core/compiler/pipeline/options.h"

struct _UopvizWelcome {
  AdwBin parent;
  GtkFlowBox *examples, *recent;
  GtkWidget *recent_section;
};

G_DEFINE_FINAL_TYPE(UopvizWelcome, uopviz_welcome, ADW_TYPE_BIN)

GMenuModel *welcome_examples_menu(void) {
  GMenu *menu = g_menu_new();
  g_auto(GStrv) names = example_names();
  for (char **name = names; *name != NULL; name++) {
    g_autofree char *path = g_strconcat(EXAMPLE_PREFIX, *name, NULL);
    /* An underscore would mark a mnemonic. */
    g_autoptr(GMenuItem) item = g_menu_item_new(g_strdelimit(*name, "_", ' '), NULL);
    g_menu_item_set_action_and_target(item, "win.open-path", "^ay", path);
    g_menu_append_item(menu, item);
  }
  return G_MENU_MODEL(menu);
}

static void add_card(GtkFlowBox *cards, const char *title, const char *subtitle, const char *path) {
  g_autoptr(GtkBuilder) builder =
      gtk_builder_new_from_resource("/org/uopviz/Uopviz/welcome-card.ui");
  GObject *card = gtk_builder_get_object(builder, "card");
  g_object_set(gtk_builder_get_object(builder, "title"), "label", title, NULL);
  g_object_set(gtk_builder_get_object(builder, "subtitle"), "label", subtitle, NULL);
  g_object_set(gtk_builder_get_object(builder, "button"), "action-target",
               g_variant_new_bytestring(path), "action-name", "win.open-path", NULL);
  gtk_flow_box_append(cards, GTK_WIDGET(card));
}

GtkWidget *uopviz_welcome_new(GSettings *settings) {
  UopvizWelcome *self = g_object_new(uopviz_welcome_get_type(), NULL);
  g_auto(GStrv) names = example_names();
  for (char **name = names; *name != NULL; name++) {
    g_autofree char *description = example_description(*name);
    g_autofree char *path = g_strconcat(EXAMPLE_PREFIX, *name, NULL);
    add_card(self->examples, *name, description, path);
  }
  g_auto(GStrv) recent = NULL;
  g_settings_get(settings, "recent", "^aay", &recent);
  for (char **path = recent; *path != NULL; path++) {
    g_autofree char *name = g_filename_display_basename(*path);
    g_autofree char *full = g_filename_display_name(*path);
    g_autofree char *folder = g_path_get_dirname(full);
    add_card(self->recent, name, folder, *path);
    gtk_widget_show(self->recent_section);
  }
  return GTK_WIDGET(self);
}

static void uopviz_welcome_class_init(UopvizWelcomeClass *class) {
  TEMPLATE(class, UopvizWelcome, "welcome", CHILD(examples), CHILD(recent), CHILD(recent_section));
}

static void uopviz_welcome_init(UopvizWelcome *self) {
  gtk_widget_init_template(GTK_WIDGET(self));
}
