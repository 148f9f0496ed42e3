#include "app/gui/widgets/roofline_chart.h"

#include <math.h>

enum { LEFT = 34, RIGHT = 12, TOP = 17, BOTTOM = 30, MOST_TICKS = 5 };

/* Logarithmic, from one power of ten to another. */
typedef struct {
  gdouble least, most; /* exponents */
  gdouble from, to;    /* pixels */
} Scale;

typedef struct {
  GtkWidget *widget;
  cairo_t *cairo;
  Scale x, y;
} Plot;

static gdouble place(const Scale *scale, gdouble value) {
  gdouble along = (log10(value) - scale->least) / (scale->most - scale->least);
  return scale->from + (scale->to - scale->from) * CLAMP(along, 0, 1);
}

static void widen(Scale *scale, gdouble value) {
  scale->least = MIN(scale->least, floor(log10(value)));
  scale->most = MAX(scale->most, floor(log10(value)) + 1);
}

/* A kernel that only copies has no place on these scales. */
static gboolean has_place(const RunKernel *kernel) {
  return kernel->flops > 0 && kernel->bytes > 0 && kernel->gflops > 0;
}

static gdouble intensity(const RunKernel *kernel) {
  return (gdouble)kernel->flops / (gdouble)kernel->bytes;
}

static void use_colour(const Plot *plot, const char *name, float alpha) {
  GdkRGBA colour = {0};
  gtk_style_context_lookup_color(gtk_widget_get_style_context(plot->widget), name, &colour);
  colour.alpha *= alpha;
  gdk_cairo_set_source_rgba(plot->cairo, &colour);
}

/* The alignments say which part of the text is at the point, from 0 to 1. */
static void draw_text(const Plot *plot, const char *text, gdouble x, gdouble y, gdouble x_align,
                      gdouble y_align) {
  g_autoptr(PangoLayout) layout = gtk_widget_create_pango_layout(plot->widget, text);
  int width = 0, height = 0;
  pango_layout_get_pixel_size(layout, &width, &height);
  cairo_move_to(plot->cairo, round(x - width * x_align), round(y - height * y_align));
  pango_cairo_show_layout(plot->cairo, layout);
  cairo_new_path(plot->cairo);
}

static void draw_ticks(const Plot *plot, const Scale *scale) {
  gboolean is_x = scale == &plot->x;
  int stride = (int)ceil((scale->most - scale->least + 1) / MOST_TICKS);
  for (int exponent = (int)scale->least; exponent <= (int)scale->most; exponent += stride) {
    gdouble at = floor(place(scale, pow(10, exponent))) + 0.5;
    use_colour(plot, "window_fg_color", 0.12f);
    cairo_move_to(plot->cairo, is_x ? at : plot->x.from, is_x ? plot->y.from : at);
    cairo_line_to(plot->cairo, is_x ? at : plot->x.to, is_x ? plot->y.to : at);
    cairo_stroke(plot->cairo);
    char text[G_ASCII_DTOSTR_BUF_SIZE];
    if (exponent < -2 || exponent > 3)
      g_snprintf(text, sizeof text, "1e%d", exponent);
    else
      g_ascii_formatd(text, sizeof text, "%g", pow(10, exponent));
    use_colour(plot, "window_fg_color", 0.75f);
    draw_text(plot, text, is_x ? at : plot->x.from - 4, is_x ? plot->y.from + 2 : at,
              is_x ? 0.5 : 1, is_x ? 0 : 0.5);
  }
}

static void draw_roof(const Plot *plot, const KernelRoofline *roof) {
  gdouble first = MAX(pow(10, plot->x.least), pow(10, plot->y.least) / roof->peak_gbps);
  gdouble top = place(&plot->y, roof->peak_gflops);
  use_colour(plot, "window_fg_color", 0.9f);
  cairo_set_line_width(plot->cairo, 1.5);
  cairo_move_to(plot->cairo, place(&plot->x, first), place(&plot->y, first * roof->peak_gbps));
  cairo_line_to(plot->cairo, place(&plot->x, roof->peak_gflops / roof->peak_gbps), top);
  cairo_line_to(plot->cairo, plot->x.to, top);
  cairo_stroke(plot->cairo);
}

static void draw_kernel(const Plot *plot, const RunKernel *kernel, gboolean is_chosen) {
  if (!has_place(kernel))
    return;
  gdouble x = place(&plot->x, intensity(kernel));
  gdouble y = place(&plot->y, kernel->gflops);
  use_colour(plot, is_chosen ? "accent_color" : "window_fg_color", is_chosen ? 1 : 0.35f);
  cairo_arc(plot->cairo, x, y, is_chosen ? 4 : 2.5, 0, 2 * G_PI);
  cairo_fill(plot->cairo);
  g_autofree char *name = g_strdup_printf("#%u", kernel->kernel);
  gboolean is_right = x > (plot->x.from + plot->x.to) / 2;
  if (is_chosen)
    draw_text(plot, name, is_right ? x - 5 : x + 5, y, is_right ? 1 : 0, 0.1);
}

void roofline_chart_draw(GtkWidget *widget, cairo_t *cairo, const RunResult *run,
                         const RunKernel *chosen) {
  const KernelRoofline *roof = chosen->roofline;
  gdouble width = gtk_widget_get_width(widget), height = gtk_widget_get_height(widget);
  Plot plot = {widget,
               cairo,
               {INFINITY, -INFINITY, LEFT, width - RIGHT},
               {INFINITY, -INFINITY, height - BOTTOM, TOP}};
  widen(&plot.x, roof->peak_gflops / roof->peak_gbps / 4);
  widen(&plot.x, roof->peak_gflops / roof->peak_gbps * 4);
  widen(&plot.y, roof->peak_gflops / 4);
  widen(&plot.y, roof->peak_gflops);
  for (guint i = 0; i < run->kernels.len; i++) {
    if (has_place(&run->kernels.items[i])) {
      widen(&plot.x, intensity(&run->kernels.items[i]));
      widen(&plot.y, run->kernels.items[i].gflops);
    }
  }
  cairo_set_line_width(cairo, 1);
  draw_ticks(&plot, &plot.x);
  draw_ticks(&plot, &plot.y);
  draw_text(&plot, "GFLOP/s", LEFT, 0, 0, 0);
  draw_text(&plot, "flops per byte", (plot.x.from + plot.x.to) / 2, height, 0.5, 1);
  draw_roof(&plot, roof);
  for (guint i = 0; i < run->kernels.len; i++)
    if (&run->kernels.items[i] != chosen)
      draw_kernel(&plot, &run->kernels.items[i], FALSE);
  draw_kernel(&plot, chosen, TRUE);
}
