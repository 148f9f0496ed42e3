/* Turns an action into a command, and its report into output. */
#include "app/cli/cli.h"
#include "app/commands/command.h"
#include "app/commands/results/bisect.h"
#include "app/commands/results/kernel.h"
#include "core/base/error.h"
#include "core/base/file.h"
#include "core/compiler/pipeline/options.h"
#include "core/debug/dialects.h"
#include "core/trace/file.h"
#include "core/trace/replay.h"

Document *cli_open(const Arguments *arguments, const char *path, gboolean traced, const Call *call,
                   GError **error) {
  g_autoptr(Document) document = (traced ? document_open : document_read)(
      path, arguments->recipe, arguments->source_tree, call, error);
  if (document == NULL)
    return NULL;
  console_say(document->warning);
  return destination_check_resave(arguments, document, error) ? g_steal_pointer(&document) : NULL;
}

FileKinds cli_kind_of(const Document *document) {
  gboolean is_ours = document->recipe != NULL || dialect_of(document->trace) == &own_dialect;
  return is_ours ? FILES_COMPILED : document->is_saved_trace ? 0 : FILES_PICKLE;
}

gboolean cli_check_position(const Arguments *arguments, const Trace *trace, GError **error) {
  if (arguments->step > trace_n_steps(trace))
    return fail(error, ERROR_INPUT, "there is no step %u; the last is %u", (guint)arguments->step,
                trace_n_steps(trace));
  guint kernels = 0;
  for (guint32 group = 0; group < trace_n_groups(trace); group++)
    kernels += trace_group(trace, group)->kernel != TRACE_NONE;
  return arguments->kernel < kernels ||
         fail(error, ERROR_INPUT, "there is no kernel %u; there are %u, numbered from 0",
              (guint)arguments->kernel, kernels);
}

static const char *command_name(const Arguments *arguments) {
  gboolean uops = arguments->action == ACTION_EMIT && g_str_equal(arguments->subject, "uops");
  return uops ? "uops" : action_name(arguments->action);
}

/* The command's arguments */

static void put_number(GVariantDict *fields, const char *key, gint64 number) {
  if (number >= 0)
    g_variant_dict_insert(fields, key, "u", (guint32)number);
}

static gboolean put_node(GVariantDict *fields, const char *text, GError **error) {
  gint64 node = -1;
  gboolean valid = parse_number("--history", text, &node, error);
  put_number(fields, "node", node);
  return valid;
}

static gboolean put_point(GVariantDict *fields, GStrv settings, GError **error) {
  g_auto(GVariantBuilder) point = G_VARIANT_BUILDER_INIT(G_VARIANT_TYPE("a{sx}"));
  for (; settings != NULL && *settings != NULL; settings++) {
    const char *equals = strrchr(*settings, '=');
    gint64 value = 0;
    if (equals == NULL ||
        !g_ascii_string_to_signed(equals + 1, 10, G_MININT64, G_MAXINT64, &value, NULL))
      return fail(error, ERROR_INPUT, "--at takes NAME=INTEGER, not '%.60s'", *settings);
    g_autofree char *name = g_utf8_make_valid(*settings, equals - *settings);
    g_variant_builder_add(&point, "{sx}", name, value);
  }
  g_variant_dict_insert_value(fields, "at", g_variant_builder_end(&point));
  return TRUE;
}

static gboolean put_rule_file(GVariantDict *fields, const Arguments *arguments, GError **error) {
  g_autoptr(Recipe) holder = recipe_copy(arguments->recipe);
  if (arguments->files[0] != NULL && !recipe_add_rule_file(holder, arguments->files[0], error))
    return FALSE;
  if (holder->user_rules->len > 1)
    return fail(error, ERROR_INPUT, "--prove takes one rule file");
  if (holder->user_rules->len == 1) {
    const TextFile *file = g_ptr_array_index(holder->user_rules, 0);
    g_variant_dict_insert(fields, "path", "s", file->name);
    g_variant_dict_insert(fields, "text", "s", file->text);
  }
  return TRUE;
}

static gboolean put_other_trace(GVariantDict *fields, const Arguments *arguments, FileKinds *kinds,
                                const Call *call, GError **error) {
  g_autoptr(Document) other = cli_open(arguments, arguments->files[1], TRUE, call, error);
  if (other == NULL)
    return FALSE;
  *kinds |= cli_kind_of(other);
  g_autoptr(GBytes) encoded = trace_file_encode(other->trace);
  g_variant_dict_insert_value(fields, "other",
                              g_variant_new_from_bytes(G_VARIANT_TYPE_BYTESTRING, encoded, TRUE));
  return TRUE;
}

static void put_common(GVariantDict *fields, const Arguments *arguments) {
  const Recipe *recipe = arguments->recipe;
  put_number(fields, "step", arguments->step);
  put_number(fields, "kernel", arguments->kernel);
  put_number(fields, "node", arguments->node);
  put_number(fields, "repeat", arguments->repeat);
  put_number(fields, "threads", arguments->threads);
  g_variant_dict_insert(fields, "check", "b", arguments->check);
  g_variant_dict_insert(fields, "values", "b", arguments->list_values);
  g_variant_dict_insert(fields, "retarget", "b", recipe->target == NULL);
  if (g_strcmp0(recipe->backend, "all") == 0)
    g_variant_dict_insert(fields, "backend", "s", "all");
}

static gboolean put_arguments(GVariantDict *fields, const Arguments *arguments, FileKinds *kinds,
                              const Call *call, GError **error) {
  put_common(fields, arguments);
  switch (arguments->action) {
  case ACTION_HISTORY:
    return put_node(fields, arguments->subject, error);
  case ACTION_VALUES:
    return put_point(fields, arguments->at, error);
  case ACTION_PROVE:
    return put_rule_file(fields, arguments, error);
  case ACTION_DIFF:
    return put_other_trace(fields, arguments, kinds, call, error);
  default:
    if (arguments->subject != NULL)
      g_variant_dict_insert(fields, arguments->action == ACTION_WHY_NOT ? "rule" : "what", "s",
                            arguments->subject);
    return TRUE;
  }
}

/* The document */

/* A kernel of another compiler's trace goes through our compiler for whatever needs its source. */
static Document *extract_kernel(const Arguments *arguments, Document *document, const Call *call,
                                GError **error) {
  guint32 number = arguments->kernel >= 0 ? (guint32)arguments->kernel : TRACE_NONE;
  g_autoptr(Report) report = document_ask(
      document, "extract", g_variant_new_parsed("{'kernel': <%u>}", number), call, error);
  if (report == NULL)
    return NULL;
  g_autoptr(Document) kernel = document_from_text(
      document->name, g_hash_table_lookup(report->files, "kernel"), arguments->recipe, call, error);
  if (kernel == NULL || arguments->content != CONTENT_TRACE)
    return g_steal_pointer(&kernel);
  return document_compile(kernel->recipe, call, error);
}

/* `kinds` are those of the command's other files. */
static Document *open_subject(const Arguments *arguments, const Command *command, FileKinds kinds,
                              GVariantDict *fields, const Call *call, GError **error) {
  gboolean needs_trace = (command->needs & NEEDS_TRACE) != 0;
  g_autoptr(Document) document =
      cli_open(arguments, arguments->files[0], needs_trace || arguments->content == CONTENT_TRACE,
               call, error);
  if (document == NULL)
    return NULL;
  kinds |= cli_kind_of(document);
  gboolean extracts = !needs_trace && !(kinds & FILES_COMPILED);
  if (!usage_check(arguments, extracts ? kinds | FILES_COMPILED | FILES_EXTRACTED : kinds, error))
    return NULL;
  Trace *trace = document->trace;
  if (trace == NULL)
    return g_steal_pointer(&document);
  if (!cli_check_position(arguments, trace, error))
    return NULL;
  /* A rebuilt node gets its id from replay, so repeat the one that drew this step's picture. */
  if (arguments->step > 0)
    change_free(replay_change(trace, (guint32)arguments->step));
  if (arguments->step < 0 && arguments->action == ACTION_VALUES)
    put_number(fields, "step", trace_n_steps(trace));
  if (!extracts)
    return g_steal_pointer(&document);
  g_variant_dict_remove(fields, "kernel");
  return extract_kernel(arguments, document, call, error);
}

/* Output */

static gboolean write_file_of(const Report *report, const char *name, const char *path,
                              GError **error) {
  GBytes *contents = g_hash_table_lookup(report->files, name);
  return contents == NULL || path == NULL || file_write(path, contents, error);
}

static gboolean print_report(const Arguments *arguments, const Report *report, GError **error) {
  const char *path = destination_is_apart(arguments) ? NULL : arguments->output;
  console_clear_progress();
  if (!arguments->json && arguments->content != CONTENT_JSON)
    return console_write(path, report->text->str, error);
  g_autoptr(JsonObject) json = record_to_json(report->type, report->result, FALSE);
  return console_write_json(path, json, error);
}

/* The window goes to a wrong step by itself. */
static void add_way_to_wrong_step(Report *report) {
  const BisectFinding *first = ((BisectResult *)report->result)->first;
  if (first != NULL)
    g_string_append_printf(report->text, "Open the same file with --step %u to see it.\n",
                           first->step);
}

static void add_reduced_kernel(Report *report) {
  g_string_prepend(report->text, ((ReduceResult *)report->result)->kernel);
}

static gboolean deliver(const Arguments *arguments, Document *document, const Report *report,
                        GError **error) {
  console_say(report->warnings->str);
  if (!write_file_of(report, "result", arguments->save, error))
    return FALSE;
  if (arguments->content == CONTENT_TRACE && !cli_save_trace(arguments, document, error))
    return FALSE;
  if (arguments->action == ACTION_REDUCE && destination_is_apart(arguments) &&
      !write_file_of(report, "kernel", arguments->output, error))
    return FALSE;
  return print_report(arguments, report, error);
}

ExitStatus cli_ask(const Arguments *arguments, const Call *call, GError **error) {
  const Command *command = command_find(command_name(arguments));
  g_autoptr(GVariantDict) fields = g_variant_dict_new(NULL);
  g_autoptr(Document) document = NULL;
  FileKinds kinds = 0;
  if (!put_arguments(fields, arguments, &kinds, call, error))
    return EXIT_BAD_INPUT;
  gboolean has_subject = (command->needs & (NEEDS_RECIPE | NEEDS_TRACE)) != 0;
  if (has_subject &&
      (document = open_subject(arguments, command, kinds, fields, call, error)) == NULL)
    return EXIT_BAD_INPUT;
  g_autoptr(GVariant) packed = g_variant_ref_sink(g_variant_dict_end(fields));
  g_autoptr(Report) report =
      has_subject ? document_ask(document, command->name, packed, call, error)
                  : command_ask(command, arguments->recipe, NULL, packed, call, error);
  if (report != NULL && arguments->action == ACTION_BISECT)
    add_way_to_wrong_step(report);
  if (report != NULL && arguments->action == ACTION_REDUCE && !destination_is_apart(arguments))
    add_reduced_kernel(report);
  if (report == NULL || !deliver(arguments, document, report, error))
    return EXIT_BAD_INPUT;
  return report->found ? EXIT_FOUND : report->unjudged ? EXIT_UNJUDGED : EXIT_DONE;
}
