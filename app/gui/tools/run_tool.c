/* Runs and times the program for a target, back end and options of choice, checks its result, and
 * keeps earlier runs for comparison. */
#include "app/commands/results/run.h"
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
  GtkLabel *time, *details;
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

static void retarget(UopvizRunTool *self, const char *target, const char *backend) {
  UopvizState *state = uopviz_pane_state(self);
  g_autofree char *options = g_strstrip(g_strdup(gtk_editable_get_text(self->options)));
  draft_retarget(uopviz_state_draft(state), target, backend, *options != '\0' ? options : NULL);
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
  gtk_editable_set_text(self->options, recipe->options != NULL ? recipe->options : "");
  self->preparing = FALSE;
}

/* Running */

static void start(UopvizTool *tool, UopvizState *state) {
  UopvizRunTool *self = UOPVIZ_RUN_TOOL(tool);
  const Recipe *recipe = recipe_of(self);
  g_autofree char *options = g_strstrip(g_strdup(gtk_editable_get_text(self->options)));
  if (!g_str_equal(options, recipe->options != NULL ? recipe->options : "")) {
    retarget(self, recipe->target, recipe->backend);
    uopviz_tool_start(self);
    return;
  }
  uopviz_tool_ask(
      self, "run",
      g_variant_new_parsed("{'check': <%b>}", gtk_check_button_get_active(self->check)));
}

static void show_time(UopvizRunTool *self, const RunResult *run) {
  g_autofree char *median = format_milliseconds(run->run_ms);
  g_autofree char *least = format_milliseconds(run->min_ms);
  g_autofree char *most = format_milliseconds(run->max_ms);
  g_autofree char *rewriting = format_milliseconds(run->rewrite_ms);
  g_autofree char *compiling = format_milliseconds(run->compile_ms);
  g_autofree char *flops = format_number(run->gflops);
  g_autofree char *bytes = format_number(run->gbps);
  label_show(self->time, median);
  guint threads = run->threads;
  label_printf(self->details,
               "%s to %s\n%u runs on %u thread%s\n%s GFLOP/s · %s GB/s\nRewriting %s\nCompiling %s",
               least, most, run->repeats, threads, wording_plural(threads), flops, bytes, rewriting,
               compiling);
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
  uopviz_table_add_time(self->runs, run->run_ms);
  uopviz_table_add_text(self->runs, setup);
}

static void show(UopvizTool *tool, UopvizState *state, const Report *report) {
  UopvizRunTool *self = UOPVIZ_RUN_TOOL(tool);
  summarize(self, report);
  show_time(self, report->result);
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
  TEMPLATE(class, UopvizRunTool, "run-tool", CHILD(target), CHILD(backend), CHILD(options),
           CHILD(check), CHILD(time), CHILD(details), CHILD(result_map), CHILD(error_map),
           CHILD(runs), HANDLER(on_target_chosen), HANDLER(on_backend_chosen),
           HANDLER(uopviz_tool_start));
}

static void uopviz_run_tool_init(UopvizRunTool *self) {
  gtk_widget_init_template(GTK_WIDGET(self));
  uopviz_table_sort(self->runs, 0);
}
