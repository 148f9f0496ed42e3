/* Notes are kept by a rule's file and name, so they stay with it while lines are typed above it.
 * The user's own rules are proved in each pause in typing. */
#include "app/gui/panes/rule_gutter.h"

#include <adwaita.h>

#include "app/commands/results/prove.h"
#include "app/gui/model/rule_text.h"
#include "core/debug/prove/prove.h"

enum { PROOF_DELAY_MS = 700 };

typedef struct {
  guint firings;
  gboolean is_refuted, is_proved;
} Note;

struct _UopvizRuleGutter {
  GtkSourceGutterRendererText parent;
  UopvizState *state;
  UopvizJob *prover;
  Document *document; /* that the notes are about, or NULL */
  GHashTable *notes;  /* "file\nrule" to its Note */
  char *file;
  gboolean has_asked; /* for proofs of this document's rules */
  guint timer;
};

G_DEFINE_FINAL_TYPE(UopvizRuleGutter, uopviz_rule_gutter, GTK_SOURCE_TYPE_GUTTER_RENDERER_TEXT)

/* The notes */

static Note *note_for(UopvizRuleGutter *self, const char *file, const char *rule) {
  g_autofree char *key = g_strjoin("\n", file, rule, NULL);
  Note *note = g_hash_table_lookup(self->notes, key);
  if (note == NULL)
    g_hash_table_insert(self->notes, g_steal_pointer(&key), note = g_new0(Note, 1));
  return note;
}

static void count_firings(UopvizRuleGutter *self, const Trace *trace) {
  g_autofree guint *counts = g_new0(guint, trace_n_rules(trace) + 1);
  for (guint32 step = 1; step <= trace_n_steps(trace); step++)
    counts[trace_firing(trace, step)->rule]++;
  for (guint32 i = 0; i < trace_n_rules(trace); i++)
    note_for(self, trace_rule(trace, i)->file, trace_rule(trace, i)->name)->firings += counts[i];
}

static void follow_document(UopvizRuleGutter *self) {
  Document *document = uopviz_state_document(self->state);
  if (document == self->document)
    return;
  g_clear_pointer(&self->document, document_unref);
  g_hash_table_remove_all(self->notes);
  uopviz_job_cancel(self->prover);
  self->has_asked = FALSE;
  self->document = document != NULL ? document_ref(document) : NULL;
  if (document != NULL)
    count_firings(self, document->trace);
}

static void note_verdict(UopvizRuleGutter *self, const char *where, const char *rule,
                         const char *verdict) {
  const char *colon = strrchr(where, ':');
  g_autofree char *file = g_strndup(where, colon != NULL ? (gsize)(colon - where) : 0);
  Note *note = note_for(self, file, rule);
  note->is_refuted = g_str_equal(verdict, proof_verdict_name(PROOF_REFUTED));
  note->is_proved = g_str_equal(verdict, proof_verdict_name(PROOF_PROVED));
  gtk_widget_queue_draw(GTK_WIDGET(self));
}

static void note_proof(GSimpleAction *action, GVariant *target, gpointer self) {
  const char *where = NULL;
  const char *rule = NULL;
  const char *verdict = NULL;
  g_variant_get(target, "(&s&s&s)", &where, &rule, &verdict);
  follow_document(self);
  note_verdict(self, where, rule, verdict);
}

static void on_proved(gpointer owner, gpointer data, const GError *error) {
  const ProveResult *result = question_result(data);
  for (guint i = 0; result != NULL && i < result->rules.len; i++)
    note_verdict(owner, result->rules.items[i].where, result->rules.items[i].name,
                 result->rules.items[i].verdict);
}

static gboolean prove(gpointer data) {
  UopvizRuleGutter *self = data;
  self->timer = 0;
  self->has_asked = TRUE;
  uopviz_job_ask(self->prover, self->document, "prove", NULL, on_proved);
  return G_SOURCE_REMOVE;
}

/* Whether the text on view is what was compiled. */
static gboolean is_current(UopvizRuleGutter *self) {
  return self->document != NULL && !uopviz_state_is_loading(self->state) &&
         uopviz_state_problem(self->state) == NULL;
}

static gboolean shows_user_rules(UopvizRuleGutter *self) {
  const Draft *draft = uopviz_state_draft(self->state);
  return g_ptr_array_find(draft->recipe->user_rules, draft_find_text(draft, self->file), NULL);
}

void uopviz_rule_gutter_update(UopvizRuleGutter *self, const char *file) {
  g_free(self->file);
  self->file = g_strdup(file);
  follow_document(self);
  g_clear_handle_id(&self->timer, g_source_remove);
  if (!self->has_asked && is_current(self) && shows_user_rules(self))
    self->timer = g_timeout_add(PROOF_DELAY_MS, prove, self);
  gtk_widget_queue_draw(GTK_WIDGET(self));
}

/* Drawing */

/* NULL unless a rule begins on the line of `place`. */
static char *rule_at(const GtkTextIter *place) {
  GtkTextIter start = *place;
  gtk_text_iter_set_line_offset(&start, 0);
  GtkTextIter end = start;
  if (!gtk_text_iter_ends_line(&end))
    gtk_text_iter_forward_to_line_end(&end);
  g_autofree char *line = gtk_text_iter_get_text(&start, &end);
  return rule_text_name(line);
}

/* Empty if there is nothing to say. Most built-in rules have not fired, which is no news. */
static char *describe(UopvizRuleGutter *self, const Note *note) {
  const char *tick = note->is_proved && is_current(self) ? "✓ " : "";
  if (note->is_refuted)
    return g_strdup("refuted");
  if (note->firings >= 1000)
    return g_strdup_printf("%s%u×", tick, note->firings);
  if (note->firings > 0)
    return g_strdup_printf("%sfired %u×", tick, note->firings);
  return is_current(self) && shows_user_rules(self) ? g_strconcat(tick, "not fired", NULL)
                                                    : g_strdup(tick);
}

/* NULL unless a rule begins on the line of `place`. */
static const Note *note_at(UopvizRuleGutter *self, const GtkTextIter *place) {
  g_autofree char *rule = self->file != NULL ? rule_at(place) : NULL;
  return rule != NULL ? note_for(self, self->file, rule) : NULL;
}

static void query_data(GtkSourceGutterRenderer *renderer, GtkSourceGutterLines *lines, guint line) {
  UopvizRuleGutter *self = UOPVIZ_RULE_GUTTER(renderer);
  GtkTextIter place;
  gtk_source_gutter_lines_get_iter_at_line(lines, &place, line);
  const Note *note = note_at(self, &place);
  g_autofree char *text = note != NULL ? describe(self, note) : g_strdup("");
  gboolean is_dark = adw_style_manager_get_dark(adw_style_manager_get_default());
  const char *red = is_dark ? "#ff7b63" : "#c01c28";
  const char *blue = is_dark ? "#78aeed" : "#1c71d8";
  const char *grey = is_dark ? "#9a9996" : "#77767b";
  gboolean is_refuted = note != NULL && note->is_refuted;
  g_autofree char *markup = g_strdup_printf("<span size='small' weight='%s' color='%s'>%s</span>",
                                            is_refuted ? "bold" : "normal",
                                            is_refuted                          ? red
                                            : note != NULL && note->firings > 0 ? blue
                                                                                : grey,
                                            text);
  gtk_source_gutter_renderer_text_set_markup(GTK_SOURCE_GUTTER_RENDERER_TEXT(self), markup, -1);
}

static void measure(GtkWidget *widget, GtkOrientation orientation, int for_size, int *minimum,
                    int *natural, int *minimum_baseline, int *natural_baseline) {
  *minimum = 0;
  if (orientation == GTK_ORIENTATION_HORIZONTAL)
    gtk_source_gutter_renderer_text_measure_markup(GTK_SOURCE_GUTTER_RENDERER_TEXT(widget),
                                                   "<small>✓ fired 999×</small>", minimum, NULL);
  *natural = *minimum;
}

/* Clicks */

static gboolean query_activatable(GtkSourceGutterRenderer *renderer, GtkTextIter *place,
                                  GdkRectangle *area) {
  return note_at(UOPVIZ_RULE_GUTTER(renderer), place) != NULL;
}

static void activate(GtkSourceGutterRenderer *renderer, GtkTextIter *place, GdkRectangle *area,
                     guint button, GdkModifierType modifiers, gint n_presses) {
  const Note *note = note_at(UOPVIZ_RULE_GUTTER(renderer), place);
  g_autofree char *rule = rule_at(place);
  g_autofree char *query = g_strconcat("rule:", rule, NULL);
  if (note->is_refuted)
    gtk_widget_activate_action(GTK_WIDGET(renderer), "tab.prove-named", "s", rule);
  else if (note->firings > 0)
    gtk_widget_activate_action(GTK_WIDGET(renderer), "tab.find-query", "s", query);
  else
    gtk_widget_activate_action(GTK_WIDGET(renderer), "tab.why-never", "s", rule);
}

static gboolean query_tooltip(GtkWidget *widget, int x, int y, gboolean by_keyboard,
                              GtkTooltip *tooltip) {
  UopvizRuleGutter *self = UOPVIZ_RULE_GUTTER(widget);
  GtkTextView *view =
      GTK_TEXT_VIEW(gtk_source_gutter_renderer_get_view(GTK_SOURCE_GUTTER_RENDERER(widget)));
  GtkTextIter place;
  gtk_text_view_window_to_buffer_coords(view, GTK_TEXT_WINDOW_LEFT, x, y, NULL, &y);
  gtk_text_view_get_line_at_y(view, &place, y, NULL);
  const Note *note = note_at(self, &place);
  if (note == NULL)
    return FALSE;
  g_autofree char *text = describe(self, note);
  g_autofree char *tip =
      g_strdup_printf("%s%s%sClick %s", text, *text != '\0' ? "\n" : "",
                      note->is_proved && is_current(self) ? "It is proved. " : "",
                      note->is_refuted    ? "for a counterexample"
                      : note->firings > 0 ? "to go to its next firing"
                                          : "to see why it has not fired");
  gtk_tooltip_set_text(tooltip, tip);
  return TRUE;
}

/* The object */

UopvizRuleGutter *uopviz_rule_gutter_new(GtkSourceView *view, UopvizState *state) {
  UopvizRuleGutter *self = g_object_new(
      uopviz_rule_gutter_get_type(), "xalign", 1.0, "yalign", 0.5, "alignment-mode",
      GTK_SOURCE_GUTTER_RENDERER_ALIGNMENT_MODE_FIRST, "has-tooltip", TRUE, "margin-end", 4, NULL);
  self->state = state;
  self->prover = uopviz_state_new_job(state, self, JOB_INTERRUPTS);
  g_action_map_add_action_entries(uopviz_state_actions(state),
                                  &(GActionEntry){"note-proof", note_proof, "(sss)"}, 1, self);
  gtk_source_gutter_insert(gtk_source_view_get_gutter(view, GTK_TEXT_WINDOW_LEFT),
                           GTK_SOURCE_GUTTER_RENDERER(self), 0);
  return self;
}

/* A hidden editor proves nothing new, and may belong to a tab that is closing. */
static void unmap(GtkWidget *widget) {
  UopvizRuleGutter *self = UOPVIZ_RULE_GUTTER(widget);
  g_clear_handle_id(&self->timer, g_source_remove);
  self->has_asked &= !uopviz_job_is_running(self->prover);
  uopviz_job_cancel(self->prover);
  GTK_WIDGET_CLASS(uopviz_rule_gutter_parent_class)->unmap(widget);
}

static void map(GtkWidget *widget) {
  UopvizRuleGutter *self = UOPVIZ_RULE_GUTTER(widget);
  GTK_WIDGET_CLASS(uopviz_rule_gutter_parent_class)->map(widget);
  g_autofree char *file = g_strdup(self->file);
  if (file != NULL)
    uopviz_rule_gutter_update(self, file);
}

static void finalize(GObject *object) {
  UopvizRuleGutter *self = UOPVIZ_RULE_GUTTER(object);
  g_clear_pointer(&self->document, document_unref);
  g_hash_table_unref(self->notes);
  g_free(self->file);
  G_OBJECT_CLASS(uopviz_rule_gutter_parent_class)->finalize(object);
}

static void uopviz_rule_gutter_class_init(UopvizRuleGutterClass *class) {
  GtkSourceGutterRendererClass *renderer = GTK_SOURCE_GUTTER_RENDERER_CLASS(class);
  GtkWidgetClass *widget = GTK_WIDGET_CLASS(class);
  G_OBJECT_CLASS(class)->finalize = finalize;
  widget->map = map;
  widget->unmap = unmap;
  widget->measure = measure;
  widget->query_tooltip = query_tooltip;
  renderer->query_data = query_data;
  renderer->query_activatable = query_activatable;
  renderer->activate = activate;
}

static void uopviz_rule_gutter_init(UopvizRuleGutter *self) {
  self->notes = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
}
