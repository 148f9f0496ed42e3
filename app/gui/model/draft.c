#include "app/gui/model/draft.h"

Draft *draft_new(const Recipe *recipe) {
  Draft *draft = g_new0(Draft, 1);
  draft->recipe = recipe_copy(recipe);
  draft->original = recipe_copy(recipe);
  draft->paths = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
  draft->filed = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
  draft->unsaved = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
  return draft;
}

void draft_free(Draft *draft) {
  recipe_free(draft->recipe);
  recipe_free(draft->original);
  g_clear_pointer(&draft->traced, recipe_free);
  g_hash_table_unref(draft->paths);
  g_hash_table_unref(draft->filed);
  g_hash_table_unref(draft->unsaved);
  g_free(draft);
}

void draft_adopt(Draft *draft, const Recipe *resolved) {
  recipe_free(draft->recipe);
  recipe_free(draft->original);
  draft->recipe = recipe_copy(resolved);
  draft->original = recipe_copy(resolved);
}

void draft_forget_edits(Draft *draft) {
  g_hash_table_remove_all(draft->filed);
  g_clear_pointer(&draft->traced, recipe_free);
}

char *draft_title(const Draft *draft, const char *name) {
  const char *path = g_hash_table_lookup(draft->paths, name);
  return path != NULL ? g_filename_display_basename(path) : g_path_get_basename(name);
}

static TextFile *find_among(GPtrArray *files, const char *name) {
  for (guint i = 0; i < files->len; i++)
    if (g_str_equal(((TextFile *)files->pdata[i])->name, name))
      return files->pdata[i];
  return NULL;
}

static TextFile *find_text(const Recipe *recipe, const char *name) {
  if (g_str_equal(recipe->source->name, name))
    return recipe->source;
  TextFile *file = find_among(recipe->user_rules, name);
  return file != NULL ? file : find_among(recipe->builtin_rules, name);
}

/* Empty if there is none. */
static const char *text_in(const Recipe *recipe, const char *name) {
  const TextFile *file = find_text(recipe, name);
  return file != NULL ? file->text : "";
}

const TextFile *draft_find_text(const Draft *draft, const char *name) {
  return find_text(draft->recipe, name);
}

static void add_names(GStrvBuilder *names, const GPtrArray *files) {
  for (guint i = 0; i < files->len; i++)
    g_strv_builder_add(names, ((TextFile *)files->pdata[i])->name);
}

GStrv draft_list_rule_files(const Draft *draft) {
  g_autoptr(GStrvBuilder) names = g_strv_builder_new();
  add_names(names, draft->recipe->user_rules);
  if (draft->recipe->user_rules->len == 0)
    g_strv_builder_add(names, "my.rules");
  add_names(names, draft->recipe->builtin_rules);
  return g_strv_builder_end(names);
}

const TextFile *draft_locate(const Draft *draft, const char *message, Position *position) {
  g_autoptr(GRegex) pattern = g_regex_new("^(.+?):(\\d{1,9}):(\\d{1,9}): ", 0, 0, NULL);
  g_autoptr(GMatchInfo) match = NULL;
  if (!g_regex_match(pattern, message, 0, &match))
    return NULL;
  g_auto(GStrv) parts = g_match_info_fetch_all(match);
  position->line = (guint)g_ascii_strtoull(parts[2], NULL, 10);
  position->column = (guint)g_ascii_strtoull(parts[3], NULL, 10);
  return draft_find_text(draft, parts[1]);
}

static void replace_string(char **field, const char *value) {
  char *copy = g_strdup(value);
  g_free(*field);
  *field = copy;
}

gboolean draft_is_edited(const Draft *draft, const char *name) {
  const char *filed = g_hash_table_lookup(draft->filed, name);
  const TextFile *file = find_text(draft->recipe, name);
  return filed != NULL && file != NULL && !g_str_equal(filed, file->text);
}

static void list_unsaved(Draft *draft) {
  g_hash_table_remove_all(draft->unsaved);
  g_autoptr(GList) names = g_hash_table_get_keys(draft->filed);
  for (const GList *link = names; link != NULL; link = link->next) {
    const char *name = link->data;
    gboolean is_traced = draft->traced != NULL &&
                         g_str_equal(text_in(draft->traced, name), text_in(draft->recipe, name));
    if (draft_is_edited(draft, name) && !is_traced)
      g_hash_table_add(draft->unsaved, g_strdup(name));
  }
}

static gboolean replace_text(Recipe *recipe, const char *name, const char *text) {
  TextFile *file = find_text(recipe, name);
  if (file != NULL && g_str_equal(file->text, text))
    return FALSE;
  if (file != NULL)
    replace_string(&file->text, text);
  else
    g_ptr_array_add(recipe->user_rules, text_file_new(name, text));
  /* The steps are about to be renumbered. */
  recipe->skipped_step = 0;
  return TRUE;
}

gboolean draft_edit_text(Draft *draft, const char *name, const char *text) {
  if (!g_hash_table_contains(draft->filed, name))
    g_hash_table_insert(draft->filed, g_strdup(name), g_strdup(text_in(draft->recipe, name)));
  gboolean is_new = replace_text(draft->recipe, name, text);
  list_unsaved(draft);
  return is_new;
}

void draft_set_text(Draft *draft, const char *name, const char *text) {
  if (g_hash_table_contains(draft->filed, name))
    g_hash_table_insert(draft->filed, g_strdup(name), g_strdup(text));
  replace_text(draft->recipe, name, text);
  list_unsaved(draft);
}

void draft_rename_kernel(Draft *draft, const char *name) {
  g_hash_table_remove(draft->filed, draft->recipe->source->name);
  Recipe *recipes[] = {draft->recipe, draft->original, draft->traced};
  for (guint i = 0; i < G_N_ELEMENTS(recipes) && recipes[i] != NULL; i++)
    replace_string(&recipes[i]->source->name, name);
  list_unsaved(draft);
}

void draft_note_traced(Draft *draft, const Recipe *recipe) {
  g_clear_pointer(&draft->traced, recipe_free);
  draft->traced = recipe_copy(recipe);
  list_unsaved(draft);
}

static gboolean is_disabled(const Recipe *recipe, const char *rule) {
  return g_ptr_array_find_with_equal_func(recipe->disabled, rule, g_str_equal, NULL);
}

void draft_disable_rule(Draft *draft, const char *rule) {
  if (!is_disabled(draft->recipe, rule))
    g_ptr_array_add(draft->recipe->disabled, g_strdup(rule));
  draft->recipe->skipped_step = 0;
}

void draft_retarget(Draft *draft, const char *target, const char *backend, const char *options) {
  replace_string(&draft->recipe->target, target);
  replace_string(&draft->recipe->backend, backend);
  replace_string(&draft->recipe->options, options);
  g_hash_table_remove_all(draft->recipe->kernel_options);
  draft->recipe->skipped_step = 0;
}

Recipe *draft_replace(Draft *draft, const Recipe *recipe) {
  Recipe *earlier = draft->recipe;
  draft->recipe = recipe_copy(recipe);
  list_unsaved(draft);
  return earlier;
}

static void describe_text(const Draft *draft, const TextFile *file, GPtrArray *parts) {
  if (g_str_equal(text_in(draft->original, file->name), file->text))
    return;
  g_autofree char *name = draft_title(draft, file->name);
  gboolean is_added = find_text(draft->original, file->name) == NULL &&
                      g_hash_table_contains(draft->paths, file->name);
  g_ptr_array_add(parts, g_strdup_printf("%s %s", name, is_added ? "added" : "edited"));
}

static void describe_choice(const char *what, const char *now, const char *before,
                            GPtrArray *parts) {
  if (now != NULL && g_strcmp0(now, before) != 0)
    g_ptr_array_add(parts, g_strdup_printf("%s %s", what, now));
}

/* Those of either table, sorted. A key that both have comes once. */
static GList *keys_of_both(GHashTable *now, GHashTable *before) {
  GList *keys = g_hash_table_get_keys(now);
  g_autoptr(GList) earlier = g_hash_table_get_keys(before);
  for (const GList *key = earlier; key != NULL; key = key->next)
    if (!g_hash_table_contains(now, key->data))
      keys = g_list_prepend(keys, key->data);
  return g_list_sort(keys, (GCompareFunc)g_strcmp0);
}

static void describe_options(const Recipe *now, const Recipe *before, GPtrArray *parts) {
  const char *options = now->options != NULL ? now->options : "auto";
  describe_choice("options", options, before->options != NULL ? before->options : "auto", parts);
  g_autoptr(GList) kernels = keys_of_both(now->kernel_options, before->kernel_options);
  for (const GList *kernel = kernels; kernel != NULL; kernel = kernel->next) {
    g_autofree char *what = g_strdup_printf("kernel %s with", (const char *)kernel->data);
    const char *own = g_hash_table_lookup(now->kernel_options, kernel->data);
    describe_choice(what, own != NULL ? own : options,
                    g_hash_table_lookup(before->kernel_options, kernel->data), parts);
  }
  if (!now->fast_math != !before->fast_math)
    g_ptr_array_add(parts, g_strdup(now->fast_math ? "fast math" : "without fast math"));
}

static gboolean is_same_array(const InputFile *a, const InputFile *b) {
  return a != NULL && b != NULL && g_str_equal(a->path, b->path) &&
         (a->npy == b->npy || (a->npy != NULL && b->npy != NULL && g_bytes_equal(a->npy, b->npy)));
}

static void describe_data(const Recipe *now, const Recipe *before, GPtrArray *parts) {
  if (now->seed != before->seed)
    g_ptr_array_add(parts, g_strdup_printf("seed %" G_GUINT64_FORMAT, now->seed));
  g_autoptr(GList) variables = keys_of_both(now->settings, before->settings);
  for (const GList *name = variables; name != NULL; name = name->next) {
    const char *value = g_hash_table_lookup(now->settings, name->data);
    if (g_strcmp0(value, g_hash_table_lookup(before->settings, name->data)) != 0)
      g_ptr_array_add(parts,
                      g_strconcat(name->data, value != NULL ? " = " : " unset", value, NULL));
  }
  g_autoptr(GList) buffers = keys_of_both(now->inputs, before->inputs);
  for (const GList *name = buffers; name != NULL; name = name->next) {
    const InputFile *file = g_hash_table_lookup(now->inputs, name->data);
    g_autofree char *base = file != NULL ? g_filename_display_basename(file->path) : NULL;
    if (!is_same_array(file, g_hash_table_lookup(before->inputs, name->data)))
      g_ptr_array_add(parts,
                      g_strconcat(name->data, file != NULL ? " from " : " random", base, NULL));
  }
}

char *draft_describe(const Draft *draft) {
  const Recipe *now = draft->recipe;
  const Recipe *before = draft->original;
  g_autoptr(GPtrArray) parts = g_ptr_array_new_null_terminated(0, g_free, TRUE);
  for (guint i = 0; i < now->disabled->len; i++)
    if (!is_disabled(before, now->disabled->pdata[i]))
      g_ptr_array_add(parts, g_strconcat("without ", now->disabled->pdata[i], NULL));
  if (now->skipped_step != 0 && now->skipped_step != before->skipped_step)
    g_ptr_array_add(parts, g_strdup_printf("without step %u", now->skipped_step));
  describe_text(draft, now->source, parts);
  for (guint i = 0; i < now->user_rules->len; i++)
    describe_text(draft, now->user_rules->pdata[i], parts);
  for (guint i = 0; i < now->builtin_rules->len; i++)
    describe_text(draft, now->builtin_rules->pdata[i], parts);
  describe_choice("target", now->target, before->target, parts);
  describe_choice("back end", now->backend, before->backend, parts);
  describe_options(now, before, parts);
  describe_data(now, before, parts);
  return parts->len > 0 ? g_strjoinv(", ", (GStrv)parts->pdata) : NULL;
}
