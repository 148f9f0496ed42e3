#include "app/gui/widgets/pane.h"

typedef struct {
  UopvizState *state;
  Changes missed;
} UopvizPanePrivate;

G_DEFINE_ABSTRACT_TYPE_WITH_PRIVATE(UopvizPane, uopviz_pane, ADW_TYPE_BIN)

UopvizState *uopviz_pane_state(gpointer self) {
  UopvizPanePrivate *private = uopviz_pane_get_instance_private(self);
  return private->state;
}

void uopviz_pane_refresh(gpointer self, Changes changes) {
  UopvizPanePrivate *private = uopviz_pane_get_instance_private(self);
  private->missed |= changes;
  if (private->missed == 0 || private->state == NULL || !gtk_widget_get_mapped(self))
    return;
  Changes due = private->missed;
  private->missed = 0;
  if (UOPVIZ_PANE_GET_CLASS(self)->update != NULL)
    UOPVIZ_PANE_GET_CLASS(self)->update(self, private->state, due);
}

static void attach(UopvizPane *self, UopvizState *state) {
  UopvizPanePrivate *private = uopviz_pane_get_instance_private(self);
  private->state = g_object_ref(state);
  g_signal_connect_object(state, "changed", G_CALLBACK(uopviz_pane_refresh), self,
                          G_CONNECT_SWAPPED);
  if (UOPVIZ_PANE_GET_CLASS(self)->attach != NULL)
    UOPVIZ_PANE_GET_CLASS(self)->attach(self, state);
  uopviz_pane_refresh(self, CHANGED_ALL);
}

void uopviz_pane_attach_all(GtkWidget *root, UopvizState *state) {
  if (UOPVIZ_IS_PANE(root))
    attach(UOPVIZ_PANE(root), state);
  for (GtkWidget *child = gtk_widget_get_first_child(root); child != NULL;
       child = gtk_widget_get_next_sibling(child))
    uopviz_pane_attach_all(child, state);
}

void uopviz_pane_add_actions(gpointer self, const GActionEntry *entries, guint count) {
  g_action_map_add_action_entries(uopviz_state_actions(uopviz_pane_state(self)), entries,
                                  (int)count, self);
}

void uopviz_pane_present(gpointer self) {
  for (GtkWidget *widget = self; !GTK_IS_ROOT(widget); widget = gtk_widget_get_parent(widget)) {
    GtkWidget *parent = gtk_widget_get_parent(widget);
    gtk_widget_set_visible(widget, TRUE);
    if (GTK_IS_STACK(parent))
      gtk_stack_set_visible_child(GTK_STACK(parent), widget);
  }
}

static void fit(GSimpleAction *action, GVariant *unused, gpointer self) {
  UOPVIZ_PANE_GET_CLASS(self)->fit(self);
}

static void zoom_in(GSimpleAction *action, GVariant *unused, gpointer self) {
  UOPVIZ_PANE_GET_CLASS(self)->zoom(self, 1);
}

static void zoom_out(GSimpleAction *action, GVariant *unused, gpointer self) {
  UOPVIZ_PANE_GET_CLASS(self)->zoom(self, -1);
}

static void map(GtkWidget *widget) {
  static const GActionEntry actions[] = {
      {"fit", fit}, {"zoom-in", zoom_in}, {"zoom-out", zoom_out}};
  if (UOPVIZ_PANE_GET_CLASS(widget)->zoom != NULL)
    uopviz_pane_add_actions(widget, actions, G_N_ELEMENTS(actions));
  GTK_WIDGET_CLASS(uopviz_pane_parent_class)->map(widget);
  uopviz_pane_refresh(widget, 0);
}

static void finalize(GObject *object) {
  UopvizPanePrivate *private = uopviz_pane_get_instance_private(UOPVIZ_PANE(object));
  g_clear_object(&private->state);
  G_OBJECT_CLASS(uopviz_pane_parent_class)->finalize(object);
}

static void uopviz_pane_class_init(UopvizPaneClass *class) {
  G_OBJECT_CLASS(class)->finalize = finalize;
  GTK_WIDGET_CLASS(class)->map = map;
}

static void uopviz_pane_init(UopvizPane *self) {
}
