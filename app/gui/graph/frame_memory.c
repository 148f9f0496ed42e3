#include "app/gui/graph/frame_memory.h"

#ifdef GDK_WINDOWING_X11

#include <cairo-xlib.h>
#include <gdk/x11/gdkx.h>

#define KEY "uopviz-frame-memory"

/* Rounded up to this, so that a window being resized does not ask again at every pixel. */
enum { GRAIN = 256 };

static int rounded_up(int pixels) {
  return (pixels / GRAIN + 1) * GRAIN;
}

/* Cairo makes a pool several times the size of the image that it is first asked for. */
static cairo_surface_t *create_shared_image(GdkDisplay *display, int width, int height) {
  Display *server = gdk_x11_display_get_xdisplay(display);
  cairo_surface_t *root = cairo_xlib_surface_create(
      server, DefaultRootWindow(server), DefaultVisual(server, DefaultScreen(server)), 1, 1);
  cairo_surface_t *image =
      cairo_surface_create_similar_image(root, CAIRO_FORMAT_ARGB32, width, height);
  cairo_surface_destroy(root);
  return image;
}

void frame_memory_keep(GtkWidget *widget) {
  GtkNative *window = gtk_widget_get_native(widget);
  GdkSurface *surface = gtk_native_get_surface(window);
  if (!GDK_IS_X11_SURFACE(surface) || !GSK_IS_CAIRO_RENDERER(gtk_native_get_renderer(window)))
    return;
  int width = rounded_up(gdk_surface_get_width(surface) * gdk_surface_get_scale_factor(surface));
  int height = rounded_up(gdk_surface_get_height(surface) * gdk_surface_get_scale_factor(surface));
  cairo_surface_t *held = g_object_get_data(G_OBJECT(surface), KEY);
  if (held != NULL && cairo_image_surface_get_width(held) * cairo_image_surface_get_height(held) >=
                          width * height / 2)
    return;
  g_object_set_data(G_OBJECT(surface), KEY, NULL);
  g_object_set_data_full(G_OBJECT(surface), KEY,
                         create_shared_image(gdk_surface_get_display(surface), width, height),
                         (GDestroyNotify)cairo_surface_destroy);
}

#else

void frame_memory_keep(GtkWidget *widget) {
}

#endif
