/* Notes on the whole trace, and the bookmarks, each with a note of its own. */
#include "app/gui/panes/mark_row.h"
#include "app/gui/panes/panes.h"
#include "app/gui/widgets/label.h"
#include "app/gui/widgets/lists.h"

struct _UopvizNotesPane {
  UopvizPane parent;
  GtkListBox *list;
  GtkTextBuffer *notes;
  gboolean has_opened;
};

G_DEFINE_FINAL_TYPE(UopvizNotesPane, uopviz_notes_pane, UOPVIZ_TYPE_PANE)

static Marks *marks_of(gpointer self) {
  return uopviz_state_marks(uopviz_pane_state(self));
}

static Bookmark *bookmark_of(UopvizNotesPane *self, gpointer row_part) {
  return &g_array_index(marks_of(self)->bookmarks, Bookmark, list_box_index_of(row_part));
}

/* Takes the "text" of `source`. The list is not rebuilt, since the user is typing in it. */
static void take_text(UopvizNotesPane *self, char **field, gpointer source) {
  g_autofree char *previous = *field;
  g_object_get(source, "text", field, NULL);
  if (g_str_equal(previous, *field))
    return;
  marks_note_edited(marks_of(self));
  uopviz_state_notify(uopviz_pane_state(self), CHANGED_SAVED);
}

static void on_notes_typed(UopvizNotesPane *self) {
  take_text(self, &marks_of(self)->notes, self->notes);
}

static void on_note_typed(GtkTextView *view, GtkTextBuffer *buffer) {
  UopvizNotesPane *self =
      UOPVIZ_NOTES_PANE(gtk_widget_get_ancestor(GTK_WIDGET(view), uopviz_notes_pane_get_type()));
  take_text(self, &bookmark_of(self, view)->note, buffer);
}

static void on_go(UopvizNotesPane *self, GtkButton *button) {
  uopviz_state_jump(uopviz_pane_state(self), bookmark_of(self, button)->step);
}

static void toggle_at(UopvizNotesPane *self, guint32 step) {
  marks_toggle_bookmark(marks_of(self), step);
  uopviz_state_notify(uopviz_pane_state(self), CHANGED_MARKS | CHANGED_SAVED);
}

static void on_remove(UopvizNotesPane *self, GtkButton *button) {
  toggle_at(self, bookmark_of(self, button)->step);
}

static void toggle_bookmark(GSimpleAction *action, GVariant *unused, gpointer self) {
  UopvizState *state = uopviz_pane_state(self);
  guint32 step = uopviz_state_step(state);
  if (uopviz_state_document(state) == NULL)
    return;
  toggle_at(self, step);
  if (!gtk_widget_get_mapped(self))
    uopviz_state_toast(state,
                       marks_find_bookmark(marks_of(self), step) != NULL
                           ? "Step %u bookmarked"
                           : "Bookmark of step %u removed",
                       step);
}

static void add_row(UopvizNotesPane *self, const Trace *trace, const Bookmark *bookmark) {
  g_autoptr(GtkBuilder) builder =
      mark_row_append(self->list, "bookmark-row", G_CALLBACK(on_remove), self);
  guint32 step = bookmark->step;
  GtkLabel *title = GTK_LABEL(gtk_builder_get_object(builder, "title"));
  label_printf(title, "#%u %s", step,
               step > 0 ? trace_rule(trace, trace_firing(trace, step)->rule)->name : "input");
  gtk_widget_set_tooltip_text(GTK_WIDGET(title), gtk_label_get_text(title));
  GtkTextView *note = GTK_TEXT_VIEW(gtk_builder_get_object(builder, "note"));
  gtk_text_buffer_set_text(gtk_text_view_get_buffer(note), bookmark->note, -1);
  g_signal_connect_object(gtk_text_view_get_buffer(note), "changed", G_CALLBACK(on_note_typed),
                          note, G_CONNECT_SWAPPED);
  g_signal_connect_swapped(gtk_builder_get_object(builder, "go"), "clicked", G_CALLBACK(on_go),
                           self);
}

static void update(UopvizPane *pane, UopvizState *state, Changes changes) {
  UopvizNotesPane *self = UOPVIZ_NOTES_PANE(pane);
  const Marks *marks = marks_of(self);
  if (changes & CHANGED_DOCUMENT) {
    g_signal_handlers_block_by_func(self->notes, on_notes_typed, self);
    gtk_text_buffer_set_text(self->notes, marks->notes, -1);
    g_signal_handlers_unblock_by_func(self->notes, on_notes_typed, self);
  }
  if (!(changes & CHANGED_MARKS))
    return;
  list_box_clear(self->list);
  for (guint i = 0; i < marks->bookmarks->len; i++)
    add_row(self, uopviz_state_trace(state), &g_array_index(marks->bookmarks, Bookmark, i));
}

/* Also while the pane is hidden. A file that comes with notes opens with them in view. */
static void on_changed(UopvizNotesPane *self, Changes changes, UopvizState *state) {
  if (self->has_opened || uopviz_state_document(state) == NULL)
    return;
  self->has_opened = TRUE;
  if (marks_have_notes(marks_of(self)))
    uopviz_pane_present(self);
}

static void attach(UopvizPane *pane, UopvizState *state) {
  g_signal_connect_object(state, "changed", G_CALLBACK(on_changed), pane,
                          G_CONNECT_SWAPPED | G_CONNECT_AFTER);
  uopviz_pane_add_actions(pane, &(GActionEntry){"bookmark", toggle_bookmark}, 1);
}

static void uopviz_notes_pane_class_init(UopvizNotesPaneClass *class) {
  UOPVIZ_PANE_CLASS(class)->attach = attach;
  UOPVIZ_PANE_CLASS(class)->update = update;
  TEMPLATE(class, UopvizNotesPane, "notes-pane", CHILD(list), CHILD(notes),
           HANDLER(on_notes_typed));
}

static void uopviz_notes_pane_init(UopvizNotesPane *self) {
  gtk_widget_init_template(GTK_WIDGET(self));
}
