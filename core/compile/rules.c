/* The rule book of a recipe. */
#include "core/base/file.h"
#include "core/compile/compile.h"
#include "core/compile/pass.h"
#include "core/compile/program_text.h"

void builtin_rule_files(GPtrArray *files) {
  g_auto(GStrv) folders = data_folder_list("rules");
  for (GStrv folder = folders; *folder != NULL; folder++) {
    g_autofree char *prefix = g_strconcat("rules/", *folder, NULL);
    g_auto(GStrv) names = data_folder_list(prefix);
    for (GStrv name = names; *name != NULL; name++) {
      g_autofree char *path = g_strconcat(prefix, *name, NULL);
      g_autofree char *shown = g_strconcat("data/", path, NULL);
      g_autoptr(GBytes) text = data_file_read(path);
      /* A resource is followed by a NUL. */
      g_ptr_array_add(files, text_file_new(shown, g_bytes_get_data(text, NULL)));
    }
  }
}

static GPtrArray *released_files(void) {
  GPtrArray *files = g_ptr_array_new_with_free_func((GDestroyNotify)text_file_free);
  builtin_rule_files(files);
  return files;
}

gboolean recipe_has_foreign_rules(const Recipe *recipe) {
  const GPtrArray *files = recipe->builtin_rules;
  if (recipe->user_rules->len > 0 || recipe->disabled->len > 0 || recipe->skipped_step != 0 ||
      program_text_recognize(recipe->source->text))
    return TRUE;
  if (files->len == 0)
    return FALSE;
  g_autoptr(GPtrArray) released = released_files();
  if (released->len != files->len)
    return TRUE;
  for (guint i = 0; i < files->len; i++)
    if (!g_str_equal(((TextFile *)files->pdata[i])->text, ((TextFile *)released->pdata[i])->text))
      return TRUE;
  return FALSE;
}

static gboolean load_files(RuleBook *book, const GPtrArray *files, gboolean builtin,
                           GError **error) {
  for (guint i = 0; i < files->len; i++) {
    const TextFile *file = g_ptr_array_index(files, i);
    if (!rule_book_load(book, file->name, file->text, builtin, error))
      return FALSE;
  }
  return TRUE;
}

static gboolean apply_recipe(RuleBook *book, const Recipe *recipe, GError **error) {
  if (!load_files(book, recipe->user_rules, FALSE, error))
    return FALSE;
  rule_book_set_fast_math(book, recipe->fast_math);
  for (guint i = 0; i < recipe->disabled->len; i++)
    if (!rule_book_disable(book, g_ptr_array_index(recipe->disabled, i), error))
      return FALSE;
  return TRUE;
}

RuleBook *compiler_rule_book_new(void) {
  const Helper *helpers[] = {front_helpers, symbolic_helpers, decompose_helpers, lower_helpers,
                             NULL};
  return rule_book_new(helpers);
}

RuleBook *recipe_load_rules(const Recipe *recipe, GError **error) {
  g_autoptr(RuleBook) book = compiler_rule_book_new();
  gboolean own = recipe != NULL && recipe->builtin_rules->len > 0;
  g_autoptr(GPtrArray) files = own ? g_ptr_array_ref(recipe->builtin_rules) : released_files();
  if (!load_files(book, files, TRUE, error) ||
      (recipe != NULL && !apply_recipe(book, recipe, error)))
    return NULL;
  return g_steal_pointer(&book);
}
