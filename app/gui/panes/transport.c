/* The bar under a tab: every way of moving through the steps. */
#include "app/gui/panes/panes.h"
#include "app/gui/widgets/label.h"

enum { PLAY_INTERVAL_MS = 500 };

struct _UopvizTransport {
  UopvizPane parent;
  GtkButton *play_button;
  GtkMenuButton *step_button;
  GtkEditable *step_entry;
  GtkInscription *position;
  guint player;
};

G_DEFINE_FINAL_TYPE(UopvizTransport, uopviz_transport, UOPVIZ_TYPE_PANE)

static guint32 to_next(const Trace *trace, guint32 step) {
  return step + 1;
}

static guint32 to_previous(const Trace *trace, guint32 step) {
  return step - 1;
}

static guint32 to_first(const Trace *trace, guint32 step) {
  return 0;
}

static guint32 to_last(const Trace *trace, guint32 step) {
  return trace_n_steps(trace);
}

static const struct {
  const char *action;
  guint32 (*destination)(const Trace *trace, guint32 step);
  gboolean forwards, is_jump;
} moves[] = {
    {"next", to_next, TRUE, FALSE},       {"previous", to_previous, FALSE, FALSE},
    {"over", stepping_over, TRUE, FALSE}, {"back-over", stepping_back_over, FALSE, FALSE},
    {"out", stepping_out, TRUE, TRUE},    {"last", to_last, TRUE, TRUE},
    {"first", to_first, FALSE, TRUE},
};

/* Playing */

static void stop_playing(UopvizTransport *self) {
  g_clear_handle_id(&self->player, g_source_remove);
  gtk_button_set_icon_name(self->play_button, "media-playback-start-symbolic");
}

/* A pass's own place lies between its first firing and the step before that. */
static guint32 starting_step(UopvizState *state, gboolean forwards) {
  if (!uopviz_state_shows_pass(state))
    return uopviz_state_step(state);
  return trace_pass(uopviz_state_trace(state), uopviz_state_pass(state))->first_step - forwards;
}

static gboolean play_step(gpointer data) {
  UopvizState *state = uopviz_pane_state(data);
  uopviz_state_move(state, (gint64)starting_step(state, TRUE) + 1);
  if (uopviz_state_step(state) == uopviz_state_last_step(state))
    stop_playing(data);
  return G_SOURCE_CONTINUE;
}

static void play(GSimpleAction *action, GVariant *unused, gpointer data) {
  UopvizTransport *self = data;
  if (self->player != 0) {
    stop_playing(self);
    return;
  }
  self->player = g_timeout_add(PLAY_INTERVAL_MS, play_step, self);
  gtk_button_set_icon_name(self->play_button, "media-playback-pause-symbolic");
  play_step(self);
}

/* Moving */

static void move(GSimpleAction *action, GVariant *unused, gpointer self) {
  UopvizState *state = uopviz_pane_state(self);
  guint i = 0;
  while (!g_str_equal(moves[i].action, g_action_get_name(G_ACTION(action))))
    i++;
  stop_playing(self);
  guint32 step = starting_step(state, moves[i].forwards);
  if (uopviz_state_shows_pass(state) && moves[i].destination != to_first &&
      moves[i].destination != to_last)
    step = moves[i].is_jump    ? uopviz_state_step(state) + 1
           : moves[i].forwards ? step + 1
                               : step - 1;
  else
    step = moves[i].destination(uopviz_state_trace(state), step);
  (moves[i].is_jump ? uopviz_state_jump : uopviz_state_move)(state, step);
}

static void go_to_next_pass(GSimpleAction *action, GVariant *unused, gpointer self) {
  UopvizState *state = uopviz_pane_state(self);
  guint32 pass = stepping_next_pass(uopviz_state_trace(state), uopviz_state_place(state));
  stop_playing(self);
  if (pass != TRACE_NONE)
    uopviz_state_jump_to_pass(state, pass);
  else
    uopviz_state_jump(state, uopviz_state_last_step(state));
}

static void go_to_previous_pass(GSimpleAction *action, GVariant *unused, gpointer self) {
  UopvizState *state = uopviz_pane_state(self);
  guint32 pass = stepping_previous_pass(uopviz_state_trace(state), uopviz_state_place(state));
  stop_playing(self);
  if (pass != TRACE_NONE)
    uopviz_state_jump_to_pass(state, pass);
  else
    uopviz_state_jump(state, 0);
}

static void go_back(GSimpleAction *action, GVariant *unused, gpointer self) {
  uopviz_state_retrace(uopviz_pane_state(self), TRAIL_BACK);
}

static void go_forward(GSimpleAction *action, GVariant *unused, gpointer self) {
  uopviz_state_retrace(uopviz_pane_state(self), TRAIL_FORWARD);
}

static void ask_for_step(GSimpleAction *action, GVariant *unused, gpointer data) {
  gtk_menu_button_popup(UOPVIZ_TRANSPORT(data)->step_button);
}

static void on_step_entry_shown(UopvizTransport *self) {
  g_autofree char *text = g_strdup_printf("%u", uopviz_state_step(uopviz_pane_state(self)));
  g_object_set(self->step_entry, "text", "", "placeholder-text", text, NULL);
  widget_set_css_class(self->step_entry, "error", FALSE);
}

static void on_step_entered(UopvizTransport *self) {
  g_autofree char *text = g_strstrip(g_strdup(gtk_editable_get_text(self->step_entry)));
  gint64 step = 0;
  gboolean valid = g_ascii_string_to_signed(text, 10, 0, G_MAXINT64, &step, NULL);
  widget_set_css_class(self->step_entry, "error", !valid);
  if (!valid)
    return;
  gtk_menu_button_popdown(self->step_button);
  uopviz_state_jump(uopviz_pane_state(self), step);
}

/* Showing */

static void show_position(UopvizTransport *self, UopvizState *state) {
  guint32 step = uopviz_state_step(state);
  guint32 last = uopviz_state_last_step(state);
  gboolean has_next = starting_step(state, TRUE) < last;
  gboolean has_previous = starting_step(state, FALSE) > 0;
  for (guint i = 0; i < G_N_ELEMENTS(moves); i++)
    uopviz_state_enable_action(state, moves[i].action, moves[i].forwards ? has_next : has_previous);
  uopviz_state_enable_action(state, "next-pass", has_next);
  uopviz_state_enable_action(state, "previous-pass", has_previous);
  uopviz_state_enable_action(state, "play", has_next);
  uopviz_state_enable_action(state, "back", uopviz_state_can_retrace(state, TRAIL_BACK));
  uopviz_state_enable_action(state, "forward", uopviz_state_can_retrace(state, TRAIL_FORWARD));
  /* As wide as at the last step, so that the timeline keeps its place. */
  gtk_inscription_set_min_chars(self->position, 2 * (guint)g_snprintf(NULL, 0, "%u", last) + 3);
  label_printf(self->position, "%u / %u", step, last);
}

static void update(UopvizPane *pane, UopvizState *state, Changes changes) {
  UopvizTransport *self = UOPVIZ_TRANSPORT(pane);
  if (changes & CHANGED_STEP)
    show_position(self, state);
}

static void attach(UopvizPane *pane, UopvizState *state) {
  static const GActionEntry actions[] = {
      {"play", play},    {"next-pass", go_to_next_pass}, {"previous-pass", go_to_previous_pass},
      {"back", go_back}, {"forward", go_forward},        {"go-to", ask_for_step}};
  uopviz_pane_add_actions(pane, actions, G_N_ELEMENTS(actions));
  for (guint i = 0; i < G_N_ELEMENTS(moves); i++)
    uopviz_pane_add_actions(pane, &(GActionEntry){moves[i].action, move}, 1);
  show_position(UOPVIZ_TRANSPORT(pane), state);
}

static void uopviz_transport_class_init(UopvizTransportClass *class) {
  UOPVIZ_PANE_CLASS(class)->attach = attach;
  UOPVIZ_PANE_CLASS(class)->update = update;
  TEMPLATE(class, UopvizTransport, "transport", CHILD(play_button), CHILD(step_button),
           CHILD(step_entry), CHILD(position), HANDLER(on_step_entry_shown),
           HANDLER(on_step_entered), HANDLER(stop_playing));
}

static void uopviz_transport_init(UopvizTransport *self) {
  gtk_widget_init_template(GTK_WIDGET(self));
}
