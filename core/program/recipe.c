#include "core/program/recipe.h"

TextFile *text_file_new(const char *name, const char *text) {
  TextFile *file = g_new(TextFile, 1);
  *file = (TextFile){g_utf8_make_valid(name, -1), g_utf8_make_valid(text, -1)};
  return file;
}

void text_file_free(TextFile *file) {
  g_free(file->name);
  g_free(file->text);
  g_free(file);
}

static void input_file_free(gpointer data) {
  InputFile *input = data;
  g_free(input->path);
  g_clear_pointer(&input->npy, g_bytes_unref);
  g_free(input);
}

Recipe *recipe_new(void) {
  Recipe *recipe = g_new0(Recipe, 1);
  recipe->user_rules = g_ptr_array_new_with_free_func((GDestroyNotify)text_file_free);
  recipe->builtin_rules = g_ptr_array_new_with_free_func((GDestroyNotify)text_file_free);
  recipe->disabled = g_ptr_array_new_with_free_func(g_free);
  recipe->kernel_options = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
  recipe->resolved_options = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
  recipe->settings = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
  recipe->inputs = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, input_file_free);
  return recipe;
}

void recipe_free(Recipe *recipe) {
  g_clear_pointer(&recipe->source, text_file_free);
  g_ptr_array_unref(recipe->user_rules);
  g_ptr_array_unref(recipe->builtin_rules);
  g_ptr_array_unref(recipe->disabled);
  g_free(recipe->stop_after);
  g_free(recipe->target);
  g_free(recipe->backend);
  g_free(recipe->options);
  g_hash_table_unref(recipe->kernel_options);
  g_hash_table_unref(recipe->resolved_options);
  g_free(recipe->resolved_for);
  g_hash_table_unref(recipe->settings);
  g_hash_table_unref(recipe->inputs);
  g_free(recipe);
}

void recipe_set_source(Recipe *recipe, const char *name, const char *text) {
  TextFile *source = text_file_new(name, text);
  g_clear_pointer(&recipe->source, text_file_free);
  recipe->source = source;
}

void recipe_set_input(Recipe *recipe, const char *name, const char *path, GBytes *npy) {
  InputFile *input = g_new(InputFile, 1);
  *input = (InputFile){g_utf8_make_valid(path, -1), npy != NULL ? g_bytes_ref(npy) : NULL};
  g_hash_table_insert(recipe->inputs, g_strdup(name), input);
}

const char *recipe_options_for(const Recipe *recipe, guint kernel) {
  g_autofree char *key = g_strdup_printf("%u", kernel);
  const char *own = g_hash_table_lookup(recipe->resolved_options, key);
  own = own != NULL ? own : g_hash_table_lookup(recipe->kernel_options, key);
  if (own != NULL)
    return own;
  return recipe->options != NULL ? recipe->options : "auto";
}

void recipe_set_options_for(Recipe *recipe, guint kernel, const char *options) {
  g_hash_table_insert(recipe->kernel_options, g_strdup_printf("%u", kernel), g_strdup(options));
  g_hash_table_remove_all(recipe->resolved_options);
}

static void add_to_checksum(GChecksum *checksum, const char *text) {
  text = text != NULL ? text : "";
  g_checksum_update(checksum, (const guchar *)text, (gssize)strlen(text) + 1);
}

/* Rules count too: they can change a kernel's loops, and so which options fit it. */
static char *fingerprint(const Recipe *recipe) {
  g_autoptr(GChecksum) checksum = g_checksum_new(G_CHECKSUM_MD5);
  add_to_checksum(checksum, recipe->source != NULL ? recipe->source->text : NULL);
  add_to_checksum(checksum, recipe->target);
  add_to_checksum(checksum, recipe->options);
  g_autoptr(GList) kernels =
      g_list_sort(g_hash_table_get_keys(recipe->kernel_options), (GCompareFunc)g_strcmp0);
  for (GList *kernel = kernels; kernel != NULL; kernel = kernel->next) {
    add_to_checksum(checksum, kernel->data);
    add_to_checksum(checksum, g_hash_table_lookup(recipe->kernel_options, kernel->data));
  }
  for (guint i = 0; i < recipe->user_rules->len; i++)
    add_to_checksum(checksum, ((const TextFile *)recipe->user_rules->pdata[i])->text);
  for (guint i = 0; i < recipe->disabled->len; i++)
    add_to_checksum(checksum, recipe->disabled->pdata[i]);
  g_autofree char *flags = g_strdup_printf("%u %d %d", recipe->skipped_step, recipe->fast_math != 0,
                                           recipe->scalarize != 0);
  add_to_checksum(checksum, flags);
  return g_strdup(g_checksum_get_string(checksum));
}

void recipe_refresh_resolved(Recipe *recipe) {
  char *current = fingerprint(recipe);
  if (g_strcmp0(current, recipe->resolved_for) != 0)
    g_hash_table_remove_all(recipe->resolved_options);
  g_free(recipe->resolved_for);
  recipe->resolved_for = current;
}

/* Combining */

static void overlay_text(char **text, const char *change) {
  if (change != NULL) {
    g_free(*text);
    *text = g_strdup(change);
  }
}

/* A file replaces an earlier one of the same name. */
static void overlay_files(GPtrArray *files, const GPtrArray *changes) {
  guint earlier = files->len;
  for (guint i = 0; i < changes->len; i++) {
    const TextFile *change = g_ptr_array_index(changes, i);
    guint at = 0;
    while (at < earlier && !g_str_equal(((TextFile *)files->pdata[at])->name, change->name))
      at++;
    if (at < earlier)
      overlay_text(&((TextFile *)files->pdata[at])->text, change->text);
    else
      g_ptr_array_add(files, text_file_new(change->name, change->text));
  }
}

static void overlay_entry(gpointer key, gpointer value, gpointer table) {
  g_hash_table_insert(table, g_strdup(key), g_strdup(value));
}

static void overlay_input(gpointer name, gpointer value, gpointer recipe) {
  const InputFile *input = value;
  recipe_set_input(recipe, name, input->path, input->npy);
}

void recipe_overlay_rule_files(Recipe *recipe, const Recipe *changes) {
  overlay_files(recipe->user_rules, changes->user_rules);
  overlay_files(recipe->builtin_rules, changes->builtin_rules);
}

void recipe_overlay(Recipe *recipe, const Recipe *changes) {
  if (changes->source != NULL)
    recipe_set_source(recipe, changes->source->name, changes->source->text);
  recipe_overlay_rule_files(recipe, changes);
  for (guint i = 0; i < changes->disabled->len; i++)
    g_ptr_array_add(recipe->disabled, g_strdup(g_ptr_array_index(changes->disabled, i)));
  overlay_text(&recipe->stop_after, changes->stop_after);
  overlay_text(&recipe->target, changes->target);
  overlay_text(&recipe->backend, changes->backend);
  overlay_text(&recipe->options, changes->options);
  if (changes->options != NULL)
    g_hash_table_remove_all(recipe->kernel_options);
  g_hash_table_foreach(changes->kernel_options, overlay_entry, recipe->kernel_options);
  overlay_text(&recipe->resolved_for, changes->resolved_for);
  g_hash_table_foreach(changes->resolved_options, overlay_entry, recipe->resolved_options);
  g_hash_table_foreach(changes->settings, overlay_entry, recipe->settings);
  g_hash_table_foreach(changes->inputs, overlay_input, recipe);
  recipe->fast_math |= changes->fast_math;
  recipe->scalarize |= changes->scalarize;
  recipe->decompose |= changes->decompose;
  recipe->skipped_step = changes->skipped_step != 0 ? changes->skipped_step : recipe->skipped_step;
  recipe->seed = changes->seed != 0 || changes->seed_given ? changes->seed : recipe->seed;
  recipe->seed_given |= changes->seed_given;
}

Recipe *recipe_copy(const Recipe *recipe) {
  Recipe *copy = recipe_new();
  recipe_overlay(copy, recipe);
  return copy;
}
