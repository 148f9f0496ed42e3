/* A recipe as bytes: a little-endian GVariant a{sv}. docs/trace-format.md lists its keys. A reader
 * ignores keys that it does not know. */
#include "core/base/error.h"
#include "core/base/variant.h"
#include "core/program/recipe.h"

static GVariant *to_little_endian(GVariant *variant) {
  return G_BYTE_ORDER == G_LITTLE_ENDIAN ? g_variant_ref(variant) : g_variant_byteswap(variant);
}

static GList *sorted_keys(GHashTable *table) {
  return g_list_sort(g_hash_table_get_keys(table), (GCompareFunc)g_strcmp0);
}

static void put(GVariantBuilder *fields, const char *key, GVariant *value) {
  g_variant_builder_add(fields, "{sv}", key, value);
}

static void put_text(GVariantBuilder *fields, const char *key, const char *text) {
  if (text != NULL)
    put(fields, key, text_variant(text));
}

static GVariant *encode_files(const GPtrArray *files) {
  GVariantBuilder list = G_VARIANT_BUILDER_INIT(G_VARIANT_TYPE("a(ss)"));
  for (guint i = 0; i < files->len; i++) {
    const TextFile *file = g_ptr_array_index(files, i);
    g_variant_builder_add(&list, "(ss)", file->name, file->text);
  }
  return g_variant_builder_end(&list);
}

static GVariant *encode_names(const GPtrArray *names) {
  GVariantBuilder list = G_VARIANT_BUILDER_INIT(G_VARIANT_TYPE("as"));
  for (guint i = 0; i < names->len; i++)
    g_variant_builder_add_value(&list, text_variant(g_ptr_array_index(names, i)));
  return g_variant_builder_end(&list);
}

static GVariant *encode_table(GHashTable *table) {
  GVariantBuilder list = G_VARIANT_BUILDER_INIT(G_VARIANT_TYPE("a(ss)"));
  g_autoptr(GList) keys = sorted_keys(table);
  for (GList *key = keys; key != NULL; key = key->next)
    g_variant_builder_add(&list, "(@s@s)", text_variant(key->data),
                          text_variant(g_hash_table_lookup(table, key->data)));
  return g_variant_builder_end(&list);
}

static GVariant *encode_inputs(GHashTable *inputs) {
  GVariantBuilder list = G_VARIANT_BUILDER_INIT(G_VARIANT_TYPE("a(ssmay)"));
  g_autoptr(GList) names = sorted_keys(inputs);
  for (GList *name = names; name != NULL; name = name->next) {
    const InputFile *input = g_hash_table_lookup(inputs, name->data);
    GVariant *npy = input->npy == NULL
                        ? NULL
                        : g_variant_new_from_bytes(G_VARIANT_TYPE_BYTESTRING, input->npy, TRUE);
    g_variant_builder_add(&list, "(@ssm@ay)", text_variant(name->data), input->path, npy);
  }
  return g_variant_builder_end(&list);
}

GBytes *recipe_encode(const Recipe *recipe) {
  GVariantBuilder fields = G_VARIANT_BUILDER_INIT(G_VARIANT_TYPE_VARDICT);
  if (recipe->source != NULL)
    put(&fields, "source", g_variant_new("(ss)", recipe->source->name, recipe->source->text));
  put(&fields, "user-rules", encode_files(recipe->user_rules));
  put(&fields, "builtin-rules", encode_files(recipe->builtin_rules));
  put(&fields, "disabled", encode_names(recipe->disabled));
  put(&fields, "skipped-step", g_variant_new_uint32(recipe->skipped_step));
  put_text(&fields, "stop-after", recipe->stop_after);
  put_text(&fields, "target", recipe->target);
  put_text(&fields, "backend", recipe->backend);
  put_text(&fields, "options", recipe->options);
  put(&fields, "kernel-options", encode_table(recipe->kernel_options));
  put(&fields, "resolved-options", encode_table(recipe->resolved_options));
  put_text(&fields, "resolved-for", recipe->resolved_for);
  put(&fields, "fast-math", g_variant_new_boolean(recipe->fast_math));
  put(&fields, "scalarize", g_variant_new_boolean(recipe->scalarize));
  put(&fields, "decompose", g_variant_new_boolean(recipe->decompose));
  put(&fields, "seed", g_variant_new_uint64(recipe->seed));
  put(&fields, "settings", encode_table(recipe->settings));
  put(&fields, "inputs", encode_inputs(recipe->inputs));
  g_autoptr(GVariant) native = g_variant_ref_sink(g_variant_builder_end(&fields));
  g_autoptr(GVariant) stored = to_little_endian(native);
  return g_variant_get_data_as_bytes(stored);
}

static void decode_files(GVariant *fields, const char *key, GPtrArray *files) {
  g_autoptr(GVariantIter) list = NULL;
  const char *name = NULL;
  const char *text = NULL;
  if (g_variant_lookup(fields, key, "a(ss)", &list))
    while (g_variant_iter_next(list, "(&s&s)", &name, &text))
      g_ptr_array_add(files, text_file_new(name, text));
}

static void decode_names(GVariant *fields, const char *key, GPtrArray *names) {
  g_autoptr(GVariantIter) list = NULL;
  char *name = NULL;
  if (g_variant_lookup(fields, key, "as", &list))
    while (g_variant_iter_next(list, "s", &name))
      g_ptr_array_add(names, name);
}

static void decode_table(GVariant *fields, const char *key, GHashTable *table) {
  g_autoptr(GVariantIter) list = NULL;
  char *name = NULL;
  char *value = NULL;
  if (g_variant_lookup(fields, key, "a(ss)", &list))
    while (g_variant_iter_next(list, "(ss)", &name, &value))
      g_hash_table_insert(table, name, value);
}

static void decode_inputs(GVariant *fields, Recipe *recipe) {
  g_autoptr(GVariantIter) list = NULL;
  const char *name = NULL;
  const char *path = NULL;
  GVariant *npy = NULL;
  if (!g_variant_lookup(fields, "inputs", "a(ssmay)", &list))
    return;
  while (g_variant_iter_loop(list, "(&s&sm@ay)", &name, &path, &npy)) {
    g_autoptr(GBytes) bytes = npy != NULL ? g_variant_get_data_as_bytes(npy) : NULL;
    recipe_set_input(recipe, name, path, bytes);
  }
}

Recipe *recipe_decode(GBytes *bytes, GError **error) {
  g_autoptr(GVariant) stored =
      g_variant_ref_sink(g_variant_new_from_bytes(G_VARIANT_TYPE_VARDICT, bytes, FALSE));
  if (!g_variant_is_normal_form(stored)) {
    fail(error, ERROR_INPUT, "the kernel's source and options are damaged");
    return NULL;
  }
  g_autoptr(GVariant) fields = to_little_endian(stored);
  Recipe *recipe = recipe_new();
  const char *name = NULL;
  const char *text = NULL;
  if (g_variant_lookup(fields, "source", "(&s&s)", &name, &text))
    recipe_set_source(recipe, name, text);
  decode_files(fields, "user-rules", recipe->user_rules);
  decode_files(fields, "builtin-rules", recipe->builtin_rules);
  decode_names(fields, "disabled", recipe->disabled);
  g_variant_lookup(fields, "skipped-step", "u", &recipe->skipped_step);
  g_variant_lookup(fields, "stop-after", "s", &recipe->stop_after);
  g_variant_lookup(fields, "target", "s", &recipe->target);
  g_variant_lookup(fields, "backend", "s", &recipe->backend);
  g_variant_lookup(fields, "options", "s", &recipe->options);
  decode_table(fields, "kernel-options", recipe->kernel_options);
  decode_table(fields, "resolved-options", recipe->resolved_options);
  g_variant_lookup(fields, "resolved-for", "s", &recipe->resolved_for);
  g_variant_lookup(fields, "fast-math", "b", &recipe->fast_math);
  g_variant_lookup(fields, "scalarize", "b", &recipe->scalarize);
  g_variant_lookup(fields, "decompose", "b", &recipe->decompose);
  g_variant_lookup(fields, "seed", "t", &recipe->seed);
  decode_table(fields, "settings", recipe->settings);
  decode_inputs(fields, recipe);
  return recipe;
}
