/* The rule book of a recipe. */
#include "core/base/file.h"
#include "core/compiler/pipeline/compile.h"
#include "core/compiler/pipeline/program_text.h"
#include "core/program/pass.h"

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

/* This release's rules. They never change, so every compilation of the process shares them. */
typedef struct {
  GPtrArray *files;
  RuleBook *book;
  GError *mistake; /* in one of the files */
} Release;

static gpointer load_release(gpointer unused) {
  Release *release = g_new(Release, 1);
  *release = (Release){g_ptr_array_new(), compiler_rule_book_new()};
  builtin_rule_files(release->files);
  load_files(release->book, release->files, TRUE, &release->mistake);
  return release;
}

static const Release *this_release(void) {
  static GOnce once = G_ONCE_INIT;
  return g_once(&once, load_release, NULL);
}

static gboolean has_released_rules(const Recipe *recipe) {
  const GPtrArray *files = recipe->builtin_rules;
  if (files->len == 0)
    return TRUE;
  const GPtrArray *released = this_release()->files;
  gboolean same = files->len == released->len;
  for (guint i = 0; same && i < files->len; i++) {
    const TextFile *file = files->pdata[i], *original = released->pdata[i];
    same = g_str_equal(file->name, original->name) && g_str_equal(file->text, original->text);
  }
  return same;
}

gboolean recipe_has_foreign_rules(const Recipe *recipe) {
  return recipe->user_rules->len > 0 || recipe->disabled->len > 0 || recipe->skipped_step != 0 ||
         program_text_recognize(recipe->source->text) || !has_released_rules(recipe);
}

static RuleBook *load_builtin_rules(const Recipe *recipe, GError **error) {
  if (recipe != NULL && !has_released_rules(recipe)) {
    g_autoptr(RuleBook) book = compiler_rule_book_new();
    return load_files(book, recipe->builtin_rules, TRUE, error) ? g_steal_pointer(&book) : NULL;
  }
  const Release *release = this_release();
  if (release->mistake == NULL)
    return rule_book_new_from(release->book);
  g_propagate_error(error, g_error_copy(release->mistake));
  return NULL;
}

RuleBook *recipe_load_rules(const Recipe *recipe, GError **error) {
  g_autoptr(RuleBook) book = load_builtin_rules(recipe, error);
  if (book == NULL || (recipe != NULL && !apply_recipe(book, recipe, error)))
    return NULL;
  return g_steal_pointer(&book);
}
