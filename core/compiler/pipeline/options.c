#include "core/compiler/pipeline/options.h"

#include <string.h>

#include "core/base/error.h"
#include "core/base/file.h"
#include "core/base/spelling.h"
#include "core/syntax/source.h"

gboolean recipe_add_rule_file(Recipe *recipe, const char *path, GError **error) {
  g_autofree char *name = g_filename_display_name(path);
  g_autoptr(GBytes) bytes = file_read(path, error);
  g_autoptr(Source) source = bytes != NULL ? source_decode(name, bytes, error) : NULL;
  if (source != NULL)
    g_ptr_array_add(recipe->user_rules, text_file_new(name, source->text));
  return source != NULL;
}

static gboolean take_rules(const char *option, const char *path, gpointer recipe, GError **error) {
  return recipe_add_rule_file(recipe, path, error);
}

static gboolean take_disable(const char *option, const char *names, gpointer data, GError **error) {
  Recipe *recipe = data;
  g_auto(GStrv) list = g_strsplit(names, ",", -1);
  for (GStrv name = list; *name != NULL; name++)
    g_ptr_array_add(recipe->disabled, g_strdup(g_strstrip(*name)));
  return TRUE;
}

static gboolean take_opt(const char *option, const char *list, gpointer data, GError **error) {
  Recipe *recipe = data;
  gsize digits = strspn(list, G_CSET_DIGITS);
  if (digits > 0 && digits < 10 && list[digits] == '=') {
    recipe_set_options_for(recipe, (guint)g_ascii_strtoull(list, NULL, 10), list + digits + 1);
  } else {
    g_free(recipe->options);
    recipe->options = g_strdup(list);
  }
  return TRUE;
}

static gboolean take_seed(const char *option, const char *text, gpointer data, GError **error) {
  Recipe *recipe = data;
  recipe->seed_given = TRUE;
  return g_ascii_string_to_unsigned(text, 10, 0, G_MAXUINT64, &recipe->seed, NULL) ||
         fail(error, ERROR_INPUT, "--seed takes a whole number, not '%.60s'", text);
}

static gboolean take_skip_step(const char *option, const char *text, gpointer data,
                               GError **error) {
  Recipe *recipe = data;
  guint64 step = 0;
  if (!g_ascii_string_to_unsigned(text, 10, 0, G_MAXINT32, &step, NULL))
    return fail(error, ERROR_INPUT, "--skip-step takes a whole number, not '%.60s'", text);
  recipe->skipped_step = (guint32)step;
  return TRUE;
}

static gboolean take_set(const char *option, const char *text, gpointer data, GError **error) {
  Recipe *recipe = data;
  const char *equals = strrchr(text, '=');
  if (equals == NULL ||
      !g_ascii_string_to_signed(equals + 1, 10, G_MININT64, G_MAXINT64, NULL, NULL))
    return fail(error, ERROR_INPUT, "--set takes NAME=INTEGER, not '%.60s'", text);
  g_hash_table_insert(recipe->settings, g_strndup(text, (gsize)(equals - text)),
                      g_strdup(equals + 1));
  return TRUE;
}

static gboolean take_input(const char *option, const char *text, gpointer recipe, GError **error) {
  const char *equals = strchr(text, '=');
  if (equals == NULL)
    return fail(error, ERROR_INPUT, "--input takes NAME=FILE.npy, not '%.60s'", text);
  g_autofree char *name = g_strndup(text, (gsize)(equals - text));
  g_autoptr(GBytes) npy = file_read(equals + 1, error);
  if (npy != NULL)
    recipe_set_input(recipe, name, equals + 1, npy);
  return npy != NULL;
}

/* Arguments are taken as bytes, as file names are, so that they do not depend on the locale. */
#define CALLBACK(function) G_OPTION_FLAG_FILENAME, G_OPTION_ARG_CALLBACK, (gpointer)(function)

static GOptionGroup *options_without_files(Recipe *recipe) {
  const GOptionEntry entries[] = {
      {"disable", 0, CALLBACK(take_disable), "Turn a rule off; may repeat", "RULE"},
      {"skip-step", 0, CALLBACK(take_skip_step), "Leave out one firing", "N"},
      {"fast-math", 0, 0, G_OPTION_ARG_NONE, &recipe->fast_math,
       "Allow float rules that are wrong at NaN, infinity or -0"},
      {"stop-after", 0, 0, G_OPTION_ARG_FILENAME, &recipe->stop_after, "Stop after a pass", "PASS"},
      {"scalarize", 0, 0, G_OPTION_ARG_NONE, &recipe->scalarize, "Do arithmetic lane by lane"},
      {"decompose", 0, 0, G_OPTION_ARG_NONE, &recipe->decompose,
       "Compute exp2, log2, sin and pow in plain arithmetic"},
      {"target", 0, 0, G_OPTION_ARG_FILENAME, &recipe->target, "What to lower for", "NAME"},
      {"backend", 0, 0, G_OPTION_ARG_FILENAME, &recipe->backend,
       "What runs it: llvm, interp, c, opencl, cuda or all", "NAME"},
      {"opt", 0, CALLBACK(take_opt),
       "auto, none, search or a list like upcast:0:4,unroll:0:4; N= for one kernel", "[N=]LIST"},
      {"set", 0, CALLBACK(take_set), "Give a Variable its value", "NAME=INT"},
      {"seed", 0, CALLBACK(take_seed), "Seed the other inputs, and rand", "N"},
      {NULL},
  };
  GOptionGroup *group =
      g_option_group_new("compile", "Compiling:", "Show the options for compiling", recipe, NULL);
  g_option_group_add_entries(group, entries);
  return group;
}

GOptionGroup *recipe_option_group(Recipe *recipe) {
  const GOptionEntry entries[] = {
      {"rules", 0, CALLBACK(take_rules), "Add the rules of a file; may repeat", "FILE"},
      {"input", 0, CALLBACK(take_input), "Give an input its data", "NAME=FILE.npy"},
      {NULL},
  };
  GOptionGroup *group = options_without_files(recipe);
  g_option_group_add_entries(group, entries);
  return group;
}

gboolean recipe_parse_options(Recipe *recipe, const char *options, GError **error) {
  g_autofree char *line = g_strconcat("uopviz ", options, NULL);
  g_auto(GStrv) words = NULL;
  g_autoptr(GOptionContext) context = g_option_context_new(NULL);
  g_option_context_set_help_enabled(context, FALSE);
  g_option_context_set_main_group(context, options_without_files(recipe));
  return g_shell_parse_argv(line, NULL, &words, error) &&
         g_option_context_parse_strv(context, &words, error);
}

gboolean recipe_take_commented_options(Recipe *recipe, GError **error) {
  static const char marker[] = "\n# options: ";
  const char *found = strstr(recipe->source->text, marker);
  const char *start = found != NULL ? found + strlen(marker) : "";
  g_autofree char *options = g_strndup(start, strcspn(start, "\n"));
  return recipe_parse_options(recipe, options, error);
}

/* Examples */

GStrv example_names(void) {
  GStrv names = data_folder_list("examples");
  for (GStrv name = names; *name != NULL; name++)
    (*name)[strcspn(*name, ".")] = '\0';
  return names;
}

char *example_description(const char *name) {
  g_autofree char *path = g_strdup_printf("examples/%s.uop", name);
  g_autoptr(GBytes) bytes = data_file_read(path);
  const char *text = g_bytes_get_data(bytes, NULL);
  text += strspn(text, "# ");
  return g_strndup(text, strcspn(text, "\n"));
}

static void fail_unknown_example(const char *name, GError **error) {
  Spelling spelling = {.typed = name};
  g_auto(GStrv) names = example_names();
  for (GStrv known = names; *known != NULL; known++)
    spelling_offer(&spelling, *known);
  g_autofree char *hint = spelling_hint(&spelling);
  fail(error, ERROR_INPUT, "there is no example '%.60s' (see --list examples)%s", name, hint);
}

Recipe *example_recipe(const char *name, GError **error) {
  g_autofree char *path = g_strdup_printf("examples/%s.uop", name);
  g_autoptr(GBytes) bytes = data_file_read(path);
  if (bytes == NULL) {
    fail_unknown_example(name, error);
    return NULL;
  }
  const char *text = g_bytes_get_data(bytes, NULL);
  g_autoptr(Recipe) recipe = recipe_new();
  recipe_set_source(recipe, strchr(path, '/') + 1, text);
  return recipe_take_commented_options(recipe, error) ? g_steal_pointer(&recipe) : NULL;
}
