/* The rule that fired at this step: its text, what its names were bound to, and what it changed.
 * From here the user asks what would happen without it. */
#include "app/commands/results/node.h"
#include "app/gui/panes/panes.h"
#include "app/gui/widgets/label.h"
#include "app/gui/widgets/progress.h"
#include "app/gui/widgets/snippet.h"
#include "core/compiler/pipeline/vocabulary.h"
#include "core/debug/dialects.h"
#include "viz/compose/trace_cache.h"

enum { INFIX_LIMIT = 120, MAX_BINDINGS = 8 };

typedef struct {
  TraceCache *cache;
  guint32 step;
  char *before, *after, *diff;
} Diffing;

struct _UopvizRulePane {
  UopvizPane parent;
  /* Unlike labels, these keep their size, so a step moves nothing and measures nothing again. */
  GtkInscription *name, *where, *description, *before, *after;
  GtkLabel *bindings;
  GtkWidget *text_frame, *source_button, *change;
  UopvizSnippet *text, *diff;
  UopvizJob *binder, *differ, *forecaster;
  guint32 step;
  gboolean goes_back;
  Diffing next; /* of the step that is likely to follow */
  guint forecast_idle;
};

G_DEFINE_FINAL_TYPE(UopvizRulePane, uopviz_rule_pane, UOPVIZ_TYPE_PANE)

/* The change */

static gboolean describe_change(gpointer data, const Call *call, GError **error) {
  Diffing *diffing = data;
  const Trace *trace = diffing->cache->trace;
  const TraceFiring *firing = trace_firing(trace, diffing->step);
  g_autoptr(IdMap) numbers = numbering_at(diffing->cache->numbering, firing->pass, diffing->step);
  g_auto(InfixChange) change =
      infix_change(dialect_of(trace)->ops, trace, firing->before, firing->after, INFIX_LIMIT);
  g_autofree char *diff = trace_firing_diff(trace, diffing->step);
  diffing->before = renumber_text(numbers, change.before);
  diffing->after = renumber_text(numbers, change.after);
  diffing->diff = renumber_text(numbers, diff);
  return TRUE;
}

static void diffing_clear(Diffing *diffing) {
  g_clear_pointer(&diffing->cache, trace_cache_unref);
  g_free(diffing->before);
  g_free(diffing->after);
  g_free(diffing->diff);
  *diffing = (Diffing){0};
}

static void diffing_free(gpointer diffing) {
  diffing_clear(diffing);
  g_free(diffing);
}

static void start_diffing(UopvizJob *job, TraceCache *cache, guint32 step, JobDone *done) {
  static const JobKind kind = {describe_change, diffing_free};
  Diffing diffing = {trace_cache_ref(cache), step};
  uopviz_job_start(job, &kind, g_memdup2(&diffing, sizeof diffing), done);
}

static void on_described(gpointer owner, gpointer data, const GError *error) {
  UopvizRulePane *self = owner;
  const Diffing *diffing = data;
  label_show(self->before, diffing->before);
  label_show(self->after, diffing->after);
  uopviz_snippet_show_diff(self->diff, "uopviz-ir", diffing->diff);
}

/* The bindings */

static void append_binding(GString *markup, const BoundName *binding) {
  g_autofree char *link = g_markup_printf_escaped("<a href='%u'><b>%s</b> = %s</a>", binding->node,
                                                  binding->name, binding->text);
  g_string_append_printf(markup, "%s%s", markup->len > 0 ? "\n" : "", link);
}

static void on_bound(gpointer owner, gpointer data, const GError *error) {
  UopvizRulePane *self = owner;
  const BindingsResult *result = question_result(data);
  g_autoptr(GString) markup = g_string_new(NULL);
  for (guint i = 0; result != NULL && i < MIN(result->bindings.len, MAX_BINDINGS); i++)
    append_binding(markup, &result->bindings.items[i]);
  if (!g_str_equal(gtk_label_get_label(self->bindings), markup->str))
    gtk_label_set_markup(self->bindings, markup->str);
  gtk_widget_set_visible(GTK_WIDGET(self->bindings), markup->len > 0);
}

static gboolean on_binding_clicked(UopvizRulePane *self, const char *uri) {
  UopvizState *state = uopviz_pane_state(self);
  if (!uopviz_job_is_running(self->binder))
    uopviz_state_pick(state, (TraceId)g_ascii_strtoull(uri, NULL, 10));
  return TRUE;
}

/* What if */

static void disable_rule(GSimpleAction *action, GVariant *unused, gpointer self) {
  UopvizState *state = uopviz_pane_state(self);
  draft_disable_rule(uopviz_state_draft(state), uopviz_state_rule(state)->name);
  uopviz_state_notify(state, CHANGED_DRAFT);
}

static void skip_firing(GSimpleAction *action, GVariant *unused, gpointer self) {
  UopvizState *state = uopviz_pane_state(self);
  uopviz_state_draft(state)->recipe->skipped_step = uopviz_state_step(state);
  uopviz_state_notify(state, CHANGED_DRAFT);
}

static const TextFile *file_of_rule(UopvizState *state) {
  const TraceRule *rule = uopviz_state_rule(state);
  Draft *draft = uopviz_state_draft(state);
  return rule != NULL && draft != NULL ? draft_find_text(draft, rule->file) : NULL;
}

static void edit_rule(GSimpleAction *action, GVariant *unused, gpointer self) {
  UopvizState *state = uopviz_pane_state(self);
  uopviz_editor_open(state, file_of_rule(state), (Position){uopviz_state_rule(state)->line, 1});
}

static void enable_actions(UopvizState *state) {
  gboolean is_ours = file_of_rule(state) != NULL;
  /* One firing can be skipped at a time, and that renumbers those after it. */
  guint32 skipped = is_ours ? uopviz_state_document(state)->recipe->skipped_step : 0;
  uopviz_state_enable_action(state, "edit-rule", is_ours);
  uopviz_state_enable_action(state, "disable-rule", is_ours);
  uopviz_state_enable_action(state, "skip-firing",
                             is_ours && (skipped == 0 || uopviz_state_step(state) < skipped));
}

/* The rule */

static char *describe_rule(const TraceRule *rule) {
  static const char *const promises[] = {
      [PROMISE_EXACT] = "",
      [PROMISE_APPROXIMATE] = " (Approximate.)",
      [PROMISE_REORDERED] = " (May reorder float operations.)",
      [PROMISE_FAST_MATH] = " (Fast math.)",
      [PROMISE_CONTEXTUAL] = "",
  };
  g_autofree char *text = g_strdelimit(g_strdup(rule->description), "\n", ' ');
  return g_strchug(g_strconcat(text, promises[rule->promise], NULL));
}

/* Without its examples, which are long and say nothing of this firing; and with the C of its
 * helpers.
 */
static char *rule_text(Trace *trace, const TraceRule *rule) {
  g_auto(GStrv) lines = g_strsplit(rule->text, "\n", -1);
  GString *text = g_string_new(NULL);
  for (char **line = lines; *line != NULL; line++)
    if (!g_str_has_prefix(*line + strspn(*line, " \t"), "@example"))
      g_string_append_printf(text, "%s\n", *line);
  g_autofree char *source =
      dialect_of(trace)->rule_language == NULL ? helper_source_for(text->str) : NULL;
  g_string_append_printf(text, "\n%s", source != NULL ? source : "");
  return g_strchomp(g_string_free(text, FALSE));
}

static void show_rule(UopvizRulePane *self, Trace *trace, const TraceRule *rule) {
  const char *language = dialect_of(trace)->rule_language;
  gboolean is_code = language != NULL;
  g_autofree char *description = describe_rule(rule);
  g_autofree char *text = rule_text(trace, rule);
  label_show(self->name, rule->name);
  label_printf(self->where, rule->line > 0 ? "%s:%u" : "%s", rule->file, rule->line);
  label_show(self->description, description);
  uopviz_snippet_show(self->text, is_code ? language : "uopviz-rules", text);
  gtk_widget_set_visible(self->text_frame, *text != '\0');
  gtk_widget_set_visible(self->source_button, *text == '\0' && is_code);
}

/* The next step's texts are made ready while this one is read. */

static void on_forecast(gpointer owner, gpointer data, const GError *error) {
  UopvizRulePane *self = owner;
  Diffing *next = data;
  Trace *trace = next->cache->trace;
  g_autofree char *text =
      rule_text(trace, trace_rule(trace, trace_firing(trace, next->step)->rule));
  uopviz_snippet_prepare(self->text, text);
  uopviz_snippet_prepare(self->diff, next->diff);
  diffing_clear(&self->next);
  self->next = *next;
  *next = (Diffing){0};
}

static gboolean forecast(gpointer data) {
  UopvizRulePane *self = data;
  UopvizState *state = uopviz_pane_state(self);
  guint32 step = self->goes_back ? self->step - 1 : self->step + 1;
  self->forecast_idle = 0;
  if (self->step > 0 && step > 0 && step <= uopviz_state_last_step(state))
    start_diffing(self->forecaster, uopviz_state_cache(state), step, on_forecast);
  return G_SOURCE_REMOVE;
}

static void show_change(UopvizRulePane *self, TraceCache *cache) {
  if (self->next.cache == cache && self->next.step == self->step) {
    uopviz_job_cancel(self->differ);
    on_described(self, &self->next, NULL);
  } else {
    start_diffing(self->differ, cache, self->step, on_described);
  }
  if (self->forecast_idle == 0)
    self->forecast_idle = g_idle_add(forecast, self);
}

/* The pane */

static void update(UopvizPane *pane, UopvizState *state, Changes changes) {
  UopvizRulePane *self = UOPVIZ_RULE_PANE(pane);
  Trace *trace = uopviz_state_trace(state);
  guint32 step = uopviz_state_step(state);
  if (changes & (CHANGED_STEP | CHANGED_DRAFT))
    enable_actions(state);
  if (!(changes & CHANGED_STEP))
    return;
  uopviz_job_cancel(self->forecaster);
  if (changes & CHANGED_DOCUMENT)
    diffing_clear(&self->next);
  self->goes_back = step + 1 == self->step;
  self->step = step;
  if (uopviz_state_rule(state) == NULL) {
    uopviz_job_cancel(self->binder);
    uopviz_job_cancel(self->differ);
    return;
  }
  show_rule(self, trace, uopviz_state_rule(state));
  show_change(self, uopviz_state_cache(state));
  uopviz_job_ask(self->binder, uopviz_state_document(state), "bindings",
                 g_variant_new_parsed("{'step': <%u>}", step), on_bound);
}

static void attach(UopvizPane *pane, UopvizState *state) {
  static const GActionEntry actions[] = {
      {"disable-rule", disable_rule}, {"skip-firing", skip_firing}, {"edit-rule", edit_rule}};
  UopvizRulePane *self = UOPVIZ_RULE_PANE(pane);
  uopviz_pane_add_actions(self, actions, G_N_ELEMENTS(actions));
  enable_actions(state);
  self->binder = uopviz_state_new_job(state, self, JOB_WAITS);
  self->differ = uopviz_state_new_job(state, self, JOB_WAITS);
  self->forecaster = uopviz_state_new_job(state, self, JOB_WAITS);
  widget_dim_while_slow(self->bindings, self->binder);
  widget_dim_while_slow(self->change, self->differ);
}

static void dispose(GObject *object) {
  UopvizRulePane *self = UOPVIZ_RULE_PANE(object);
  g_clear_handle_id(&self->forecast_idle, g_source_remove);
  diffing_clear(&self->next);
  G_OBJECT_CLASS(uopviz_rule_pane_parent_class)->dispose(object);
}

static void uopviz_rule_pane_class_init(UopvizRulePaneClass *class) {
  G_OBJECT_CLASS(class)->dispose = dispose;
  UOPVIZ_PANE_CLASS(class)->attach = attach;
  UOPVIZ_PANE_CLASS(class)->update = update;
  TEMPLATE(class, UopvizRulePane, "rule-pane", CHILD(name), CHILD(where), CHILD(description),
           CHILD(bindings), CHILD(before), CHILD(after), CHILD(text_frame), CHILD(source_button),
           CHILD(change), CHILD(text), CHILD(diff), HANDLER(on_binding_clicked));
}

static void uopviz_rule_pane_init(UopvizRulePane *self) {
  gtk_widget_init_template(GTK_WIDGET(self));
  inscription_show_in_tooltip(self->name);
  inscription_show_in_tooltip(self->where);
  inscription_show_in_tooltip(self->description);
  inscription_show_in_tooltip(self->before);
  inscription_show_in_tooltip(self->after);
}
