/* The command line, parsed. */
#pragma once

#include "app/document/document.h"
#include "app/document/outputs.h"

typedef enum {
  ACTION_WINDOW,
  ACTION_TRACE,
  ACTION_RUN,
  ACTION_EMIT,
  ACTION_SIMPLIFY,
  ACTION_BISECT,
  ACTION_HISTORY,
  ACTION_WHY_NOT,
  ACTION_VALUES,
  ACTION_FIND,
  ACTION_PROVE,
  ACTION_REDUCE,
  ACTION_DIFF,
  ACTION_STATS,
  ACTION_LIST,
  ACTION_VERSION,
  N_ACTIONS,
  ACTION_HELP, /* the subject is the text */
} Action;

/* A number that was not given is -1. */
typedef struct {
  Action action;
  char *subject; /* the action's own argument, such as the WHAT of --emit */
  GStrv files;
  GStrv command; /* of --record, which stands for the last file; or NULL */
  Recipe *recipe;

  char *output, *format, *save, *source_tree, *profile;
  char *kernel; /* a number or a name */
  GStrv at;
  gint64 step, node, repeat, threads, timeout, budget;
  gboolean json, timings, check, why_slow, list_values, without_inputs, dark, focus, record;

  GPtrArray *given;  /* the names of the options, but for the action */
  GPtrArray *inputs; /* the path of each file that is read */
  Content content;   /* of `output`, or else of standard output */
  gboolean resaves;  /* `output` is FILE, which must turn out to be a trace that loses nothing */
} Arguments;

/* Whether the command line has this switch, even if it does not parse. */
gboolean arguments_mention(char **argv, const char *option);
/* Also refuses an option that would have no effect, and an output that would lose something. */
Arguments *arguments_parse(char **argv, GError **error);
void arguments_free(Arguments *arguments);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Arguments, arguments_free)

/* The file or the command at this position, whole. Its texts are the arguments' own. */
DocumentSource arguments_source(const Arguments *arguments, guint position);

/* Its option without the dashes; empty for the window. */
const char *action_name(Action action);

/* "12" or "%12". */
gboolean parse_number(const char *option, const char *text, gint64 *number, GError **error);

/* Whether it is a --list of what a file or a recording holds. */
gboolean arguments_list_a_file(const Arguments *arguments);
