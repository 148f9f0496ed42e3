/* Convolutions of every kind, as `auto` tiles them for each CPU, against loops written here. They
 * are large enough to be packed and shared among threads, which the emulator would take long over.
 */
#include <math.h>

#include "backends/registry.h"
#include "backends/runtime/measure.h"
#include "tests/lower/check.h"

/* One axis of the image. A transposed convolution goes from the *places* to the *pixels*. */
typedef struct {
  gint pixels, places, taps, stride, dilation, padding, spare;
} Side;

typedef struct {
  gint batch, groups, channels, filters; /* the last two for each group */
  Side rows, columns;
  gboolean is_transposed, has_channels_last;
} Convolution;

#define PICK(random, ...) \
  ((const gint[]){        \
      __VA_ARGS__})[g_rand_int_range(random, 0, sizeof((gint[]){__VA_ARGS__}) / sizeof(gint))]

static Side draw_side(GRand *random) {
  Side side = {.places = PICK(random, 1, 2, 4, 7, 7, 8, 13, 14, 17, 33),
               .taps = PICK(random, 1, 1, 2, 3, 3, 3, 4, 7, 7),
               .stride = PICK(random, 1, 1, 1, 2, 2, 3),
               .dilation = PICK(random, 1, 1, 1, 1, 2)};
  gint reach = (side.taps - 1) * side.dilation;
  side.padding = g_rand_boolean(random) ? reach / 2 : 0;
  side.spare = g_rand_int_range(random, 0, side.stride);
  side.pixels = (side.places - 1) * side.stride + reach + 1 - 2 * side.padding + side.spare;
  return side;
}

static Convolution draw_convolution(GRand *random) {
  Convolution drawn = {PICK(random, 1, 1, 2, 5), PICK(random, 1, 1, 1, 3),
                       PICK(random, 1, 3, 8, 16), PICK(random, 2, 7, 16, 35)};
  if (g_rand_int_range(random, 0, 4) == 0)
    drawn = (Convolution){drawn.batch, 24, 1, PICK(random, 1, 1, 2)};
  drawn.rows = draw_side(random);
  drawn.columns = g_rand_boolean(random) ? drawn.rows : draw_side(random);
  drawn.is_transposed = g_rand_int_range(random, 0, 3) == 0;
  drawn.has_channels_last = g_rand_int_range(random, 0, 3) == 0;
  return drawn;
}

static char *spell(const Convolution *c) {
  const Side *y = &c->rows, *x = &c->columns;
  GString *text = g_string_new(NULL);
  if (c->is_transposed)
    g_string_printf(text, "x = Tensor.empty(%d, %d, %d, %d)\n", c->batch, c->groups * c->filters,
                    y->places, x->places);
  else
    g_string_printf(text, "x = Tensor.empty(%d, %d, %d, %d)\n", c->batch, c->groups * c->channels,
                    y->pixels, x->pixels);
  if (c->has_channels_last)
    g_string_append(text, "x = x.permute(0, 2, 3, 1).contiguous().permute(0, 3, 1, 2)\n");
  g_string_append_printf(text, "w = Tensor.empty(%d, %d, %d, %d)\n", c->groups * c->filters,
                         c->channels, y->taps, x->taps);
  if (c->is_transposed)
    g_string_append_printf(text, "out = x.conv_transpose2d(w, output_padding=(%d, %d), ", y->spare,
                           x->spare);
  else
    g_string_append(text, "out = x.conv2d(w, ");
  g_string_append_printf(text, "groups=%d, stride=(%d, %d), dilation=(%d, %d), padding=(%d, %d))\n",
                         c->groups, y->stride, x->stride, y->dilation, x->dilation, y->padding,
                         x->padding);
  if (c->has_channels_last)
    g_string_append(text, "out = out.permute(0, 2, 3, 1).contiguous().permute(0, 3, 1, 2)\n");
  return g_string_free(text, FALSE);
}

/* The pixel under a tap, or -1. */
static gint pixel_at(const Side *side, gint place, gint tap) {
  gint pixel = place * side->stride + tap * side->dilation - side->padding;
  return pixel >= 0 && pixel < side->pixels ? pixel : -1;
}

/* Each weight of one filter and one channel links a pixel to a place, in either direction. */
static void add_plane(const Convolution *c, const float *from, const float *weights, gdouble *to) {
  const Side *y = &c->rows, *x = &c->columns;
  for (gint place = 0; place < y->places * x->places; place++) {
    for (gint tap = 0; tap < y->taps * x->taps; tap++) {
      gint row = pixel_at(y, place / x->places, tap / x->taps);
      gint column = pixel_at(x, place % x->places, tap % x->taps);
      gint pixel = row * x->pixels + column;
      if (row >= 0 && column >= 0)
        to[c->is_transposed ? pixel : place] +=
            from[c->is_transposed ? place : pixel] * weights[tap];
    }
  }
}

static gdouble *convolve(const Convolution *c, const float *input, const float *weights,
                         gsize *count) {
  gsize pixels = (gsize)c->rows.pixels * c->columns.pixels;
  gsize places = (gsize)c->rows.places * c->columns.places;
  gsize taps = (gsize)c->rows.taps * c->columns.taps, filters = (gsize)c->groups * c->filters;
  *count =
      (gsize)c->batch * c->groups * (c->is_transposed ? c->channels * pixels : c->filters * places);
  gdouble *result = g_new0(gdouble, *count);
  for (gsize map = 0; map < c->batch * filters; map++) {
    for (gsize channel = 0; channel < (gsize)c->channels; channel++) {
      gsize in_image = (map / c->filters * c->channels + channel) * pixels, in_map = map * places;
      add_plane(c, input + (c->is_transposed ? in_map : in_image),
                weights + (map % filters * c->channels + channel) * taps,
                result + (c->is_transposed ? in_image : in_map));
    }
  }
  return result;
}

static void check_convolution(const Convolution *c, const char *options) {
  g_autofree char *kernel = spell(c);
  g_autoptr(Compilation) compilation = test_compile(kernel, options);
  g_autoptr(GError) error = NULL;
  g_autoptr(Memory) inputs = memory_new(compilation->program, compilation->recipe, NULL);
  g_autoptr(Measurement) run = measure(backend_find("llvm", NULL), compilation->program, inputs,
                                       &(MeasureOptions){{2, TRUE}, 1}, &error);
  g_assert_no_error(error);
  gsize count = 0;
  g_autofree gdouble *expected =
      convolve(c, memory_array(inputs, 0)->data, memory_array(inputs, 1)->data, &count);
  g_assert_cmpuint(run->result->count, ==, count);
  const float *actual = run->result->data;
  for (gsize i = 0; i < count; i++)
    if (!(fabs(actual[i] - expected[i]) < 1e-3))
      g_error("%s%s\nelement %zu is %g, not %g", kernel, options, i, actual[i], expected[i]);
}

TEST("/lower/property/convolutions of every kind agree with plain loops") {
  static const char *const options[] = {"--target cpu-avx512", "--target cpu-avx2",
                                        "--target cpu-neon", "--target cpu-sse"};
  g_autoptr(GRand) random = test_random();
  for (guint round = 0; round < test_rounds(48); round++) {
    Convolution drawn = draw_convolution(random);
    check_convolution(&drawn, options[round % G_N_ELEMENTS(options)]);
  }
}
