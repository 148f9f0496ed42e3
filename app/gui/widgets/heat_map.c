#include "app/gui/widgets/heat_map.h"

#include <math.h>

#include "app/gui/widgets/label.h"
#include "core/ir/value.h"
#include "core/program/array.h"

enum { SIDE = 128 };

struct _UopvizHeatMap {
  UopvizPane parent;
  GtkImage *picture;
  GtkLabel *title, *range;
  UopvizJob *job;
};

G_DEFINE_FINAL_TYPE(UopvizHeatMap, uopviz_heat_map, UOPVIZ_TYPE_PANE)

typedef struct {
  GBytes *npy;
  guint8 pixels[SIDE][SIDE][3];
  gdouble least, greatest; /* of the finite values */
  gboolean has_non_finite;
} Painting;

static gdouble element(const Array *array, gsize index) {
  return value_to_double(array->type, value_load(array->type, array->data, index));
}

/* The value of greatest magnitude that a pixel covers, so that a lone error is not averaged away.
 */
static gdouble extreme_under(const Array *array, gsize columns, gsize x, gsize y) {
  gsize rows = array->count / columns;
  gdouble extreme = 0;
  for (gsize row = y * rows / SIDE; row < MAX((y + 1) * rows / SIDE, y * rows / SIDE + 1); row++) {
    gsize first = x * columns / SIDE;
    for (gsize column = first; column < MAX((x + 1) * columns / SIDE, first + 1); column++) {
      gdouble value = element(array, row * columns + column);
      if (isnan(value) || fabs(value) > fabs(extreme))
        extreme = value;
    }
  }
  return extreme;
}

/* From dark to light, so that it reads without colour too. */
static void shade(guint8 *pixel, gdouble level) {
  static const gdouble stops[][3] = {{20, 24, 72}, {30, 110, 160}, {90, 190, 140}, {250, 240, 110}};
  gdouble scaled = CLAMP(level, 0, 1) * (G_N_ELEMENTS(stops) - 1);
  guint below = MIN((guint)scaled, G_N_ELEMENTS(stops) - 2);
  for (guint i = 0; i < 3; i++)
    pixel[i] =
        (guint8)(stops[below][i] + (stops[below + 1][i] - stops[below][i]) * (scaled - below));
}

static void measure(Painting *painting, const Array *array) {
  for (gsize i = 0; i < array->count; i++) {
    gdouble value = element(array, i);
    painting->has_non_finite |= !isfinite(value);
    painting->least = isfinite(value) ? fmin(painting->least, value) : painting->least;
    painting->greatest = isfinite(value) ? fmax(painting->greatest, value) : painting->greatest;
  }
}

static gboolean paint(gpointer data, const Call *call, GError **error) {
  static const guint8 red[] = {224, 27, 36};
  Painting *painting = data;
  g_autoptr(Array) array = npy_decode("result", painting->npy, error);
  if (array == NULL)
    return FALSE;
  measure(painting, array);
  gsize columns = array->rank > 0 ? (gsize)array->shape[array->rank - 1] : 1;
  gdouble span = painting->greatest / 2 - painting->least / 2;
  for (gsize y = 0; y < SIDE && array->count > 0; y++) {
    for (gsize x = 0; x < SIDE; x++) {
      gdouble value = extreme_under(array, columns, x, y);
      if (isfinite(value))
        shade(painting->pixels[y][x], span > 0 ? (value / 2 - painting->least / 2) / span : 0);
      else
        memcpy(painting->pixels[y][x], red, sizeof red);
    }
  }
  return TRUE;
}

static void painting_free(gpointer data) {
  g_bytes_unref(((Painting *)data)->npy);
  g_free(data);
}

static void on_painted(gpointer owner, gpointer data, const GError *error) {
  UopvizHeatMap *self = owner;
  const Painting *painting = data;
  g_autoptr(GBytes) pixels = g_bytes_new(painting->pixels, sizeof painting->pixels);
  g_autoptr(GdkTexture) texture =
      gdk_memory_texture_new(SIDE, SIDE, GDK_MEMORY_R8G8B8, pixels, sizeof painting->pixels[0]);
  gtk_image_set_from_paintable(self->picture, GDK_PAINTABLE(texture));
  char least[G_ASCII_DTOSTR_BUF_SIZE];
  char greatest[G_ASCII_DTOSTR_BUF_SIZE];
  g_ascii_formatd(least, sizeof least, "%.4g", painting->least);
  g_ascii_formatd(greatest, sizeof greatest, "%.4g", painting->greatest);
  const char *key = painting->has_non_finite ? "\nRed: NaN or ∞" : "";
  if (isnan(painting->least))
    label_printf(self->range, "No finite value%s", key);
  else if (painting->least == painting->greatest)
    label_printf(self->range, "%s %s%s", *key != '\0' ? "Otherwise" : "All", least, key);
  else
    label_printf(self->range, "%s to %s%s", least, greatest, key);
  gtk_widget_set_visible(owner, error == NULL);
}

void uopviz_heat_map_show(UopvizHeatMap *self, const char *title, GBytes *npy) {
  static const JobKind kind = {paint, painting_free};
  label_show(self->title, title);
  if (npy == NULL) {
    uopviz_job_cancel(self->job);
    gtk_widget_hide(GTK_WIDGET(self));
    return;
  }
  Painting *painting = g_new0(Painting, 1);
  painting->npy = g_bytes_ref(npy);
  painting->least = painting->greatest = NAN;
  uopviz_job_start(self->job, &kind, painting, on_painted);
}

static void attach(UopvizPane *pane, UopvizState *state) {
  UOPVIZ_HEAT_MAP(pane)->job = uopviz_state_new_job(state, pane, JOB_WAITS);
}

static void uopviz_heat_map_class_init(UopvizHeatMapClass *class) {
  UOPVIZ_PANE_CLASS(class)->attach = attach;
  TEMPLATE(class, UopvizHeatMap, "heat-map", CHILD(picture), CHILD(title), CHILD(range));
}

static void uopviz_heat_map_init(UopvizHeatMap *self) {
  gtk_widget_init_template(GTK_WIDGET(self));
}
