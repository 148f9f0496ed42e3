/* What is wrong with the tab's file: an error in a text, a failed compilation or a damaged trace.
 */
#include "app/gui/panes/panes.h"
#include "app/gui/widgets/label.h"

struct _UopvizBanner {
  UopvizPane parent;
  GtkWidget *box;
  GtkImage *icon;
  GtkLabel *heading, *message;
  GtkWidget *show_button, *failure_buttons;
};

G_DEFINE_FINAL_TYPE(UopvizBanner, uopviz_banner, UOPVIZ_TYPE_PANE)

static const TextFile *locate_problem(UopvizState *state, Position *position) {
  const char *problem = uopviz_state_problem(state);
  Draft *draft = uopviz_state_draft(state);
  return problem != NULL && draft != NULL ? draft_locate(draft, problem, position) : NULL;
}

static void on_show(UopvizBanner *self) {
  Position position;
  const TextFile *text = locate_problem(uopviz_pane_state(self), &position);
  if (text != NULL)
    uopviz_editor_open(uopviz_pane_state(self), text, position);
}

static void on_dismiss(UopvizBanner *self) {
  gtk_widget_hide(self->box);
}

static void show(UopvizBanner *self, const char *heading, const char *message, gboolean is_error) {
  label_show(self->heading, heading);
  label_show(self->message, message);
  gtk_image_set_from_icon_name(self->icon,
                               is_error ? "dialog-error-symbolic" : "dialog-warning-symbolic");
  widget_set_css_class(self->box, "fault", is_error);
  gtk_widget_show(self->box);
}

static void update(UopvizPane *pane, UopvizState *state, Changes changes) {
  UopvizBanner *self = UOPVIZ_BANNER(pane);
  if (!(changes & CHANGED_PROBLEM))
    return;
  Document *document = uopviz_state_document(state);
  const char *problem = uopviz_state_problem(state);
  const char *failure = document != NULL ? trace_failure(document->trace) : NULL;
  const char *warning = document != NULL ? document->warning : NULL;
  Position position;
  gtk_widget_set_visible(self->show_button, locate_problem(state, &position) != NULL);
  gtk_widget_set_visible(self->failure_buttons, problem == NULL && failure != NULL);
  if (problem != NULL && document != NULL && uopviz_state_draft(state) == NULL) {
    show(self, "The rules’ source was not read", problem, TRUE);
  } else if (problem != NULL && document != NULL) {
    show(self, "The trace on view is from before this error", problem, TRUE);
  } else if (problem != NULL && uopviz_state_draft(state) != NULL) {
    show(self, "Fix this error to see a trace", problem, TRUE);
  } else if (failure != NULL) {
    g_autofree char *both = g_strjoin("\n", failure, warning, NULL);
    show(self, "The compilation failed. Its trace is kept up to the failure", both, TRUE);
  } else if (warning != NULL) {
    show(self, "Opened with a warning", warning, FALSE);
  } else {
    on_dismiss(self);
  }
  if (document == NULL)
    on_show(self);
}

static void uopviz_banner_class_init(UopvizBannerClass *class) {
  UOPVIZ_PANE_CLASS(class)->update = update;
  TEMPLATE(class, UopvizBanner, "banner", CHILD(box), CHILD(icon), CHILD(heading), CHILD(message),
           CHILD(show_button), CHILD(failure_buttons), HANDLER(on_show), HANDLER(on_dismiss));
}

static void uopviz_banner_init(UopvizBanner *self) {
  gtk_widget_init_template(GTK_WIDGET(self));
}
