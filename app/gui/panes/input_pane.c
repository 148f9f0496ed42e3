/* The program's text, beside its graph as written. A click on a line opens it in the editor. */
#include "app/gui/panes/panes.h"
#include "app/gui/widgets/snippet.h"
#include "app/gui/wording.h"

struct _UopvizInputPane {
  UopvizPane parent;
  GtkWidget *hint, *frame;
  UopvizSnippet *source;
};

G_DEFINE_FINAL_TYPE(UopvizInputPane, uopviz_input_pane, UOPVIZ_TYPE_PANE)

static void on_picked(UopvizInputPane *self, guint line) {
  gtk_widget_activate_action(GTK_WIDGET(self), "tab.edit-kernel", "(uu)", line + 1, 1);
}

static void update(UopvizPane *pane, UopvizState *state, Changes changes) {
  UopvizInputPane *self = UOPVIZ_INPUT_PANE(pane);
  if (!(changes & CHANGED_DOCUMENT))
    return;
  const Document *document = uopviz_state_document(state);
  const char *text =
      document != NULL && document->recipe != NULL ? document->recipe->source->text : "";
  uopviz_snippet_show(self->source, wording_language_of(text), text);
  gtk_widget_set_visible(self->frame, *text != '\0');
  gtk_widget_set_visible(self->hint, document != NULL);
}

static void uopviz_input_pane_class_init(UopvizInputPaneClass *class) {
  UOPVIZ_PANE_CLASS(class)->update = update;
  TEMPLATE(class, UopvizInputPane, "input-pane", CHILD(hint), CHILD(frame), CHILD(source),
           HANDLER(on_picked));
}

static void uopviz_input_pane_init(UopvizInputPane *self) {
  gtk_widget_init_template(GTK_WIDGET(self));
}
