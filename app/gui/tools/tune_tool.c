/* Searches for fast options, lists the candidates, and tries one or compares any two. */
#include "app/gui/model/load.h"
#include "app/gui/model/timing.h"
#include "app/gui/tools/tool.h"
#include "app/gui/widgets/table.h"

typedef struct {
  guint32 kernel;
  char *options;
  gdouble run_ms;
  char *failure; /* NULL if its result is right */
  gboolean is_best;
} Candidate;

struct _UopvizTuneTool {
  UopvizTool parent;
  GtkSpinButton *budget;
  GtkWidget *try_button, *compare_button;
  UopvizTable *table;
  UopvizJob *compiler;
  GArray *candidates;
  guint latest, previous; /* the last two that were clicked, or NO_ROW */
};

G_DEFINE_FINAL_TYPE(UopvizTuneTool, uopviz_tune_tool, UOPVIZ_TYPE_TOOL)

static const Candidate *candidate_at(UopvizTuneTool *self, guint row) {
  return row < self->candidates->len ? &g_array_index(self->candidates, Candidate, row) : NULL;
}

static void start(UopvizTool *tool, UopvizState *state) {
  guint seconds = (guint)gtk_spin_button_get_value_as_int(UOPVIZ_TUNE_TOOL(tool)->budget);
  uopviz_tool_ask(
      tool, "search",
      g_variant_new_parsed("{'budget': <%u>, 'threads': <%u>}", seconds, timing_threads(state)));
}

/* Listing */

static void summarize_search(UopvizTuneTool *self) {
  guint count = self->candidates->len;
  guint right = 0;
  for (guint i = 0; i < count; i++)
    right += candidate_at(self, i)->failure == NULL;
  if (right == 0)
    uopviz_tool_summarize(self, VERDICT_BAD, "No candidate is right; Bisect can say why");
  else
    uopviz_tool_summarize(self, VERDICT_NEUTRAL,
                          "%u candidate%s. Click one to try it, or two to compare", count,
                          wording_plural(count));
}

static void summarize(UopvizTuneTool *self) {
  const Candidate *latest = candidate_at(self, self->latest);
  const Candidate *previous = candidate_at(self, self->previous);
  gtk_widget_set_sensitive(self->try_button, latest != NULL);
  gtk_widget_set_sensitive(self->compare_button, previous != NULL);
  uopviz_table_choose(self->table, self->latest, self->previous);
  /* The list has one timing of each, from different moments, which cannot say which is faster. */
  if (previous != NULL) {
    uopviz_tool_summarize(self, VERDICT_NEUTRAL, "Compare the two to time them in turn");
  } else if (latest != NULL) {
    uopviz_tool_summarize(self, VERDICT_NEUTRAL, "Try this one, or click another to compare");
  } else {
    summarize_search(self);
  }
}

/* One from a saved trace may lack anything. */
static void add_candidate(UopvizTuneTool *self, const SearchedKernel *kernel,
                          const SearchCandidate *tried) {
  if (tried->options == NULL)
    return;
  Candidate candidate = {kernel->kernel, g_strdup(tried->options),
                         tried->run_ms > 0 ? tried->run_ms : 0,
                         .is_best = g_strcmp0(tried->options, kernel->best) == 0};
  if (!tried->correct)
    candidate.failure = g_strconcat("✗ ", tried->error != NULL ? tried->error : "wrong", NULL);
  g_array_append_val(self->candidates, candidate);
}

/* Of each kernel: the search's choice, then those that are right, fastest first. */
static int compare_candidates(gconstpointer a, gconstpointer b) {
  const Candidate *left = a;
  const Candidate *right = b;
  if (left->kernel != right->kernel)
    return left->kernel < right->kernel ? -1 : 1;
  if (left->is_best != right->is_best)
    return left->is_best ? -1 : 1;
  if ((left->failure == NULL) != (right->failure == NULL))
    return left->failure == NULL ? -1 : 1;
  return (left->run_ms > right->run_ms) - (left->run_ms < right->run_ms);
}

static void add_row(UopvizTable *table, const Candidate *candidate) {
  const char *praise = candidate->is_best ? "✓ chosen" : "✓";
  uopviz_table_add_count(table, candidate->kernel);
  uopviz_table_add_time(table, candidate->run_ms);
  uopviz_table_add_text(table, candidate->options);
  uopviz_table_add_text(table, candidate->failure != NULL ? candidate->failure : praise);
}

static void list_candidates(UopvizTuneTool *self, const SearchResult *search) {
  g_array_set_size(self->candidates, 0);
  self->latest = self->previous = NO_ROW;
  for (guint i = 0; i < search->kernels.len; i++) {
    const SearchedKernel *kernel = &search->kernels.items[i];
    for (guint j = 0; j < kernel->candidates.len; j++)
      add_candidate(self, kernel, &kernel->candidates.items[j]);
  }
  g_array_sort(self->candidates, compare_candidates);
  uopviz_table_clear(self->table);
  for (guint i = 0; i < self->candidates->len; i++)
    add_row(self->table, candidate_at(self, i));
}

static void show(UopvizTool *tool, UopvizState *state, const Report *report) {
  list_candidates(UOPVIZ_TUNE_TOOL(tool), report->result);
  summarize(UOPVIZ_TUNE_TOOL(tool));
}

/* The list outlasts the recompiles that trying its candidates causes. */
static void prepare(UopvizTool *tool, UopvizState *state) {
  UopvizTuneTool *self = UOPVIZ_TUNE_TOOL(tool);
  g_autoptr(Report) saved = report_attached(SearchResult_type, uopviz_state_trace(state), "search");
  if (saved != NULL)
    list_candidates(self, saved->result);
  if (self->candidates->len > 0)
    summarize(self);
}

static void on_candidate_activated(UopvizTuneTool *self, guint row) {
  if (row != self->latest)
    self->previous = self->latest;
  self->latest = row;
  summarize(self);
}

/* Trying */

static void use_options(Recipe *recipe, const Candidate *candidate) {
  recipe_set_options_for(recipe, candidate->kernel, candidate->options);
  recipe->skipped_step = 0;
}

static void on_try(UopvizTuneTool *self) {
  UopvizState *state = uopviz_pane_state(self);
  use_options(uopviz_state_draft(state)->recipe, candidate_at(self, self->latest));
  uopviz_state_notify(state, CHANGED_DRAFT);
}

static void on_use_best(UopvizTuneTool *self) {
  UopvizState *state = uopviz_pane_state(self);
  for (guint i = 0; i < self->candidates->len; i++)
    if (candidate_at(self, i)->is_best)
      use_options(uopviz_state_draft(state)->recipe, candidate_at(self, i));
  uopviz_state_notify(state, CHANGED_DRAFT);
}

static Recipe *draft_with_previous(UopvizTuneTool *self) {
  Recipe *recipe = recipe_copy(uopviz_state_draft(uopviz_pane_state(self))->recipe);
  use_options(recipe, candidate_at(self, self->previous));
  return recipe;
}

static gboolean is_still_wanted(UopvizTuneTool *self, const Recipe *compiled) {
  g_autoptr(Recipe) wanted = draft_with_previous(self);
  g_autoptr(GBytes) now = recipe_encode(wanted);
  g_autoptr(GBytes) then = recipe_encode(compiled);
  return g_bytes_equal(now, then);
}

static void compile_previous(UopvizTuneTool *self);

/* The baseline replaces the draft, so one from before the user's latest edit is made again. */
static void on_previous_compiled(gpointer owner, gpointer data, const GError *error) {
  UopvizTuneTool *self = owner;
  UopvizState *state = uopviz_pane_state(self);
  const Load *load = data;
  if (candidate_at(self, self->previous) == NULL)
    return;
  if (!is_still_wanted(self, load->recipe)) {
    compile_previous(self);
  } else if (error != NULL) {
    uopviz_state_toast(state, "%.*s", (int)strcspn(error->message, "\n"), error->message);
  } else {
    uopviz_state_set_baseline(state, load->document);
    on_try(self);
  }
}

static void compile_previous(UopvizTuneTool *self) {
  g_autoptr(Recipe) recipe = draft_with_previous(self);
  load_start(self->compiler, NULL, recipe, on_previous_compiled);
}

/* As a "what if" of the latest against the previous. */
static void on_compare(UopvizTuneTool *self) {
  compile_previous(self);
  gtk_widget_activate_action(GTK_WIDGET(self), "tab.compare-versions", NULL);
}

static void attach(UopvizPane *pane, UopvizState *state) {
  UOPVIZ_PANE_CLASS(uopviz_tune_tool_parent_class)->attach(pane, state);
  UOPVIZ_TUNE_TOOL(pane)->compiler = uopviz_state_new_job(state, pane, JOB_INTERRUPTS);
}

static void clear_candidate(gpointer data) {
  g_free(((Candidate *)data)->options);
  g_free(((Candidate *)data)->failure);
}

static void finalize(GObject *object) {
  g_array_unref(UOPVIZ_TUNE_TOOL(object)->candidates);
  G_OBJECT_CLASS(uopviz_tune_tool_parent_class)->finalize(object);
}

static void uopviz_tune_tool_class_init(UopvizTuneToolClass *class) {
  UopvizToolClass *tool = UOPVIZ_TOOL_CLASS(class);
  G_OBJECT_CLASS(class)->finalize = finalize;
  UOPVIZ_PANE_CLASS(class)->attach = attach;
  tool->action = "tune";
  tool->needs_recipe = TRUE;
  tool->shows_own_warnings = TRUE;
  tool->prepare = prepare;
  tool->start = start;
  tool->show = show;
  TEMPLATE(class, UopvizTuneTool, "tune-tool", CHILD(budget), CHILD(try_button),
           CHILD(compare_button), CHILD(table), HANDLER(on_candidate_activated),
           HANDLER(on_use_best), HANDLER(on_try), HANDLER(on_compare));
}

static void uopviz_tune_tool_init(UopvizTuneTool *self) {
  self->candidates = g_array_new(FALSE, FALSE, sizeof(Candidate));
  g_array_set_clear_func(self->candidates, clear_candidate);
  gtk_widget_init_template(GTK_WIDGET(self));
}
