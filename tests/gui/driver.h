/* Runs the window in this process, on an X server of its own, and works it as a user would: keys
 * and clicks are real events from xdotool, and what is checked is what the widgets show. Every wait
 * is for something to be seen, and fails the program if it is not. */
#pragma once

#include "app/gui/application.h"

/* Starts the server and the application, once. FALSE if Xvfb or xdotool is not installed. */
gboolean driver_start(void);

/* A window of 1280 by 800 with default settings. */
UopvizWindow *driver_open(const GuiLaunch *launch);
/* Without a prompt. Waits until it is freed. */
void driver_close(UopvizWindow *window);

/* Runs the main loop until `condition` holds. */
#define AWAIT(condition)                                      \
  do {                                                        \
    gint64 since = g_get_monotonic_time();                    \
    for (gboolean met = (condition); !met; met = (condition)) \
      driver_turn(since, G_STRLOC ": " #condition);           \
  } while (0)
void driver_turn(gint64 since, const char *awaited);
/* Until the windows have handled their events, and are laid out and drawn. */
void driver_settle(void);

/* Input */

/* Runs xdotool with those words. */
void driver_xdotool(const char *format, ...) G_GNUC_PRINTF(1, 2);
/* Such as "ctrl+g Right", to the newest window. */
void driver_press(const char *keys);
void driver_type(const char *text);
/* Waits for a widget whose text or tooltip is `text`, and clicks it. */
void driver_click(const char *text);
/* The same, for a part of a text. */
void driver_click_within(const char *part);
/* `x` and `y` are fractions of the widget's size. */
void driver_point_at(GtkWidget *widget, gdouble x, gdouble y);
/* Clicks where the pointer is. */
void driver_press_button(int button);
/* Answers a file chooser. */
void driver_choose_file(const char *path);

/* What is on the screen */

gboolean driver_shows(const char *part);
/* Whether a text view has a mark of `kind` ("linked", "fault") on a text with `part` in it. */
gboolean driver_shows_marked(const char *kind, const char *part);
/* Whether the clipboard has something of the type that `value` was initialised to. */
gboolean driver_read_clipboard(GValue *value);
/* The first that is mapped, or NULL. */
GtkWidget *driver_find_text(const char *text);
GtkWidget *driver_find_type(GType type);
