/* A command line is summed up as the set of things that it does, and each option lists the things
 * that it affects. An option that affects none of them is refused. So is one that the table lacks,
 * which means that a new option works nowhere until someone says where it has an effect. */
#include "app/cli/usage.h"

#include <string.h>

#include "app/document/document.h"
#include "core/base/error.h"

typedef enum {
  ANSWERS = 1 << 0, /* every command but the window */
  OPENS_WINDOW = 1 << 1,
  MAY_TAKE_LONG = 1 << 2,
  READS_RULES = 1 << 3,
  REWRITES = 1 << 4,
  LOWERS = 1 << 5,
  SEARCHES = 1 << 6,
  USES_DATA = 1 << 7,
  RUNS = 1 << 8,
  SHOWS_STEP = 1 << 9,
  PICKS_KERNEL = 1 << 10,
  ASKS_WHY_NOT = 1 << 11,
  SHOWS_VALUES = 1 << 12,
  EXPORTS = 1 << 13,
  LISTS_PASSES = 1 << 14,
  DRAWS = 1 << 15,
  SAVES_TRACE = 1 << 16,
  READS_PICKLE = 1 << 17,
  NEEDS_SOURCE = 1 << 18, /* so it takes one kernel out of another compiler's trace */
  RECORDS = 1 << 19,
  SHOWS_TIMES = 1 << 20,

  COMPILES = READS_RULES | REWRITES | LOWERS,
  READS_FILE = MAY_TAKE_LONG | READS_PICKLE | RECORDS,
  USUAL = ANSWERS | READS_FILE | COMPILES | PICKS_KERNEL,
} Effects;

static const Effects of_action[N_ACTIONS] = {
    [ACTION_WINDOW] =
        OPENS_WINDOW | READS_FILE | COMPILES | USES_DATA | SHOWS_STEP | PICKS_KERNEL | SHOWS_TIMES,
    [ACTION_TRACE] = USUAL | EXPORTS | SHOWS_TIMES,
    [ACTION_RUN] = USUAL | USES_DATA | RUNS | NEEDS_SOURCE,
    [ACTION_EMIT] = USUAL,
    [ACTION_SIMPLIFY] = (USUAL & ~(LOWERS | PICKS_KERNEL)) | NEEDS_SOURCE,
    [ACTION_BISECT] = USUAL | USES_DATA,
    [ACTION_HISTORY] = USUAL | SHOWS_STEP,
    [ACTION_WHY_NOT] = USUAL | ASKS_WHY_NOT,
    [ACTION_VALUES] = USUAL | USES_DATA | SHOWS_STEP | SHOWS_VALUES,
    [ACTION_FIND] = USUAL,
    [ACTION_PROVE] = ANSWERS | MAY_TAKE_LONG,
    [ACTION_REDUCE] = (USUAL & ~(MAY_TAKE_LONG | PICKS_KERNEL)) | USES_DATA | NEEDS_SOURCE,
    [ACTION_DIFF] = USUAL,
    [ACTION_STATS] = USUAL | SHOWS_TIMES,
    [ACTION_LIST] = ANSWERS,
    [ACTION_VERSION] = ANSWERS,
};

static const Effects of_export[N_CONTENTS] = {
    [CONTENT_TRACE] = SAVES_TRACE | SHOWS_STEP | USES_DATA | LISTS_PASSES,
    [CONTENT_TEXT] = LISTS_PASSES,
    [CONTENT_JSON] = LISTS_PASSES,
    [CONTENT_HTML] = SHOWS_STEP,
    [CONTENT_DOT] = SHOWS_STEP,
    [CONTENT_SVG] = SHOWS_STEP | DRAWS,
    [CONTENT_PNG] = SHOWS_STEP | DRAWS,
    [CONTENT_PDF] = SHOWS_STEP | DRAWS,
};

typedef enum {
  SWITCH,
  VALUE,      /* may repeat */
  ONE_VALUE,  /* a second would be lost */
  PATH,       /* of a file to read */
  ONE_PATH,   /* the same, once */
  NAMED_PATH, /* a path after NAME= */
} OptionKind;

typedef struct {
  const char *name;
  OptionKind kind;
  Effects affects;
  const char *purpose; /* completes "it is for" */
} Option;

#define FOR_REWRITING REWRITES, "commands that compile a kernel"
#define FOR_LOWERING LOWERS, "commands that lower a kernel"
#define FOR_DATA USES_DATA, "--run, --bisect, --values, --reduce, --opt search and saved traces"
#define FOR_DRAWING DRAWS, "--trace to svg, png or pdf"
#define FOR_RUNNING RUNS, "--run"

static const Option options[] = {
    {"output", ONE_VALUE, ANSWERS, "commands"},
    {"json", SWITCH, ANSWERS, "commands"},
    {"format", ONE_VALUE, EXPORTS, "--trace"},
    {"step", ONE_VALUE, SHOWS_STEP,
     "the window, pictures, pages, saved traces, --emit uops and loops, --values, --history and --why-not with --node"},
    {"kernel", ONE_VALUE, PICKS_KERNEL,
     "commands that read a trace; --simplify and --reduce take it for another compiler's"},
    {"record", SWITCH, RECORDS, "commands that read a trace"},
    {"profile", ONE_PATH, SHOWS_TIMES,
     "the window, --trace, --stats and --list kernels, of a file"},
    {"node", ONE_VALUE, ASKS_WHY_NOT, "--why-not"},
    {"at", VALUE, SHOWS_VALUES, "--values"},
    {"timings", SWITCH, LISTS_PASSES, "--trace to txt or json"},
    {"dark", SWITCH, FOR_DRAWING},
    {"focus", SWITCH, FOR_DRAWING},
    {"no-inputs", SWITCH, SAVES_TRACE, "saving a .uoptrace"},
    {"source", ONE_VALUE, READS_PICKLE, "--prove, and a trace as another compiler wrote it"},
    {"save", ONE_VALUE, FOR_RUNNING},
    {"check", SWITCH, FOR_RUNNING},
    {"why-slow", SWITCH, FOR_RUNNING},
    {"list-values", SWITCH, FOR_RUNNING},
    {"repeat", VALUE, FOR_RUNNING},
    {"threads", VALUE, RUNS | SEARCHES, "--run and --opt search"},
    {"budget", VALUE, SEARCHES, "--opt search"},
    {"timeout", VALUE, MAY_TAKE_LONG | SEARCHES,
     "commands that compile, run or prove, but for --reduce"},
    {"rules", PATH, READS_RULES,
     "commands that compile a kernel, --prove, --list rules and --list passes"},
    {"disable", VALUE, FOR_REWRITING},
    {"skip-step", ONE_VALUE, FOR_REWRITING},
    {"fast-math", SWITCH, FOR_REWRITING},
    {"stop-after", VALUE, FOR_LOWERING},
    {"scalarize", SWITCH, FOR_LOWERING},
    {"decompose", SWITCH, FOR_LOWERING},
    {"target", VALUE, FOR_LOWERING},
    {"backend", VALUE, FOR_LOWERING},
    {"opt", VALUE, FOR_LOWERING},
    {"input", NAMED_PATH, FOR_DATA},
    {"set", VALUE, FOR_DATA},
    {"seed", VALUE, FOR_DATA},
};

static const Option *find_option(const char *name) {
  for (gsize i = 0; i < G_N_ELEMENTS(options); i++)
    if (g_str_equal(options[i].name, name))
      return &options[i];
  return NULL;
}

gboolean usage_takes_value(const char *name) {
  const Option *option = find_option(name);
  return option != NULL && option->kind != SWITCH;
}

gboolean usage_note(Arguments *arguments, const char *name, const char *value, GError **error) {
  const Option *option = find_option(name);
  if (option == NULL)
    return fail(error, ERROR_INPUT, "no command takes --%.60s (see --help)", name);
  if ((option->kind == ONE_VALUE || option->kind == ONE_PATH) &&
      g_ptr_array_find_with_equal_func(arguments->given, name, g_str_equal, NULL))
    return fail(error, ERROR_INPUT, "--%s may be given only once", name);
  g_ptr_array_add(arguments->given, g_strdup(name));
  if (option->kind >= PATH)
    g_ptr_array_add(arguments->inputs,
                    g_strdup(option->kind != NAMED_PATH ? value : strchr(value, '=') + 1));
  return TRUE;
}

/* Those that hang on the action's own argument or its output. */
static Effects further_effects(const Arguments *arguments) {
  switch (arguments->action) {
  case ACTION_TRACE:
    return of_export[arguments->content];
  case ACTION_RUN:
    return arguments->content == CONTENT_TRACE ? SAVES_TRACE | SHOWS_STEP : 0;
  case ACTION_BISECT:
    return arguments->content == CONTENT_TRACE ? SAVES_TRACE : 0;
  case ACTION_EMIT:
    return g_str_equal(arguments->subject, "uops") || g_str_equal(arguments->subject, "loops")
               ? SHOWS_STEP
               : 0;
  case ACTION_WHY_NOT:
    return arguments->node >= 0 ? SHOWS_STEP : 0;
  case ACTION_PROVE:
    return arguments->source_tree != NULL ? READS_PICKLE : READS_RULES;
  case ACTION_LIST:
    if (g_str_equal(arguments->subject, "options"))
      return (USUAL & ~PICKS_KERNEL) | USES_DATA;
    if (arguments_list_a_file(arguments))
      return USUAL | (g_str_equal(arguments->subject, "kernels") ? SHOWS_TIMES : 0);
    return g_str_equal(arguments->subject, "rules") || g_str_equal(arguments->subject, "passes")
               ? READS_RULES
               : 0;
  default:
    return 0;
  }
}

static Effects effects_of(const Arguments *arguments, FileKinds files) {
  Effects effects = of_action[arguments->action] | further_effects(arguments);
  if ((effects & LOWERS) && document_would_search(arguments->recipe))
    effects |= SEARCHES | USES_DATA;
  if ((effects & NEEDS_SOURCE) && (files & FILES_EXTRACTED))
    effects |= PICKS_KERNEL;
  if (arguments->command != NULL)
    effects &= ~(Effects)SHOWS_TIMES;
  if (!(files & FILES_COMPILED))
    effects &= ~(Effects)(COMPILES | SEARCHES | USES_DATA);
  return files & FILES_PICKLE ? effects : effects & ~(Effects)READS_PICKLE;
}

/* Values of --backend that something else would override. */
static gboolean check_backend(const Arguments *arguments, Effects effects, GError **error) {
  const char *backend = arguments->recipe->backend;
  if (g_strcmp0(backend, "all") == 0 && !(effects & RUNS))
    return fail(error, ERROR_INPUT, "--backend all is for --run");
  return !arguments->list_values || backend == NULL || g_str_equal(backend, "interp") ||
         fail(error, ERROR_INPUT, "--list-values is for --backend interp");
}

FileKinds usage_expected_files(const Arguments *arguments) {
  if (arguments->command == NULL || arguments->files[0] != NULL)
    return ANY_FILES;
  gboolean extracts =
      (of_action[arguments->action] & NEEDS_SOURCE) || arguments->action == ACTION_EMIT;
  return extracts ? FILES_COMPILED | FILES_EXTRACTED : 0;
}

gboolean usage_check(const Arguments *arguments, FileKinds files, GError **error) {
  Effects effects = effects_of(arguments, files);
  for (guint i = 0; i < arguments->given->len; i++) {
    const Option *option = find_option(arguments->given->pdata[i]);
    if (option->affects & effects)
      continue;
    if (option->affects & effects_of(arguments, files | FILES_COMPILED))
      return fail(error, ERROR_INPUT,
                  "--%s would have no effect: another compiler's trace is taken as it was recorded",
                  option->name);
    return fail(error, ERROR_INPUT, "--%s would have no effect %s%s here; it is for %s",
                option->name, effects & OPENS_WINDOW ? "on the window" : "on --",
                action_name(arguments->action), option->purpose);
  }
  return check_backend(arguments, effects, error);
}

gboolean usage_alters_trace(const Arguments *arguments) {
  for (guint i = 0; i < arguments->given->len; i++)
    if (find_option(arguments->given->pdata[i])->affects &
        (COMPILES | USES_DATA | SAVES_TRACE | SHOWS_TIMES | PICKS_KERNEL | RECORDS))
      return TRUE;
  return FALSE;
}
