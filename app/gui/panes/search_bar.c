/* Finds the next or previous firing by rule, pass, op, type, node, pattern or plain text; or finds
 * words in the text that is on view. */
#include "app/gui/model/finder.h"
#include "app/gui/panes/panes.h"
#include "app/gui/tab.h"
#include "app/gui/tools/tool.h"
#include "app/gui/widgets/code_view.h"
#include "app/gui/widgets/label.h"
#include "app/gui/widgets/lookup.h"
#include "app/gui/widgets/progress.h"
#include "app/gui/widgets/snippet.h"
#include "app/gui/widgets/text_search.h"

struct _UopvizSearchBar {
  UopvizPane parent;
  GtkSearchBar *bar;
  GtkEditable *entry;
  GtkToggleButton *in_firings, *in_text;
  GtkWidget *break_button;
  GtkInscription *count;
  GtkLabel *outcome;
  UopvizProgress *progress;
  UopvizJob *job;
  UopvizTextSearch *search;
  GtkWidget *view;   /* weak: the text that had the focus */
  gboolean is_fresh; /* the query has not been sought since it was typed */
};

G_DEFINE_FINAL_TYPE(UopvizSearchBar, uopviz_search_bar, UOPVIZ_TYPE_PANE)

static void show_outcome(UopvizSearchBar *self, const char *text, gboolean is_failure) {
  label_show(self->outcome, text);
  widget_set_css_class(self->entry, "error", is_failure);
}

/* In text */

/* NULL if no text is on view. */
static GtkWidget *text_to_search(UopvizSearchBar *self) {
  GtkWidget *loops = widget_find_on_view(uopviz_tab_of(self), uopviz_loops_pane_get_type());
  if (self->view != NULL && gtk_widget_get_mapped(self->view))
    return self->view;
  return loops != NULL ? widget_find_on_view(loops, UOPVIZ_TYPE_SNIPPET)
                       : widget_find_on_view(uopviz_tab_of(self), UOPVIZ_TYPE_CODE_VIEW);
}

static void show_count(UopvizSearchBar *self) {
  g_autofree char *count = uopviz_text_search_describe(self->search);
  gtk_inscription_set_text(self->count, count);
}

static void find_in_text(UopvizSearchBar *self, Seek seek) {
  GtkWidget *view = text_to_search(self);
  const char *text = gtk_editable_get_text(self->entry);
  if (view == NULL) {
    show_outcome(self, "No text is on view", TRUE);
    return;
  }
  gboolean found = uopviz_text_search_seek(self->search, view, text, seek);
  show_outcome(self, NULL, !found && *text != '\0');
  show_count(self);
}

/* In firings */

static void go_to_first_made(UopvizSearchBar *self, const FirstMade *made) {
  UopvizState *state = uopviz_pane_state(self);
  g_autofree char *outcome = first_made_describe(uopviz_state_trace(state), made);
  show_outcome(self, outcome, FALSE);
  if (made->step == 0 && made->pass > 0) {
    uopviz_state_jump_to_pass(state, made->pass);
    return;
  }
  uopviz_state_jump(state, made->step);
  uopviz_state_pick_from(state, made->node, made->step, STAY_IF_GONE);
}

static void on_found(gpointer owner, gpointer data, const GError *error) {
  UopvizSearchBar *self = owner;
  const Finding *finding = data;
  if (finding->first_made.node != TRACE_NONE) {
    go_to_first_made(self, &finding->first_made);
    return;
  }
  if (error != NULL || finding->found == TRACE_NONE) {
    show_outcome(self, error != NULL ? error->message : "No firing matches", TRUE);
    return;
  }
  gboolean wrapped =
      finding->backwards ? finding->found >= finding->from : finding->found <= finding->from;
  show_outcome(self, wrapped ? "Continued from the other end" : NULL, FALSE);
  uopviz_state_jump(uopviz_pane_state(self), finding->found);
}

static void find_firing(UopvizSearchBar *self, gboolean backwards) {
  UopvizState *state = uopviz_pane_state(self);
  g_autofree char *query = g_strstrip(g_strdup(gtk_editable_get_text(self->entry)));
  if (*query == '\0' || uopviz_state_document(state) == NULL)
    return;
  finder_start(self->job,
               &(Finding){uopviz_state_document(state), (char *[]){query, NULL},
                          uopviz_state_step(state), backwards, .wraps = TRUE,
                          .seeks_first_made = self->is_fresh && !backwards},
               on_found);
  self->is_fresh = FALSE;
}

/* The bar */

static gboolean is_for_text(UopvizSearchBar *self) {
  return gtk_toggle_button_get_active(self->in_text);
}

static void on_typed(UopvizSearchBar *self) {
  uopviz_job_cancel(self->job);
  self->is_fresh = TRUE;
  show_outcome(self, NULL, FALSE);
  if (is_for_text(self) && gtk_search_bar_get_search_mode(self->bar))
    find_in_text(self, SEEK_HERE);
  else
    uopviz_text_search_end(self->search);
}

static void on_scope_changed(UopvizSearchBar *self) {
  g_object_set(self->entry, "placeholder-text",
               is_for_text(self) ? "Find in the text"
                                 : "A name, LOAD, rule:NAME, type:int32, pattern:x // C",
               NULL);
  gtk_widget_set_visible(GTK_WIDGET(self->count), is_for_text(self));
  gtk_widget_set_visible(self->break_button, !is_for_text(self));
  on_typed(self);
}

static void on_shown_or_hidden(UopvizSearchBar *self) {
  if (!gtk_search_bar_get_search_mode(self->bar))
    uopviz_text_search_end(self->search);
}

static void open_for(UopvizSearchBar *self, GtkToggleButton *scope) {
  gtk_search_bar_set_search_mode(self->bar, TRUE);
  gtk_toggle_button_set_active(scope, TRUE);
  gtk_widget_grab_focus(GTK_WIDGET(self->entry));
  gtk_editable_select_region(self->entry, 0, -1);
}

static void take_selection(UopvizSearchBar *self, GtkWidget *view) {
  GtkTextIter start, end;
  if (!gtk_text_buffer_get_selection_bounds(gtk_text_view_get_buffer(GTK_TEXT_VIEW(view)), &start,
                                            &end) ||
      gtk_text_iter_get_line(&start) != gtk_text_iter_get_line(&end))
    return;
  g_autofree char *text = gtk_text_iter_get_text(&start, &end);
  gtk_editable_set_text(self->entry, text);
}

/* A tool's text is searched only when it has the focus. */
static void open_bar(GSimpleAction *action, GVariant *unused, gpointer data) {
  UopvizSearchBar *self = data;
  g_set_weak_pointer(&self->view, widget_find_focused(self, UOPVIZ_TYPE_CODE_VIEW));
  GtkWidget *view = text_to_search(self);
  if (view == NULL ||
      (view != self->view && gtk_widget_get_ancestor(view, UOPVIZ_TYPE_TOOL) != NULL)) {
    open_for(self, self->in_firings);
    return;
  }
  if (GTK_IS_TEXT_VIEW(view))
    take_selection(self, view);
  open_for(self, self->in_text);
  find_in_text(self, SEEK_HERE);
}

static void open_for_firings(GSimpleAction *action, GVariant *unused, gpointer self) {
  open_for(self, UOPVIZ_SEARCH_BAR(self)->in_firings);
}

static void find(UopvizSearchBar *self, gboolean backwards) {
  gtk_search_bar_set_search_mode(self->bar, TRUE);
  if (is_for_text(self))
    find_in_text(self, backwards ? SEEK_PREVIOUS : SEEK_NEXT);
  else
    find_firing(self, backwards);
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
  gtk_toggle_button_set_active(self->in_firings, TRUE);
  gtk_editable_set_text(self->entry, g_variant_get_string(query, NULL));
  find(self, FALSE);
}

static void on_activate(UopvizSearchBar *self) {
  find(self, FALSE);
}

static void on_stop(UopvizSearchBar *self) {
  gtk_search_bar_set_search_mode(self->bar, FALSE);
  gtk_root_set_focus(gtk_widget_get_root(GTK_WIDGET(self)),
                     is_for_text(self) ? text_to_search(self) : NULL);
}

static void on_break(UopvizSearchBar *self) {
  gtk_widget_activate_action(GTK_WIDGET(self), "tab.break", "s",
                             gtk_editable_get_text(self->entry));
}

static void update(UopvizPane *pane, UopvizState *state, Changes changes) {
  UopvizSearchBar *self = UOPVIZ_SEARCH_BAR(pane);
  if ((changes & CHANGED_DOCUMENT) && !is_for_text(self))
    on_typed(self);
}

static void attach(UopvizPane *pane, UopvizState *state) {
  static const GActionEntry actions[] = {{"find", open_bar},
                                         {"find-firing", open_for_firings},
                                         {"find-next", find_next},
                                         {"find-previous", find_previous},
                                         {"find-query", find_query, "s"}};
  UopvizSearchBar *self = UOPVIZ_SEARCH_BAR(pane);
  uopviz_pane_add_actions(self, actions, G_N_ELEMENTS(actions));
  self->job = uopviz_state_new_job(state, self, JOB_INTERRUPTS);
  uopviz_progress_watch(self->progress, self->job, "Searching");
  on_scope_changed(self);
}

static void dispose(GObject *object) {
  UopvizSearchBar *self = UOPVIZ_SEARCH_BAR(object);
  g_clear_weak_pointer(&self->view);
  uopviz_text_search_end(self->search);
  G_OBJECT_CLASS(uopviz_search_bar_parent_class)->dispose(object);
}

static void finalize(GObject *object) {
  g_object_unref(UOPVIZ_SEARCH_BAR(object)->search);
  G_OBJECT_CLASS(uopviz_search_bar_parent_class)->finalize(object);
}

static void uopviz_search_bar_class_init(UopvizSearchBarClass *class) {
  G_OBJECT_CLASS(class)->dispose = dispose;
  G_OBJECT_CLASS(class)->finalize = finalize;
  UOPVIZ_PANE_CLASS(class)->attach = attach;
  UOPVIZ_PANE_CLASS(class)->update = update;
  TEMPLATE(class, UopvizSearchBar, "search-bar", CHILD(bar), CHILD(entry), CHILD(in_firings),
           CHILD(in_text), CHILD(break_button), CHILD(count), CHILD(outcome), CHILD(progress),
           HANDLER(on_typed), HANDLER(on_activate), HANDLER(on_stop), HANDLER(on_break),
           HANDLER(on_scope_changed), HANDLER(on_shown_or_hidden));
}

static void uopviz_search_bar_init(UopvizSearchBar *self) {
  self->search = uopviz_text_search_new();
  gtk_widget_init_template(GTK_WIDGET(self));
  g_signal_connect_swapped(self->search, "counted", G_CALLBACK(show_count), self);
}
