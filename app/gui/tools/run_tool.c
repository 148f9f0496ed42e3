/* Runs and times the program for a target, back end and options of choice, checks its result, says
 * why its kernels take their time, and keeps earlier runs for comparison. */
#include "app/commands/results/run.h"
#include "app/gui/model/timing.h"
#include "app/gui/panes/speed_pane.h"
#include "app/gui/tools/tool.h"
#include "app/gui/widgets/heat_map.h"
#include "app/gui/widgets/label.h"
#include "app/gui/widgets/lists.h"
#include "app/gui/widgets/table.h"
#include "backends/registry.h"
#include "core/program/target.h"

struct _UopvizRunTool {
  UopvizTool parent;
  GtkDropDown *target, *backend;
  GtkEditable *options;
  GtkCheckButton *check;
  GtkLabel *time, *details, *building;
  GtkStack *pages;
  UopvizSpeedPane *speeds;
  UopvizHeatMap *result_map, *error_map;
  UopvizTable *runs;
  guint n_runs;
  gboolean preparing;
};

G_DEFINE_FINAL_TYPE(UopvizRunTool, uopviz_run_tool, UOPVIZ_TYPE_TOOL)

/* Choosing */

static const Recipe *recipe_of(UopvizRunTool *self) {
  return uopviz_state_draft(uopviz_pane_state(self))->recipe;
}

static gint by_number(gconstpointer a, gconstpointer b) {
  gsize left = strlen(a), right = strlen(b);
  return left != right ? (left > right) - (left < right) : strcmp(a, b);
}

/* All that applies, as --opt would be given it: "none 1=upcast:0:4". */
static char *options_text(const Recipe *recipe) {
  GString *text = g_string_new(recipe->options);
  g_autoptr(GList) kernels = g_list_sort(g_hash_table_get_keys(recipe->kernel_options), by_number);
  for (const GList *kernel = kernels; kernel != NULL; kernel = kernel->next)
    g_string_append_printf(text, "%s%s=%s", text->len > 0 ? " " : "", (const char *)kernel->data,
                           (const char *)g_hash_table_lookup(recipe->kernel_options, kernel->data));
  return g_string_free(text, FALSE);
}

static void retarget(UopvizRunTool *self, const char *target, const char *backend) {
  UopvizState *state = uopviz_pane_state(self);
  Draft *draft = uopviz_state_draft(state);
  /* The list for all kernels, and then each number and its list. */
  g_auto(GStrv) parts =
      g_regex_split_simple("(?:^|\\s)(\\d{1,9})=", gtk_editable_get_text(self->options), 0, 0);
  const char *common = parts[0] != NULL ? g_strstrip(parts[0]) : "";
  draft_retarget(draft, target, backend, *common != '\0' ? common : NULL);
  for (guint i = 1; i + 1 < g_strv_length(parts); i += 2)
    recipe_set_options_for(draft->recipe, (guint)g_ascii_strtoull(parts[i], NULL, 10),
                           g_strstrip(parts[i + 1]));
  g_autofree char *tidied = options_text(draft->recipe);
  gtk_editable_set_text(self->options, tidied);
  uopviz_state_notify(state, CHANGED_DRAFT);
}

/* Choosing either of these two lets the other follow, so that the pair works. The emulator takes
 * any target. */

static void on_target_chosen(UopvizRunTool *self) {
  if (!self->preparing)
    retarget(self, drop_down_get_chosen(self->target), NULL);
}

static void on_backend_chosen(UopvizRunTool *self) {
  const char *backend = drop_down_get_chosen(self->backend);
  if (!self->preparing)
    retarget(self, g_str_equal(backend, "interp") ? recipe_of(self)->target : NULL, backend);
}

static void offer_targets(UopvizRunTool *self, const char *chosen) {
  g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
  guint count = 0;
  const Target *all = targets(&count);
  for (guint i = 0; i < count; i++)
    g_strv_builder_add(builder, all[i].name);
  g_auto(GStrv) names = g_strv_builder_end(builder);
  drop_down_offer(self->target, (const char *const *)names, chosen);
}

static void offer_backends(UopvizRunTool *self, const char *chosen) {
  g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
  guint count = 0;
  const Backend *const *all = backend_list(&count);
  for (guint i = 0; i < count; i++)
    g_strv_builder_add(builder, all[i]->name);
  g_auto(GStrv) names = g_strv_builder_end(builder);
  drop_down_offer(self->backend, (const char *const *)names, chosen);
}

static void prepare(UopvizTool *tool, UopvizState *state) {
  UopvizRunTool *self = UOPVIZ_RUN_TOOL(tool);
  const Recipe *recipe = uopviz_state_document(state)->recipe;
  self->preparing = TRUE;
  offer_targets(self, recipe->target);
  const Target *target = recipe->target != NULL ? target_find(recipe->target, NULL) : NULL;
  offer_backends(self, recipe->backend == NULL && target != NULL ? target->default_backend
                                                                 : recipe->backend);
  g_autofree char *options = options_text(recipe);
  gtk_editable_set_text(self->options, options);
  self->preparing = FALSE;
}

/* Running */

static void start(UopvizTool *tool, UopvizState *state) {
  UopvizRunTool *self = UOPVIZ_RUN_TOOL(tool);
  const Recipe *recipe = recipe_of(self);
  g_autofree char *options = options_text(recipe);
  if (!g_str_equal(options, gtk_editable_get_text(self->options))) {
    retarget(self, recipe->target, recipe->backend);
    uopviz_tool_start(self);
    return;
  }
  uopviz_tool_ask(self, "run",
                  g_variant_new_parsed("{'check': <%b>, 'threads': <%u>, 'why-slow': <true>}",
                                       gtk_check_button_get_active(self->check),
                                       timing_threads(state)));
}

static void show_time(UopvizRunTool *self, const RunResult *run) {
  g_autofree char *median = format_milliseconds(run->run_ms);
  g_autofree char *least = format_milliseconds(run->min_ms);
  g_autofree char *most = format_milliseconds(run->max_ms);
  g_autofree char *flops = format_number(run->gflops);
  g_autofree char *bytes = format_number(run->gbps);
  label_show(self->time, median);
  label_printf(self->details, "%s to %s\n%u run%s, %u thread%s\n%s GFLOP/s, %s GB/s", least, most,
               run->repeats, wording_plural(run->repeats), run->threads,
               wording_plural(run->threads), flops, bytes);
}

static void show_counts(UopvizRunTool *self, const RunResult *run) {
  g_autofree char *traffic = g_format_size((guint64)run->traffic);
  g_autofree char *bytes = g_format_size((guint64)run->bytes);
  label_show(self->time, "Emulated");
  label_printf(self->details, "%" G_GINT64_FORMAT " flops\n%s of traffic\n%s of memory", run->flops,
               traffic, bytes);
}

static void show_building(UopvizRunTool *self, const RunResult *run) {
  g_autofree char *rewriting = format_milliseconds(run->rewrite_ms);
  g_autofree char *compiling = format_milliseconds(run->compile_ms);
  g_autofree char *reuse = g_strdup_printf(", %u reused", run->reused_code);
  label_printf(self->building, "Rewriting %s\nCompiling %s%s", rewriting, compiling,
               run->reused_code > 0 ? reuse : "");
}

static Verdict verdict_of(const Report *report) {
  if (((RunResult *)report->result)->check == NULL)
    return VERDICT_NEUTRAL;
  return report->found ? VERDICT_BAD : report->unjudged ? VERDICT_UNJUDGED : VERDICT_GOOD;
}

static void summarize(UopvizRunTool *self, const Report *report) {
  const RunResult *run = report->result;
  const char *summary = run->check != NULL ? run->check->summary : "";
  const char *note = run->note != NULL ? run->note : "";
  if (*summary != '\0' || *note != '\0')
    uopviz_tool_summarize(self, verdict_of(report), "%s%s%s", summary,
                          *summary != '\0' && *note != '\0' ? " · " : "", note);
}

static void remember(UopvizRunTool *self, UopvizState *state, const Report *report) {
  const RunResult *run = report->result;
  g_autofree char *change = draft_describe(uopviz_state_draft(state));
  g_autofree char *setup = g_strdup_printf("%s%s, %s", verdict_sign(verdict_of(report)),
                                           run->backend, change != NULL ? change : "unchanged");
  uopviz_table_add_count(self->runs, ++self->n_runs);
  uopviz_table_add_time(self->runs, run->emulated ? 0 : run->run_ms);
  uopviz_table_add_text(self->runs, setup);
}

static void show(UopvizTool *tool, UopvizState *state, const Report *report) {
  UopvizRunTool *self = UOPVIZ_RUN_TOOL(tool);
  summarize(self, report);
  (((RunResult *)report->result)->emulated ? show_counts : show_time)(self, report->result);
  show_building(self, report->result);
  uopviz_speed_pane_show(self->speeds, report);
  /* How fast it is matters little while it is wrong. */
  if (report->found)
    gtk_stack_set_visible_child_name(self->pages, "result");
  uopviz_heat_map_show(self->result_map, "Result", g_hash_table_lookup(report->files, "result"));
  uopviz_heat_map_show(self->error_map, "Error", g_hash_table_lookup(report->files, "error"));
  remember(self, state, report);
  uopviz_state_notify(state, CHANGED_RUN);
}

static void uopviz_run_tool_class_init(UopvizRunToolClass *class) {
  UopvizToolClass *tool = UOPVIZ_TOOL_CLASS(class);
  tool->prepare = prepare;
  tool->action = "run";
  tool->needs_recipe = TRUE;
  tool->start = start;
  tool->show = show;
  g_type_ensure(uopviz_speed_pane_get_type());
  TEMPLATE(class, UopvizRunTool, "run-tool", CHILD(target), CHILD(backend), CHILD(options),
           CHILD(check), CHILD(time), CHILD(details), CHILD(building), CHILD(pages), CHILD(speeds),
           CHILD(result_map), CHILD(error_map), CHILD(runs), HANDLER(on_target_chosen),
           HANDLER(on_backend_chosen), HANDLER(uopviz_tool_start));
}

static void uopviz_run_tool_init(UopvizRunTool *self) {
  gtk_widget_init_template(GTK_WIDGET(self));
  uopviz_table_sort(self->runs, 0);
}
