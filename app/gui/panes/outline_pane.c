/* The tree of passes and firings, which follows the step. */
#include "app/gui/model/outline.h"
#include "app/gui/panes/panes.h"
#include "app/gui/widgets/chores.h"

enum { INDENT = 12, MAX_INDENTS = 6 };

struct _UopvizOutlinePane {
  UopvizPane parent;
  GtkListView *list;
  UopvizOutline *outline;
  GtkSingleSelection *selection;
  gboolean busy; /* the selection is moving by our doing, or the step by the selection's */
  guint scroller;
};

G_DEFINE_FINAL_TYPE(UopvizOutlinePane, uopviz_outline_pane, UOPVIZ_TYPE_PANE)

static void toggle(UopvizOutlinePane *self, guint position) {
  self->busy = TRUE;
  uopviz_outline_toggle(self->outline, position);
  self->busy = FALSE;
}

static void on_arrow_pressed(GtkGesture *gesture, int presses, gdouble x, gdouble y,
                             GtkListItem *item) {
  GtkWidget *pane =
      gtk_widget_get_ancestor(gtk_list_item_get_child(item), uopviz_outline_pane_get_type());
  gtk_gesture_set_state(gesture, GTK_EVENT_SEQUENCE_CLAIMED);
  toggle(UOPVIZ_OUTLINE_PANE(pane), gtk_list_item_get_position(item));
}

/* In code, since a jump makes hundreds of rows and a template is several times slower. */
static void set_up_row(UopvizOutlinePane *self, GtkListItem *item) {
  GtkWidget *arrow = gtk_image_new();
  GtkGesture *click = gtk_gesture_click_new();
  g_signal_connect(click, "released", G_CALLBACK(on_arrow_pressed), item);
  gtk_widget_add_controller(arrow, GTK_EVENT_CONTROLLER(click));
  GtkWidget *name = g_object_new(GTK_TYPE_INSCRIPTION, "hexpand", TRUE, "text-overflow",
                                 GTK_INSCRIPTION_OVERFLOW_ELLIPSIZE_END, NULL);
  GtkWidget *figure = g_object_new(GTK_TYPE_INSCRIPTION, "xalign", 1.0, NULL);
  inscription_show_in_tooltip(name);
  gtk_widget_add_css_class(figure, "figure");
  GtkBox *box = GTK_BOX(gtk_box_new(GTK_ORIENTATION_HORIZONTAL, 4));
  gtk_box_append(box, arrow);
  gtk_box_append(box, name);
  gtk_box_append(box, figure);
  gtk_list_item_set_child(item, GTK_WIDGET(box));
}

static char *figure_of(const OutlineRow *row) {
  guint32 count = row->end_step - row->first_step;
  if (row->kind == ROW_FIRING)
    return g_strdup_printf("#%u", row->first_step);
  return g_strdup_printf(row->kind == ROW_RUN ? "×%u" : "%u", count);
}

static void bind_row(UopvizOutlinePane *self, GtkListItem *item) {
  const OutlineRow *row = uopviz_outline_row(self->outline, gtk_list_item_get_position(item));
  GtkWidget *box = gtk_list_item_get_child(item);
  GtkWidget *arrow = gtk_widget_get_first_child(box);
  GtkInscription *name = GTK_INSCRIPTION(gtk_widget_get_next_sibling(arrow));
  GtkInscription *figure = GTK_INSCRIPTION(gtk_widget_get_last_child(box));
  const char *icon = row->openness == ROW_CLOSED ? "pan-end-symbolic" : "pan-down-symbolic";
  gtk_image_set_from_icon_name(GTK_IMAGE(arrow),
                               uopviz_outline_row_opens(self->outline, row) ? icon : NULL);
  gtk_widget_set_margin_start(arrow, MIN(row->depth, MAX_INDENTS) * INDENT);
  gtk_inscription_set_text(name, uopviz_outline_row_name(self->outline, row));
  g_autofree char *text = figure_of(row);
  gtk_inscription_set_text(figure, text);
  gtk_inscription_set_min_chars(figure, (guint)g_utf8_strlen(text, -1) + 1);
  widget_set_css_class(box, "group", row->kind == ROW_GROUP);
  widget_set_css_class(box, "pass", row->kind == ROW_PASS);
  widget_set_css_class(box, "dim-label", row->first_step == row->end_step);
}

static void on_selected(UopvizOutlinePane *self) {
  guint position = gtk_single_selection_get_selected(self->selection);
  if (self->busy || position == GTK_INVALID_LIST_POSITION)
    return;
  const OutlineRow *row = uopviz_outline_row(self->outline, position);
  /* The tree stays still under the pointer. */
  self->busy = TRUE;
  uopviz_state_jump(uopviz_pane_state(self), MIN(row->first_step, row->end_step - 1));
  self->busy = FALSE;
}

static gboolean scroll_to_selection(GtkWidget *widget, GdkFrameClock *clock, gpointer unused) {
  UopvizOutlinePane *self = UOPVIZ_OUTLINE_PANE(widget);
  guint position = gtk_single_selection_get_selected(self->selection);
  if (gtk_widget_get_height(GTK_WIDGET(self->list)) == 0)
    return G_SOURCE_CONTINUE;
  if (g_list_model_get_n_items(G_LIST_MODEL(self->outline)) > 0)
    gtk_widget_activate_action(GTK_WIDGET(self->list), "list.scroll-to-item", "u",
                               position != GTK_INVALID_LIST_POSITION ? position : 0);
  self->scroller = 0;
  return G_SOURCE_REMOVE;
}

static void update(UopvizPane *pane, UopvizState *state, Changes changes) {
  UopvizOutlinePane *self = UOPVIZ_OUTLINE_PANE(pane);
  if (self->busy || !(changes & (CHANGED_STEP | CHANGED_SETTINGS)))
    return;
  UopvizSettings *settings = uopviz_state_settings(state);
  self->busy = TRUE;
  uopviz_outline_configure(self->outline, uopviz_state_trace(state),
                           uopviz_settings_get(settings, "group-runs"),
                           uopviz_settings_get(settings, "hide-idle"));
  gtk_single_selection_set_selected(self->selection,
                                    uopviz_outline_reveal(self->outline, uopviz_state_step(state)));
  self->busy = FALSE;
  if (self->scroller == 0)
    self->scroller =
        gtk_widget_add_tick_callback(GTK_WIDGET(self), scroll_to_selection, NULL, NULL);
}

static void uopviz_outline_pane_class_init(UopvizOutlinePaneClass *class) {
  GtkWidgetClass *widget = GTK_WIDGET_CLASS(class);
  UOPVIZ_PANE_CLASS(class)->update = update;
  uopviz_pane_class_set_template(class, "outline-pane");
  gtk_widget_class_bind_template_child(widget, UopvizOutlinePane, list);
  gtk_widget_class_bind_template_child(widget, UopvizOutlinePane, selection);
  gtk_widget_class_bind_template_callback(widget, set_up_row);
  gtk_widget_class_bind_template_callback(widget, bind_row);
  gtk_widget_class_bind_template_callback(widget, toggle);
  gtk_widget_class_bind_template_callback(widget, on_selected);
}

static void uopviz_outline_pane_init(UopvizOutlinePane *self) {
  gtk_widget_init_template(GTK_WIDGET(self));
  g_autoptr(UopvizOutline) outline = uopviz_outline_new();
  self->outline = outline;
  gtk_single_selection_set_model(self->selection, G_LIST_MODEL(outline));
}
