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
#include "core/trace/verdict.h"

Document *cli_open(const Arguments *arguments, const DocumentSource *source, gboolean traced,
                   const Call *call, GError **error) {
  g_autoptr(Document) document =
      (traced ? document_open : document_read)(source, arguments->recipe, call, error);
  if (document == NULL)
    return NULL;
  console_say(document->warning);
  return destination_check_resave(arguments, document, error) ? g_steal_pointer(&document) : NULL;
}

FileKinds cli_kind_of(const Document *document) {
  gboolean is_ours = document->recipe != NULL || dialect_of(document->trace) == &own_dialect;
  return is_ours ? FILES_COMPILED : document->is_imported ? FILES_PICKLE : 0;
}

gboolean cli_check_step(const Arguments *arguments, const Trace *trace, const TracePart *part,
                        GError **error) {
  gint64 step = arguments->step;
  if (arguments->kernel == NULL)
    return step <= trace_n_steps(trace) ||
           fail(error, ERROR_INPUT, "there is no step %u; the last is %u", (guint)step,
                trace_n_steps(trace));
  return step < 0 || (step >= part->first_step && step < part->end_step) ||
         fail(error, ERROR_INPUT, "step %u is not in kernel %u", (guint)step,
              trace_group(trace, part->group)->kernel);
}

/* Some subjects have a command of their own, since they need something else than the others. */
static const char *command_name(const Arguments *arguments) {
  static const struct {
    Action action;
    const char *subject;
  } apart[] = {{ACTION_EMIT, "uops"}, {ACTION_EMIT, "source"}, {ACTION_EMIT, "loops"}};
  if (arguments->action == ACTION_PROVE && arguments->source_tree != NULL)
    return "prove-source";
  if (arguments_list_a_file(arguments))
    return arguments->subject;
  for (guint i = 0; i < G_N_ELEMENTS(apart); i++)
    if (arguments->action == apart[i].action && g_str_equal(arguments->subject, apart[i].subject))
      return apart[i].subject;
  return action_name(arguments->action);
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

/* What stands for a file then says which of the checkout's rules. */
static gboolean put_checkout(GVariantDict *fields, const Arguments *arguments) {
  g_variant_dict_insert(fields, "source", "^ay", arguments->source_tree);
  if (arguments->files[0] != NULL)
    g_variant_dict_insert_value(
        fields, "rule", g_variant_new_take_string(g_utf8_make_valid(arguments->files[0], -1)));
  return TRUE;
}

static gboolean put_other_trace(GVariantDict *fields, const Arguments *arguments, FileKinds *kinds,
                                const Call *call, GError **error) {
  DocumentSource source = arguments_source(arguments, 1);
  g_autoptr(Document) other = cli_open(arguments, &source, TRUE, call, error);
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
  put_number(fields, "node", arguments->node);
  put_number(fields, "repeat", arguments->repeat);
  put_number(fields, "threads", arguments->threads);
  g_variant_dict_insert(fields, "check", "b", arguments->check);
  g_variant_dict_insert(fields, "why-slow", "b", arguments->why_slow);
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
    return arguments->source_tree != NULL ? put_checkout(fields, arguments)
                                          : put_rule_file(fields, arguments, error);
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

/* The kernel's own text has been through these. */
static Recipe *without_choices(const Recipe *options) {
  Recipe *rest = recipe_copy(options);
  g_clear_pointer(&rest->options, g_free);
  g_hash_table_remove_all(rest->kernel_options);
  rest->skipped_step = 0;
  return rest;
}

/* Makes a program of its own of one of our kernels, or of what another compiler's trace holds. */
static Document *extract(const Arguments *arguments, Document *document, guint32 kernel,
                         const Call *call, GError **error) {
  gboolean is_ours = document->recipe != NULL;
  g_autoptr(Report) report =
      document_ask(document, is_ours ? "uops" : "extract",
                   g_variant_new_parsed("{'kernel': <%u>}", kernel), call, error);
  if (report == NULL)
    return NULL;
  console_say(report->warnings->str);
  g_autoptr(GBytes) text = g_bytes_new(report->text->str, report->text->len);
  g_autoptr(Recipe) options = (is_ours ? without_choices : recipe_copy)(arguments->recipe);
  g_autoptr(Document) program = document_from_text(document->name, text, options, call, error);
  if (program == NULL || arguments->content != CONTENT_TRACE)
    return g_steal_pointer(&program);
  return document_compile(program->recipe, call, error);
}

/* The first step of the part that replaces or makes the node, or else whose graph has it. */
static gboolean put_step_of_node(GVariantDict *fields, Trace *trace, const TracePart *part,
                                 GError **error) {
  TraceId node = TRACE_NONE;
  if (!g_variant_dict_lookup(fields, "node", "u", &node))
    return TRUE;
  for (guint32 step = part->first_step; step < part->end_step; step++) {
    g_autoptr(IdMap) graph = id_map_of_graph(trace, replay_step(trace, step));
    if (id_map_has(graph, node) || trace_firing(trace, step)->before == node) {
      put_number(fields, "step", id_map_has(graph, node) ? step : step - 1);
      return TRUE;
    }
  }
  return fail(error, ERROR_INPUT, "node %u is not in kernel %u", node,
              trace_group(trace, part->group)->kernel);
}

static gboolean put_position(GVariantDict *fields, const Arguments *arguments, Trace *trace,
                             gboolean extracts, GError **error) {
  TracePart part = {.end_step = trace_n_steps(trace) + 1};
  gboolean narrows = arguments->kernel != NULL;
  if (narrows && !trace_kernel_part(trace, arguments->kernel, &part, error))
    return FALSE;
  if (narrows)
    put_number(fields, "kernel", trace_group(trace, part.group)->kernel);
  /* These count the steps of a compilation that is yet to come. */
  if (extracts || arguments->action == ACTION_EMIT)
    return TRUE;
  if (!cli_check_step(arguments, trace, &part, error))
    return FALSE;
  /* A rebuilt node gets its id from replay, so repeat the one that drew this step's picture. */
  if (arguments->step > 0)
    change_free(replay_change(trace, (guint32)arguments->step));
  if (arguments->step < 0 && arguments->action == ACTION_VALUES)
    put_number(fields, "step", part.end_step - 1);
  return arguments->step >= 0 || !narrows || put_step_of_node(fields, trace, &part, error);
}

/* `kinds` are those of the command's other files. */
static Document *open_subject(const Arguments *arguments, const Command *command, FileKinds kinds,
                              GVariantDict *fields, const Call *call, GError **error) {
  gboolean needs_trace = (command->needs & NEEDS_TRACE) != 0;
  DocumentSource source = arguments_source(arguments, 0);
  /* Only a compilation says what its kernels are called. */
  guint64 kernel = TRACE_NONE;
  gboolean is_named =
      arguments->kernel != NULL &&
      !g_ascii_string_to_unsigned(arguments->kernel, 10, 0, G_MAXINT32, &kernel, NULL);
  g_autoptr(Document) document =
      cli_open(arguments, &source, needs_trace || is_named || arguments->content == CONTENT_TRACE,
               call, error);
  if (document == NULL)
    return NULL;
  kinds |= cli_kind_of(document);
  gboolean is_foreign = !needs_trace && document->recipe == NULL;
  if (!usage_check(arguments, is_foreign ? kinds | FILES_COMPILED | FILES_EXTRACTED : kinds, error))
    return NULL;
  gboolean extracts = is_foreign || (arguments->action == ACTION_RUN && arguments->kernel != NULL);
  if (document->trace == NULL && arguments->kernel != NULL)
    put_number(fields, "kernel", (gint64)kernel);
  if (document->trace != NULL && !put_position(fields, arguments, document->trace, extracts, error))
    return NULL;
  if (!extracts)
    return g_steal_pointer(&document);
  guint32 chosen = TRACE_NONE;
  g_variant_dict_lookup(fields, "kernel", "u", &chosen);
  g_variant_dict_remove(fields, "kernel");
  return extract(arguments, document, chosen, call, error);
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
static void add_way_to_wrong_step(const Arguments *arguments, Report *report) {
  const BisectFinding *first = ((BisectResult *)report->result)->first;
  if (first == NULL)
    return;
  g_autofree char *saved =
      destination_is_apart(arguments) ? g_filename_display_name(arguments->output) : NULL;
  if (saved != NULL)
    g_string_append_printf(report->text, "Open %s to see it.\n", saved);
  else
    g_string_append_printf(report->text, "%s with --step %u to see it.\n",
                           arguments->command != NULL ? "Record it without --bisect and"
                                                      : "Open the same file",
                           first->step);
}

/* Where the compilation or the run failed there is no verdict, but still a trace to report. */
static gboolean save_bisection(const Arguments *arguments, Document *document, const Report *report,
                               GError **error) {
  if (report != NULL) {
    trace_set_attachment(document->trace, TRACE_VERDICT,
                         g_hash_table_lookup(report->files, TRACE_VERDICT));
    return cli_save_report(arguments, document, error);
  }
  g_autoptr(GError) unsaved = NULL;
  if (((*error)->code == ERROR_COMPILE || (*error)->code == ERROR_RUN) &&
      !cli_save_report(arguments, document, &unsaved))
    console_say(unsaved->message);
  return FALSE;
}

static void add_reduced_kernel(Report *report) {
  g_string_prepend(report->text, ((ReduceResult *)report->result)->kernel);
}

static gboolean deliver(const Arguments *arguments, Document *document, const Report *report,
                        GError **error) {
  console_say(report->warnings->str);
  if (!write_file_of(report, "result", arguments->save, error))
    return FALSE;
  if (arguments->action == ACTION_RUN && arguments->content == CONTENT_TRACE &&
      !cli_save_trace(arguments, document, arguments->step, error))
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
  if (arguments->action == ACTION_BISECT && destination_is_apart(arguments) &&
      !save_bisection(arguments, document, report, error))
    return EXIT_BAD_INPUT;
  if (report != NULL && arguments->action == ACTION_BISECT)
    add_way_to_wrong_step(arguments, report);
  if (report != NULL && arguments->action == ACTION_REDUCE && !destination_is_apart(arguments))
    add_reduced_kernel(report);
  if (report == NULL || !deliver(arguments, document, report, error))
    return EXIT_BAD_INPUT;
  return report->found ? EXIT_FOUND : report->unjudged ? EXIT_UNJUDGED : EXIT_DONE;
}
