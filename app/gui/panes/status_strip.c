/* One line at the foot of a tab, which never changes its height. It leads with the gravest thing
 * that there is to say, and offers what can be done about it. Its menu button has the whole text.
 */
#include "app/commands/results/run.h"
#include "app/gui/imported_trace.h"
#include "app/gui/model/what_if.h"
#include "app/gui/panes/panes.h"
#include "app/gui/tab.h"
#include "app/gui/widgets/label.h"
#include "app/gui/wording.h"
#include "core/base/lines.h"
#include "core/trace/verdict.h"

enum { MAX_LINE_BYTES = 600 };

struct _UopvizStatusStrip {
  UopvizPane parent;
  GtkWidget *box, *details_button, *what_if_buttons, *revert_button, *failure_buttons;
  GtkWidget *show_button, *record_button, *bisect_button, *dismiss_button, *extract_button;
  GtkWidget *finding_button;
  GtkButton *reload_button;
  GtkImage *icon;
  GtkInscription *message;
  GtkLabel *details, *run_result;
  UopvizWhatIf *what_if;
  Report *run;   /* the last, or NULL */
  char *finding; /* which firing Bisect found wrong, or NULL */
  gboolean is_warning_dismissed;
};

G_DEFINE_FINAL_TYPE(UopvizStatusStrip, uopviz_status_strip, UOPVIZ_TYPE_PANE)

typedef enum { TONE_PLAIN, TONE_WHAT_IF, TONE_WARNING, TONE_FAULT, N_TONES } Tone;

/* What there is to say, the gravest first. */
typedef struct {
  Tone tone; /* of the first */
  GString *line;
  gsize headline; /* how much of the line is bold */
  char *details;
} Status;

/* `rest` may be NULL, and may have several lines. */
static void say(Status *status, Tone tone, const char *headline, const char *rest) {
  if (status->line->len == 0) {
    status->tone = tone;
    status->headline = tone != TONE_PLAIN ? strlen(headline) : 0;
  }
  g_string_append_printf(status->line, "%s%s%s%s", status->line->len > 0 ? " · " : "", headline,
                         rest != NULL ? " · " : "", rest != NULL ? rest : "");
  lines_add(&status->details, g_strjoin("\n", headline, rest, NULL));
}

/* What to say */

static const TextFile *locate_problem(UopvizState *state, Position *position) {
  const char *problem = uopviz_state_problem(state);
  Draft *draft = uopviz_state_draft(state);
  return problem != NULL && draft != NULL ? draft_locate(draft, problem, position) : NULL;
}

/* Its first line, without the folders of its file or the command that a button stands for. */
static char *abridge_problem(UopvizState *state) {
  const char *problem = uopviz_state_problem(state);
  Position position;
  const TextFile *text = locate_problem(state, &position);
  g_autofree char *title = text != NULL ? draft_title(uopviz_state_draft(state), text->name) : NULL;
  const char *rest = problem + (text != NULL ? strlen(text->name) : 0);
  const char *advice = strstr(rest, "; run it with ");
  gsize length = MIN(strcspn(rest, "\n"), advice != NULL ? (gsize)(advice - rest) : G_MAXSIZE);
  return g_strdup_printf("%s%.*s", title != NULL ? title : "", (int)length, rest);
}

static void say_problem(Status *status, UopvizState *state) {
  g_autofree char *headline = abridge_problem(state);
  say(status, TONE_FAULT, headline,
      uopviz_state_document(state) != NULL ? "the trace on view is from before this error" : NULL);
  g_free(status->details);
  status->details = g_strdup(uopviz_state_problem(state));
}

static void say_contents(Status *status, const Document *document) {
  const Trace *trace = document->trace;
  guint kernels = 0;
  for (guint32 i = 0; i < trace_n_groups(trace); i++)
    kernels += trace_group(trace, i)->kernel != TRACE_NONE;
  g_autofree char *counts =
      g_strdup_printf("%u kernel%s · %u firing%s", kernels, wording_plural(kernels),
                      trace_n_steps(trace), wording_plural(trace_n_steps(trace)));
  const Recipe *recipe = document->recipe;
  g_autofree char *origin = recipe != NULL && recipe->target != NULL
                                ? g_strconcat("compiled for ", recipe->target, NULL)
                                : g_strconcat("recorded by ", trace_producer(trace), NULL);
  say(status, TONE_PLAIN, counts, origin);
}

/* NULL unless the last run was checked. */
static const RunCheck *last_check(UopvizStatusStrip *self) {
  return self->run != NULL ? ((const RunResult *)self->run->result)->check : NULL;
}

static gboolean is_wrong(UopvizStatusStrip *self) {
  return last_check(self) != NULL && last_check(self)->agrees == ANSWER_NO &&
         uopviz_state_problem(uopviz_pane_state(self)) == NULL;
}

/* Without the word that the headline has said. */
static const char *how_wrong(UopvizStatusStrip *self) {
  const char *summary = last_check(self)->summary;
  return summary != NULL && g_str_has_prefix(summary, "WRONG ") ? summary + strlen("WRONG ")
                                                                : summary;
}

static void gather(UopvizStatusStrip *self, UopvizState *state, Status *status) {
  const Document *document = uopviz_state_document(state);
  const char *change = uopviz_what_if_change(self->what_if);
  if (uopviz_state_problem(state) != NULL)
    say_problem(status, state);
  else if (document == NULL)
    say(status, TONE_PLAIN, "Compiling…", NULL);
  else if (trace_failure(document->trace) != NULL)
    say(status, TONE_FAULT, "The compilation failed", trace_failure(document->trace));
  else if (self->finding != NULL)
    say(status, TONE_FAULT, is_wrong(self) ? "The result is wrong" : "A rewrite is wrong",
        self->finding);
  else if (is_wrong(self))
    say(status, TONE_FAULT, "The result is wrong", change == NULL ? how_wrong(self) : NULL);
  if (change != NULL) {
    g_autofree char *headline = g_strconcat("What if: ", change, NULL);
    /* Then the two differ by more than the change. */
    if (uopviz_state_baseline(state)->rerun_note != NULL)
      say(status, TONE_WARNING, "Today’s built-in rules are used", NULL);
    say(status, TONE_WHAT_IF, headline, uopviz_what_if_effect(self->what_if));
    lines_add(&status->details, g_strdup(uopviz_state_baseline(state)->rerun_note));
  }
  if (document != NULL && document->warning != NULL && !self->is_warning_dismissed)
    say(status, TONE_WARNING, "Warning", document->warning);
  if (status->line->len == 0)
    say_contents(status, document);
}

/* Showing */

static void show_message(UopvizStatusStrip *self, Status *status) {
  static const struct {
    const char *style, *icon;
  } looks[N_TONES] = {{"plain", NULL},
                      {"what-if", "document-edit-symbolic"},
                      {"caution", "dialog-warning-symbolic"},
                      {"fault", "dialog-error-symbolic"}};
  for (Tone tone = 0; tone < N_TONES; tone++)
    widget_set_css_class(self->box, looks[tone].style, tone == status->tone);
  gtk_image_set_from_icon_name(self->icon, looks[status->tone].icon);
  gtk_widget_set_visible(GTK_WIDGET(self->icon), status->tone != TONE_PLAIN);
  g_autoptr(PangoAttrList) attributes = pango_attr_list_new();
  PangoAttribute *bold = pango_attr_weight_new(PANGO_WEIGHT_BOLD);
  bold->end_index = (guint)MIN(status->headline, MAX_LINE_BYTES);
  pango_attr_list_insert(attributes, bold);
  gtk_inscription_set_attributes(self->message, attributes);
  label_show(self->message,
             g_strdelimit(g_string_truncate(status->line, MAX_LINE_BYTES)->str, "\n", ' '));
  label_show(self->details, status->details);
}

static void show_buttons(UopvizStatusStrip *self, UopvizState *state, Tone tone) {
  UopvizLoader *loader = uopviz_tab_loader(uopviz_tab_of(self));
  const Trace *trace = uopviz_state_trace(state);
  gboolean has_problem = uopviz_state_problem(state) != NULL;
  gboolean is_recording = uopviz_loader_is_recording(loader);
  Position position;
  gtk_widget_set_visible(self->show_button, locate_problem(state, &position) != NULL);
  gtk_widget_set_visible(self->record_button, uopviz_loader_needs_python(loader));
  gtk_widget_set_visible(self->bisect_button, is_wrong(self) && self->finding == NULL);
  gtk_widget_set_visible(self->finding_button, self->finding != NULL && !has_problem);
  gtk_widget_set_visible(self->failure_buttons,
                         !has_problem && trace != NULL && trace_failure(trace) != NULL);
  gboolean is_changed = uopviz_what_if_change(self->what_if) != NULL;
  gtk_widget_set_visible(self->what_if_buttons, is_changed && !has_problem);
  gtk_widget_set_visible(self->revert_button, is_changed);
  gtk_button_set_label(self->reload_button, is_recording ? "Record Again" : "Reload");
  gtk_widget_set_visible(GTK_WIDGET(self->reload_button),
                         is_recording || (has_problem && uopviz_state_draft(state) == NULL));
  gtk_widget_set_visible(self->extract_button,
                         tone == TONE_PLAIN && imported_trace_can_extract(state));
  gtk_widget_set_visible(self->dismiss_button, tone == TONE_WARNING && !is_changed);
  gtk_widget_set_visible(self->details_button, tone != TONE_PLAIN);
}

static void show_status(UopvizStatusStrip *self) {
  Status status = {.line = g_string_new(NULL)};
  gather(self, uopviz_pane_state(self), &status);
  show_message(self, &status);
  show_buttons(self, uopviz_pane_state(self), status.tone);
  g_string_free(status.line, TRUE);
  g_free(status.details);
}

static void show_run(UopvizStatusStrip *self) {
  const RunResult *run = self->run != NULL ? self->run->result : &(RunResult){.run_ms = -1};
  Answer agrees = run->check != NULL ? run->check->agrees : ANSWER_NONE;
  const char *verdicts[] = {[ANSWER_NONE] = run->check != NULL ? "  ? not compared" : "",
                            [ANSWER_NO] = "  ✗ wrong",
                            [ANSWER_YES] =
                                run->note != NULL ? "  ✓ uopviz's code is correct" : "  ✓ correct"};
  g_autofree char *time = run->emulated || !(run->run_ms >= 0)
                              ? g_strdup(run->emulated ? "emulated" : "")
                              : format_milliseconds(run->run_ms);
  label_printf(self->run_result, "%s%s", time, verdicts[agrees]);
  widget_set_css_class(self->run_result, "success", agrees == ANSWER_YES);
  widget_set_css_class(self->run_result, "error", agrees == ANSWER_NO);
  widget_set_css_class(self->run_result, "warning", run->check != NULL && agrees == ANSWER_NONE);
}

static void on_show(UopvizStatusStrip *self) {
  Position position;
  const TextFile *text = locate_problem(uopviz_pane_state(self), &position);
  if (text != NULL)
    uopviz_editor_open(uopviz_pane_state(self), text, position);
}

static void on_dismiss(UopvizStatusStrip *self) {
  self->is_warning_dismissed = TRUE;
  show_status(self);
}

static void read_finding(UopvizStatusStrip *self, Trace *trace) {
  g_autoptr(TraceVerdict) verdict = trace != NULL ? trace_verdict(trace) : NULL;
  g_clear_pointer(&self->finding, g_free);
  if (verdict != NULL && verdict_first_wrong(verdict) != NULL)
    self->finding = verdict_headline(verdict, trace);
}

static void update(UopvizPane *pane, UopvizState *state, Changes changes) {
  UopvizStatusStrip *self = UOPVIZ_STATUS_STRIP(pane);
  uopviz_what_if_update(self->what_if, changes);
  if (changes & CHANGED_DOCUMENT)
    self->is_warning_dismissed = FALSE;
  if (changes & CHANGED_RUN) {
    g_clear_pointer(&self->run, report_free);
    self->run = report_attached(RunResult_type, uopviz_state_trace(state), "run");
    show_run(self);
  }
  if (changes & CHANGED_VERDICT)
    read_finding(self, uopviz_state_trace(state));
  if (changes &
      (CHANGED_PROBLEM | CHANGED_DRAFT | CHANGED_BASELINE | CHANGED_RUN | CHANGED_VERDICT))
    show_status(self);
  /* With no trace to look at, the error is all there is. But the cursor stays where one types. */
  if ((changes & CHANGED_PROBLEM) && uopviz_state_document(state) == NULL &&
      uopviz_editor_in_use(self) == NULL)
    on_show(self);
}

static void attach(UopvizPane *pane, UopvizState *state) {
  UopvizStatusStrip *self = UOPVIZ_STATUS_STRIP(pane);
  self->what_if = uopviz_what_if_new(state);
  g_signal_connect_swapped(self->what_if, "changed", G_CALLBACK(show_status), self);
}

static void dispose(GObject *object) {
  UopvizStatusStrip *self = UOPVIZ_STATUS_STRIP(object);
  /* GTK 4.8 does not free them. */
  if (self->what_if != NULL)
    gtk_inscription_set_attributes(self->message, NULL);
  g_clear_object(&self->what_if);
  g_clear_pointer(&self->run, report_free);
  g_clear_pointer(&self->finding, g_free);
  G_OBJECT_CLASS(uopviz_status_strip_parent_class)->dispose(object);
}

static void uopviz_status_strip_class_init(UopvizStatusStripClass *class) {
  G_OBJECT_CLASS(class)->dispose = dispose;
  UOPVIZ_PANE_CLASS(class)->attach = attach;
  UOPVIZ_PANE_CLASS(class)->update = update;
  TEMPLATE(class, UopvizStatusStrip, "status-strip", CHILD(box), CHILD(icon), CHILD(message),
           CHILD(details), CHILD(run_result), CHILD(details_button), CHILD(what_if_buttons),
           CHILD(revert_button), CHILD(failure_buttons), CHILD(show_button), CHILD(record_button),
           CHILD(bisect_button), CHILD(finding_button), CHILD(extract_button),
           CHILD(dismiss_button), CHILD(reload_button), HANDLER(on_show), HANDLER(on_dismiss));
}

static void uopviz_status_strip_init(UopvizStatusStrip *self) {
  gtk_widget_init_template(GTK_WIDGET(self));
}
