/* Finds the next or previous firing by rule, pass, op, type, node, pattern or plain text. */
#include "app/gui/model/finder.h"
#include "app/gui/panes/panes.h"
#include "app/gui/widgets/label.h"
#include "app/gui/widgets/progress.h"

struct _UopvizSearchBar {
  UopvizPane parent;
  GtkSearchBar *bar;
  GtkEditable *entry;
  GtkLabel *outcome;
  UopvizProgress *progress;
  UopvizJob *job;
};

G_DEFINE_FINAL_TYPE(UopvizSearchBar, uopviz_search_bar, UOPVIZ_TYPE_PANE)

static void show_outcome(UopvizSearchBar *self, const char *text, gboolean is_failure) {
  label_show(self->outcome, text);
  widget_set_css_class(self->entry, "error", is_failure);
}

static void on_found(gpointer owner, gpointer data, const GError *error) {
  UopvizSearchBar *self = owner;
  const Finding *finding = data;
  if (error != NULL || finding->found == TRACE_NONE) {
    show_outcome(self, error != NULL ? error->message : "No firing matches", TRUE);
    return;
  }
  gboolean wrapped =
      finding->backwards ? finding->found >= finding->from : finding->found <= finding->from;
  show_outcome(self, wrapped ? "Continued from the other end" : NULL, FALSE);
  uopviz_state_jump(uopviz_pane_state(self), finding->found);
}

static void on_typed(UopvizSearchBar *self) {
  uopviz_job_cancel(self->job);
  show_outcome(self, NULL, FALSE);
}

static void open_bar(GSimpleAction *action, GVariant *unused, gpointer data) {
  UopvizSearchBar *self = data;
  gtk_search_bar_set_search_mode(self->bar, TRUE);
  gtk_widget_grab_focus(GTK_WIDGET(self->entry));
  gtk_editable_select_region(self->entry, 0, -1);
}

static void find(UopvizSearchBar *self, gboolean backwards) {
  UopvizState *state = uopviz_pane_state(self);
  g_autofree char *query = g_strstrip(g_strdup(gtk_editable_get_text(self->entry)));
  gtk_search_bar_set_search_mode(self->bar, TRUE);
  if (*query == '\0' || uopviz_state_document(state) == NULL)
    return;
  finder_start(self->job,
               &(Finding){uopviz_state_document(state), (char *[]){query, NULL},
                          uopviz_state_step(state), backwards, .wraps = TRUE},
               on_found);
}

static void find_next(GSimpleAction *action, GVariant *unused, gpointer self) {
  find(self, FALSE);
}

static void find_previous(GSimpleAction *action, GVariant *unused, gpointer self) {
  find(self, TRUE);
}

static void find_query(GSimpleAction *action, GVariant *query, gpointer data) {
  UopvizSearchBar *self = data;
  gtk_search_bar_set_search_mode(self->bar, TRUE);
  gtk_editable_set_text(self->entry, g_variant_get_string(query, NULL));
  find(self, FALSE);
}

static void on_activate(UopvizSearchBar *self) {
  find(self, FALSE);
}

static void on_stop(UopvizSearchBar *self) {
  gtk_search_bar_set_search_mode(self->bar, FALSE);
  gtk_root_set_focus(gtk_widget_get_root(GTK_WIDGET(self)), NULL);
}

static void on_break(UopvizSearchBar *self) {
  gtk_widget_activate_action(GTK_WIDGET(self), "tab.break", "s",
                             gtk_editable_get_text(self->entry));
}

static void update(UopvizPane *pane, UopvizState *state, Changes changes) {
  if (changes & CHANGED_DOCUMENT)
    on_typed(UOPVIZ_SEARCH_BAR(pane));
}

static void attach(UopvizPane *pane, UopvizState *state) {
  static const GActionEntry actions[] = {{"find", open_bar},
                                         {"find-next", find_next},
                                         {"find-previous", find_previous},
                                         {"find-query", find_query, "s"}};
  UopvizSearchBar *self = UOPVIZ_SEARCH_BAR(pane);
  uopviz_pane_add_actions(self, actions, G_N_ELEMENTS(actions));
  self->job = uopviz_state_new_job(state, self, JOB_INTERRUPTS);
  uopviz_progress_watch(self->progress, self->job, "Searching");
}

static void uopviz_search_bar_class_init(UopvizSearchBarClass *class) {
  UOPVIZ_PANE_CLASS(class)->attach = attach;
  UOPVIZ_PANE_CLASS(class)->update = update;
  TEMPLATE(class, UopvizSearchBar, "search-bar", CHILD(bar), CHILD(entry), CHILD(outcome),
           CHILD(progress), HANDLER(on_typed), HANDLER(on_activate), HANDLER(on_stop),
           HANDLER(on_break));
}

static void uopviz_search_bar_init(UopvizSearchBar *self) {
  gtk_widget_init_template(GTK_WIDGET(self));
}
