#include "app/gui/widgets/long_list.h"

#include <math.h>

#define NONE GTK_INVALID_LIST_POSITION

/* A selection that is revealed has this many rows on view beyond it. */
enum { CONTEXT_ROWS = 2 };

struct _UopvizLongList {
  UopvizScroller parent;
  GPtrArray *rows; /* position p is shown by row p % rows->len, so scrolling binds few */
  guint length, selected;
  guint first; /* on view */
  int row_height, height;
  gboolean owes_scroll;
};

enum { SET_UP, BIND, CHOSEN, ACTIVATED, N_SIGNALS };
static guint signals[N_SIGNALS];

G_DEFINE_FINAL_TYPE(UopvizLongList, uopviz_long_list, UOPVIZ_TYPE_SCROLLER)

/* Rows */

static GtkWidget *row_for(UopvizLongList *self, guint position) {
  return g_ptr_array_index(self->rows, position % self->rows->len);
}

static gboolean is_selection_on_view(UopvizLongList *self) {
  return self->selected >= self->first && self->selected < self->first + self->rows->len;
}

static void add_row(UopvizLongList *self) {
  GtkWidget *row = g_object_new(GTK_TYPE_BOX, "css-name", "row", "accessible-role",
                                GTK_ACCESSIBLE_ROLE_LIST_ITEM, NULL);
  gtk_widget_add_css_class(row, "activatable");
  g_signal_emit(self, signals[SET_UP], 0, row);
  gtk_widget_set_parent(row, GTK_WIDGET(self));
  g_ptr_array_add(self->rows, row);
}

static void announce_selection(UopvizLongList *self, GtkWidget *row, gboolean selected) {
  gtk_accessible_update_state(GTK_ACCESSIBLE(row), GTK_ACCESSIBLE_STATE_SELECTED, selected, -1);
  if (selected)
    gtk_accessible_update_relation(GTK_ACCESSIBLE(self), GTK_ACCESSIBLE_RELATION_ACTIVE_DESCENDANT,
                                   row, -1);
}

static void bind_rows(UopvizLongList *self) {
  for (guint position = self->first; position < self->first + self->rows->len; position++) {
    GtkWidget *row = row_for(self, position);
    gtk_widget_set_child_visible(row, position < self->length);
    announce_selection(self, row, position == self->selected);
    if (position < self->length)
      g_signal_emit(self, signals[BIND], 0, row, position);
  }
}

guint uopviz_long_list_position_of(UopvizLongList *self, GtkWidget *widget) {
  for (guint position = self->first; position < self->first + self->rows->len; position++)
    if (widget == row_for(self, position) ||
        gtk_widget_is_ancestor(widget, row_for(self, position)))
      return position;
  return NONE;
}

/* Scrolling */

/* The list stays still until the selection nears an end, and then centres it. */
static gdouble offset_showing_selection(UopvizLongList *self, gdouble offset) {
  if (self->selected == NONE)
    return 0;
  gdouble top = (gdouble)self->selected * self->row_height;
  gdouble context = CONTEXT_ROWS * self->row_height;
  if (top - context >= offset && top + self->row_height + context <= offset + self->height)
    return offset;
  return top - round((self->height - self->row_height) / 2.0);
}

/* Returns whether the rows have moved. Binding one may ask for a new size, which is too late during
 * an allocation, so that calls this only when a height has changed. */
static gboolean update_view(UopvizLongList *self) {
  if (self->row_height == 0 || self->height == 0)
    return FALSE;
  gdouble offset = uopviz_scroller_offset(self);
  gboolean has_moved = uopviz_scroller_configure(
      self, self->owes_scroll ? offset_showing_selection(self, offset) : offset,
      (gdouble)self->length * self->row_height, self->height);
  self->owes_scroll = FALSE;
  self->first = (guint)(uopviz_scroller_offset(self) / self->row_height);
  while ((int)self->rows->len < self->height / self->row_height + 2)
    add_row(self);
  bind_rows(self);
  return has_moved;
}

static void scrolled(UopvizScroller *scroller) {
  update_view(UOPVIZ_LONG_LIST(scroller));
  gtk_widget_queue_allocate(GTK_WIDGET(scroller));
}

void uopviz_long_list_show(UopvizLongList *self, guint length, guint selected) {
  gboolean is_resized = length != self->length;
  self->length = length;
  self->selected = selected;
  if (update_view(self) || is_resized)
    gtk_widget_queue_allocate(GTK_WIDGET(self));
  gtk_widget_queue_draw(GTK_WIDGET(self));
}

guint uopviz_long_list_get_selected(UopvizLongList *self) {
  return self->selected;
}

void uopviz_long_list_reveal(UopvizLongList *self, guint length, guint selected) {
  self->owes_scroll = TRUE;
  uopviz_long_list_show(self, length, selected);
}

static int measure_row(GtkWidget *row, GtkOrientation orientation) {
  int least = 0;
  gtk_widget_measure(row, orientation, -1, &least, NULL, NULL, NULL);
  return least;
}

static void size_allocate(GtkWidget *widget, int width, int height, int baseline) {
  UopvizLongList *self = UOPVIZ_LONG_LIST(widget);
  if (self->rows->len == 0)
    add_row(self);
  int row_height = MAX(1, measure_row(row_for(self, 0), GTK_ORIENTATION_VERTICAL));
  if (row_height != self->row_height || height != self->height) {
    self->owes_scroll |= is_selection_on_view(self);
    self->height = height;
    self->row_height = row_height;
    update_view(self);
  }
  gdouble offset = uopviz_scroller_offset(self);
  for (guint i = self->first; i < MIN(self->first + self->rows->len, self->length); i++) {
    GtkWidget *row = row_for(self, i);
    GtkAllocation place = {0, (int)((gdouble)i * row_height - offset),
                           MAX(width, measure_row(row, GTK_ORIENTATION_HORIZONTAL)),
                           MAX(row_height, measure_row(row, GTK_ORIENTATION_VERTICAL))};
    gtk_widget_size_allocate(row, &place, -1);
  }
}

/* The selection is drawn here, since a change of a row's style would lay out the window again. */
static void snapshot(GtkWidget *widget, GtkSnapshot *snapshot) {
  UopvizLongList *self = UOPVIZ_LONG_LIST(widget);
  GdkRGBA colour;
  gtk_style_context_get_color(gtk_widget_get_style_context(widget), &colour);
  colour.alpha *= 0.14f;
  float top = (float)((gdouble)self->selected * self->row_height - uopviz_scroller_offset(self));
  if (is_selection_on_view(self))
    gtk_snapshot_append_color(
        snapshot, &colour,
        &GRAPHENE_RECT_INIT(0, top, gtk_widget_get_width(widget), self->row_height));
  GTK_WIDGET_CLASS(uopviz_long_list_parent_class)->snapshot(widget, snapshot);
}

/* Input */

static void choose(UopvizLongList *self, guint position) {
  if (position == self->selected)
    return;
  uopviz_long_list_show(self, self->length, position);
  g_signal_emit(self, signals[CHOSEN], 0, position);
}

static void on_released(UopvizLongList *self, int presses, gdouble x, gdouble y) {
  gdouble position = floor((y + uopviz_scroller_offset(self)) / self->row_height);
  if (position < 0 || position >= self->length)
    return;
  gtk_widget_grab_focus(GTK_WIDGET(self));
  choose(self, (guint)position);
  if (presses == 2)
    g_signal_emit(self, signals[ACTIVATED], 0, (guint)position);
}

static gboolean move_by(UopvizLongList *self, gint64 rows) {
  if (self->length == 0)
    return FALSE;
  gint64 position = self->selected == NONE ? 0 : self->selected + rows;
  choose(self, (guint)CLAMP(position, 0, (gint64)self->length - 1));
  uopviz_long_list_reveal(self, self->length, self->selected);
  return TRUE;
}

static gboolean move_rows(GtkWidget *widget, GVariant *rows, gpointer unused) {
  return move_by(UOPVIZ_LONG_LIST(widget), g_variant_get_int32(rows));
}

static gboolean move_pages(GtkWidget *widget, GVariant *pages, gpointer unused) {
  UopvizLongList *self = UOPVIZ_LONG_LIST(widget);
  gint64 page = MAX(1, gtk_widget_get_height(widget) / MAX(self->row_height, 1) - 1);
  return move_by(self, g_variant_get_int32(pages) * page);
}

static gboolean activate_selected(GtkWidget *widget, GVariant *unused, gpointer data) {
  UopvizLongList *self = UOPVIZ_LONG_LIST(widget);
  if (self->selected != NONE)
    g_signal_emit(self, signals[ACTIVATED], 0, self->selected);
  return self->selected != NONE;
}

/* The object */

static void dispose(GObject *object) {
  UopvizLongList *self = UOPVIZ_LONG_LIST(object);
  self->row_height = 0;
  g_ptr_array_set_size(self->rows, 0);
  G_OBJECT_CLASS(uopviz_long_list_parent_class)->dispose(object);
}

static void finalize(GObject *object) {
  UopvizLongList *self = UOPVIZ_LONG_LIST(object);
  g_ptr_array_unref(self->rows);
  G_OBJECT_CLASS(uopviz_long_list_parent_class)->finalize(object);
}

static void add_keys(GtkWidgetClass *class) {
  gtk_widget_class_add_binding(class, GDK_KEY_Up, GDK_CONTROL_MASK, move_rows, "i", -1);
  gtk_widget_class_add_binding(class, GDK_KEY_Down, GDK_CONTROL_MASK, move_rows, "i", 1);
  gtk_widget_class_add_binding(class, GDK_KEY_Page_Up, 0, move_pages, "i", -1);
  gtk_widget_class_add_binding(class, GDK_KEY_Page_Down, 0, move_pages, "i", 1);
  gtk_widget_class_add_binding(class, GDK_KEY_Return, 0, activate_selected, NULL);
  gtk_widget_class_add_binding(class, GDK_KEY_KP_Enter, 0, activate_selected, NULL);
}

static void uopviz_long_list_class_init(UopvizLongListClass *class) {
  GObjectClass *object = G_OBJECT_CLASS(class);
  GtkWidgetClass *widget = GTK_WIDGET_CLASS(class);
  object->dispose = dispose;
  object->finalize = finalize;
  widget->size_allocate = size_allocate;
  widget->snapshot = snapshot;
  UOPVIZ_SCROLLER_CLASS(class)->scrolled = scrolled;
  gtk_widget_class_set_css_name(widget, "longlist");
  gtk_widget_class_set_accessible_role(widget, GTK_ACCESSIBLE_ROLE_LIST);
  add_keys(widget);
  GType type = G_TYPE_FROM_CLASS(class);
  signals[SET_UP] = g_signal_new("set-up", type, G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL,
                                 G_TYPE_NONE, 1, GTK_TYPE_BOX);
  signals[BIND] = g_signal_new("bind", type, G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL, G_TYPE_NONE, 2,
                               GTK_TYPE_BOX, G_TYPE_UINT);
  signals[CHOSEN] = g_signal_new("chosen", type, G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL,
                                 G_TYPE_NONE, 1, G_TYPE_UINT);
  signals[ACTIVATED] = g_signal_new("activated", type, G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL,
                                    G_TYPE_NONE, 1, G_TYPE_UINT);
}

static void uopviz_long_list_init(UopvizLongList *self) {
  self->rows = g_ptr_array_new_with_free_func((GDestroyNotify)gtk_widget_unparent);
  self->selected = NONE;
  GtkGesture *click = gtk_gesture_click_new();
  g_signal_connect_swapped(click, "released", G_CALLBACK(on_released), self);
  gtk_widget_add_controller(GTK_WIDGET(self), GTK_EVENT_CONTROLLER(click));
}
