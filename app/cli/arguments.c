#include "app/cli/arguments.h"

#include "app/cli/destination.h"
#include "app/cli/usage.h"
#include "core/base/error.h"
#include "core/compiler/pipeline/options.h"

static const struct {
  const char *option, *subject;
  guint fewest_files, most_files;
  const char *help;
} actions[N_ACTIONS] = {
    [ACTION_WINDOW] = {"", NULL, 0, 1},
    [ACTION_TRACE] = {"trace", NULL, 1, 1, "Record or load a trace, and export it"},
    [ACTION_RUN] = {"run", NULL, 1, 1, "Compile, run and time"},
    [ACTION_EMIT] = {"emit", "WHAT", 1, 1,
                     "Print source, loops, uops, linear, llvm, asm, c, opencl, ptx, glsl or nir"},
    [ACTION_SIMPLIFY] = {"simplify", NULL, 1, 1, "Print a kernel of Variables, simplified"},
    [ACTION_BISECT] = {"bisect", NULL, 1, 1, "Name the first firing that changed a value"},
    [ACTION_HISTORY] = {"history", "NODE", 1, 1, "List the firings that made a node"},
    [ACTION_WHY_NOT] = {"why-not", "RULE", 1, 1, "Explain why a rule did not fire"},
    [ACTION_VALUES] = {"values", NULL, 1, 1, "Show each node's value at a step"},
    [ACTION_FIND] = {"find", "QUERY", 1, 1, "List the steps that a breakpoint would stop at"},
    [ACTION_PROVE] = {"prove", NULL, 0, 1,
                      "Prove or refute a file's rules, the built-in ones, or those under --source"},
    [ACTION_REDUCE] = {"reduce", NULL, 1, 1, "Shrink a failing kernel"},
    [ACTION_DIFF] = {"diff", NULL, 2, 2,
                     "Show which kernels of two traces differ, and where they part"},
    [ACTION_STATS] = {"stats", NULL, 1, 1, "Count firings and time by pass and by rule"},
    [ACTION_LIST] =
        {"list", "WHAT", 0, 1,
         "List a file's kernels, options or rules, or our rules, passes, targets, backends or examples"},
    [ACTION_VERSION] = {"version", NULL, 0, 0, "Print the version"},
};

const char *action_name(Action action) {
  return actions[action].option;
}

void arguments_free(Arguments *arguments) {
  g_free(arguments->subject);
  g_strfreev(arguments->files);
  recipe_free(arguments->recipe);
  g_free(arguments->output);
  g_free(arguments->format);
  g_free(arguments->save);
  g_free(arguments->source_tree);
  g_free(arguments->profile);
  g_free(arguments->kernel);
  g_strfreev(arguments->command);
  g_strfreev(arguments->at);
  g_ptr_array_unref(arguments->given);
  g_ptr_array_unref(arguments->inputs);
  g_free(arguments);
}

DocumentSource arguments_source(const Arguments *arguments, guint position) {
  if (position >= g_strv_length(arguments->files))
    return (DocumentSource){.command = (const char *const *)arguments->command};
  return (DocumentSource){arguments->files[position], NULL, arguments->profile,
                          arguments->source_tree};
}

static gboolean take_action(const char *option, const char *subject, gpointer data,
                            GError **error) {
  Arguments *arguments = data;
  if (arguments->action != ACTION_WINDOW)
    return fail(error, ERROR_INPUT, "--%s and %s cannot be combined",
                actions[arguments->action].option, option);
  while (!g_str_equal(actions[arguments->action].option, option + strlen("--")))
    arguments->action++;
  arguments->subject = subject != NULL ? g_utf8_make_valid(subject, -1) : NULL;
  return TRUE;
}

gboolean parse_number(const char *option, const char *text, gint64 *number, GError **error) {
  return g_ascii_string_to_signed(text + (text[0] == '%'), 10, 0, G_MAXINT32, number, NULL) ||
         fail(error, ERROR_INPUT, "%s takes a whole number from 0 up, not '%.60s'", option, text);
}

static gboolean take_number(const char *option, const char *text, gpointer data, GError **error) {
  Arguments *arguments = data;
  const struct {
    const char *option;
    gint64 *number, least;
  } numbers[] = {
      {"--step", &arguments->step, 0},       {"--node", &arguments->node, 0},
      {"--repeat", &arguments->repeat, 1},   {"--threads", &arguments->threads, 1},
      {"--timeout", &arguments->timeout, 1}, {"--budget", &arguments->budget, 1},
  };
  gsize i = 0;
  while (!g_str_equal(numbers[i].option, option))
    i++;
  return parse_number(option, text, numbers[i].number, error) &&
         (*numbers[i].number >= numbers[i].least ||
          fail(error, ERROR_INPUT, "%s must be at least 1", option));
}

static void add_actions(GOptionGroup *group) {
  for (Action action = ACTION_TRACE; action < N_ACTIONS; action++) {
    GOptionFlags flags =
        actions[action].subject != NULL ? G_OPTION_FLAG_FILENAME : G_OPTION_FLAG_NO_ARG;
    const GOptionEntry entries[] = {{actions[action].option, 0, flags, G_OPTION_ARG_CALLBACK,
                                     (gpointer)take_action, actions[action].help,
                                     actions[action].subject},
                                    {NULL}};
    g_option_group_add_entries(group, entries);
  }
}

#define NUMBER G_OPTION_FLAG_FILENAME, G_OPTION_ARG_CALLBACK, (gpointer)take_number
#define TEXT(field) 0, G_OPTION_ARG_FILENAME, &arguments->field
#define SWITCH(field) 0, G_OPTION_ARG_NONE, &arguments->field

static GOptionGroup *main_group(Arguments *arguments) {
  const GOptionEntry entries[] = {
      {"record", 0, SWITCH(record),
       "In place of FILE, run the command after -- and take its trace"},
      {"profile", 0, TEXT(profile), "Add the timings that another compiler saved with its trace",
       "FILE"},
      {"output", 'o', TEXT(output), "Write here instead of to standard output", "OUT"},
      {"format", 0, TEXT(format), "uoptrace, json, txt, html, chrome, dot, svg, png or pdf",
       "FORMAT"},
      {"json", 0, SWITCH(json), "Answer in JSON"},
      {"step", 0, NUMBER, "The step to show; 0 is the input", "N"},
      {"kernel", 0, TEXT(kernel), "Only the kernel of this number, from 0, or name", "N|NAME"},
      {"node", 0, NUMBER, "The node that --why-not asks about", "N"},
      {"at", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &arguments->at,
       "For --values, a variable's or a loop's value; may repeat", "NAME=INT"},
      {"timings", 0, SWITCH(timings), "Export how long each pass took"},
      {"dark", 0, SWITCH(dark), "Export a picture in the dark style"},
      {"focus", 0, SWITCH(focus), "Export only the neighbourhood of the change"},
      {"no-inputs", 0, SWITCH(without_inputs), "Leave the --input data out of a saved trace"},
      {"source", 0, TEXT(source_tree), "The checkout of the compiler that wrote the trace", "DIR"},
      {"save", 0, TEXT(save), "Save the result of --run", "FILE.npy"},
      {"check", 0, SWITCH(check), "Compare the result with the reference evaluator's"},
      {"why-slow", 0, SWITCH(why_slow), "Give each kernel's time, limit, hottest lines and spills"},
      {"list-values", 0, SWITCH(list_values), "Have the emulator list each instruction's values"},
      {"repeat", 0, NUMBER, "How many runs to time", "N"},
      {"threads", 0, NUMBER, "How many threads to run on", "N"},
      {"budget", 0, NUMBER, "How long --opt search may take", "SECONDS"},
      {"timeout", 0, NUMBER, "When to give up on compiling or running", "SECONDS"},
      {G_OPTION_REMAINING, 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &arguments->files},
      {NULL},
  };
  GOptionGroup *group = g_option_group_new(NULL, NULL, NULL, arguments, NULL);
  add_actions(group);
  g_option_group_add_entries(group, entries);
  return group;
}

gboolean arguments_list_a_file(const Arguments *arguments) {
  return arguments->action == ACTION_LIST &&
         (g_str_equal(arguments->subject, "kernels") ||
          g_str_equal(arguments->subject, "options") ||
          (g_str_equal(arguments->subject, "rules") &&
           (arguments->files[0] != NULL || arguments->command != NULL)));
}

static gboolean check_files(Arguments *arguments, GError **error) {
  if (arguments->files == NULL)
    arguments->files = g_new0(char *, 1);
  guint count = g_strv_length(arguments->files) + (arguments->command != NULL);
  guint fewest = actions[arguments->action].fewest_files;
  guint most = actions[arguments->action].most_files;
  if (arguments->action == ACTION_LIST)
    fewest = most = arguments_list_a_file(arguments);
  if (count < fewest)
    return fail(error, ERROR_INPUT, "--%s needs %s", actions[arguments->action].option,
                most == 2 ? "two files" : "a file");
  guint most_named = most - (arguments->command != NULL && most > 0);
  return g_strv_length(arguments->files) <= most_named ||
         fail(error, ERROR_INPUT, "'%.200s' is one file too many", arguments->files[most_named]);
}

gboolean arguments_mention(char **argv, const char *option) {
  for (char **word = argv + 1; *word != NULL && !g_str_equal(*word, "--"); word++)
    if (g_str_equal(*word, option))
      return TRUE;
  return FALSE;
}

/* Returns the words that are ours. */
static GStrv take_command(Arguments *arguments, char **argv) {
  GStrv words = g_strdupv(argv), end = words;
  while (*end != NULL && !g_str_equal(*end, "--"))
    end++;
  if (*end == NULL || end[1] == NULL || !arguments_mention(argv, "--record"))
    return words;
  arguments->command = g_strdupv(end + 1);
  for (; *end != NULL; end++)
    g_clear_pointer(end, g_free);
  return words;
}

/* GOption keeps no record of which options it met. The words are known to parse. */
static gboolean note_options(Arguments *arguments, char **argv, GError **error) {
  for (GStrv file = arguments->files; *file != NULL; file++)
    g_ptr_array_add(arguments->inputs, g_strdup(*file));
  /* Any word of a command may be its script, or a file that it reads. */
  for (GStrv word = arguments->command; word != NULL && *word != NULL; word++)
    g_ptr_array_add(arguments->inputs, g_strdup(*word));
  for (char **word = argv + 1; *word != NULL && !g_str_equal(*word, "--"); word++) {
    if ((*word)[0] != '-' || (*word)[1] == '\0')
      continue;
    const char *text = g_str_equal(*word, "-o") ? "output" : *word + strspn(*word, "-");
    g_autofree char *name = g_strndup(text, strcspn(text, "="));
    gboolean is_action = g_str_equal(name, actions[arguments->action].option);
    const char *value = text[strlen(name)] == '=' ? text + strlen(name) + 1 : NULL;
    if (value == NULL &&
        (is_action ? actions[arguments->action].subject != NULL : usage_takes_value(name)))
      value = *++word;
    if (!is_action && !usage_note(arguments, name, value, error))
      return FALSE;
  }
  return TRUE;
}

Arguments *arguments_parse(char **argv, GError **error) {
  g_autoptr(Arguments) arguments = g_new(Arguments, 1);
  *arguments = (Arguments){.recipe = recipe_new(),
                           .step = -1,
                           .node = -1,
                           .repeat = -1,
                           .threads = -1,
                           .timeout = -1,
                           .budget = -1,
                           .given = g_ptr_array_new_with_free_func(g_free),
                           .inputs = g_ptr_array_new_with_free_func(g_free)};
  g_autoptr(GOptionContext) context = g_option_context_new("[FILE | --record -- COMMAND...]");
  g_option_context_set_summary(
      context,
      "Shows and debugs the rewrites of a UOp compiler. With no command, opens the window.\n"
      "FILE is a kernel, IR text, a saved trace, a JSON export, another compiler's trace,\n"
      "example:NAME, or - for standard input.");
  g_option_context_set_help_enabled(context, FALSE);
  g_option_context_set_main_group(context, main_group(arguments));
  g_option_context_add_group(context, recipe_option_group(arguments->recipe));
  if (arguments_mention(argv, "--help") || arguments_mention(argv, "-h")) {
    arguments->json = arguments_mention(argv, "--json");
    arguments->action = ACTION_HELP;
    arguments->subject = g_option_context_get_help(context, FALSE, NULL);
    return g_steal_pointer(&arguments);
  }
  g_auto(GStrv) words = take_command(arguments, argv);
  if (arguments->command == NULL && arguments_mention(argv, "--record")) {
    fail(error, ERROR_INPUT, "--record takes a command after --, as in --record -- python3 x.py");
    return NULL;
  }
  if (!g_option_context_parse_strv(context, &words, error) || !check_files(arguments, error) ||
      !note_options(arguments, argv, error) || !destination_choose_content(arguments, error) ||
      !usage_check(arguments, usage_expected_files(arguments), error) ||
      !destination_check(arguments, error))
    return NULL;
  return g_steal_pointer(&arguments);
}
