/* The rule book of a recipe. */
#include "core/base/file.h"
#include "core/compiler/pipeline/compile.h"
#include "core/compiler/pipeline/program_text.h"
#include "core/compiler/pipeline/vocabulary.h"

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
  RuleBook *book = rule_book_new(compiler_helpers);
  rule_book_add_facts(book, compiler_facts);
  return book;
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

char *recipe_renew_rules(Recipe *recipe) {
  g_autoptr(RuleBook) old = load_builtin_rules(recipe, NULL);
  guint n_passes = 0;
  if (old != NULL && rule_book_passes(old, &n_passes) != NULL && n_passes > 0)
    return NULL;
  g_ptr_array_set_size(recipe->builtin_rules, 0);
  builtin_rule_files(recipe->builtin_rules);
  GString *note =
      g_string_new("its built-in rules do not suit this release, whose own are used instead");
  if (recipe->user_rules->len > 0)
    g_string_append(note, ", with the user's rules that it holds");
  g_autoptr(RuleBook) book = load_builtin_rules(NULL, NULL);
  gboolean has_all = book != NULL && load_files(book, recipe->user_rules, FALSE, NULL);
  for (guint i = recipe->disabled->len; has_all && i-- > 0;) {
    if (rule_book_find(book, recipe->disabled->pdata[i], NULL) != NULL)
      continue;
    g_string_append_printf(note, "; there is no longer a rule %s to disable",
                           (char *)recipe->disabled->pdata[i]);
    g_ptr_array_remove_index(recipe->disabled, i);
  }
  if (recipe->skipped_step != 0)
    g_string_append_printf(note, "; step %u is another now, and is not skipped",
                           recipe->skipped_step);
  recipe->skipped_step = 0;
  return g_string_free(note, FALSE);
}
