#include "app/gui/panes/rule_menu.h"

static gboolean is_built_in(const Draft *draft, const char *name) {
  return g_ptr_array_find(draft->recipe->builtin_rules, draft_find_text(draft, name), NULL);
}

static char *folder_of(const char *name) {
  g_autofree char *folder = g_path_get_dirname(name);
  return g_path_get_basename(folder);
}

char *rule_menu_title(const Draft *draft, const char *name) {
  g_autofree char *title = draft_title(draft, name);
  g_autofree char *folder = folder_of(name);
  return is_built_in(draft, name) ? g_strjoin("/", folder, title, NULL) : g_steal_pointer(&title);
}

/* An underscore would mark a mnemonic. */
static char *menu_label(const char *text, const char *suffix) {
  GString *label = g_string_new(text);
  g_string_replace(label, "_", "__", 0);
  return g_string_free(g_string_append(label, suffix), FALSE);
}

static void add_file(GMenu *menu, const Draft *draft, const char *name) {
  g_autofree char *title = draft_title(draft, name);
  g_autofree char *label = menu_label(title, draft_is_edited(draft, name) ? " (edited)" : "");
  g_autoptr(GMenuItem) item = g_menu_item_new(label, NULL);
  g_menu_item_set_action_and_target(item, "editor.file", "s", name);
  g_menu_append_item(menu, item);
}

/* Adds the files that follow from `names` in the same folder, and returns the first that is left.
 */
static char **add_folder(GMenu *menu, const Draft *draft, char **names) {
  g_autofree char *folder = folder_of(*names);
  g_autoptr(GMenu) files = g_menu_new();
  for (; *names != NULL; names++) {
    g_autofree char *other = folder_of(*names);
    if (!g_str_equal(folder, other))
      break;
    add_file(files, draft, *names);
  }
  g_autofree char *label = menu_label(folder, "");
  g_menu_append_submenu(menu, label, G_MENU_MODEL(files));
  return names;
}

GMenuModel *rule_menu_new(const Draft *draft) {
  g_autoptr(GMenu) own = g_menu_new();
  g_autoptr(GMenu) built_in = g_menu_new();
  g_auto(GStrv) names = draft_list_rule_files(draft);
  char **name = names;
  for (; *name != NULL && !is_built_in(draft, *name); name++)
    add_file(own, draft, *name);
  g_menu_append(own, "Open Rules…", "win.open");
  while (*name != NULL)
    name = add_folder(built_in, draft, name);
  GMenu *menu = g_menu_new();
  g_menu_append_section(menu, "Your Rules", G_MENU_MODEL(own));
  g_menu_append_section(menu, "Built-in Rules", G_MENU_MODEL(built_in));
  return G_MENU_MODEL(menu);
}
