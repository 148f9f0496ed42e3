#include <cairo.h>
#include <cgraph.h>
#include <json-glib/json-glib.h>

#include "core/base/error.h"
#include "tests/viz/fixtures.h"
#include "viz/export/export.h"

#define MARKUP "<b id=\"x\">&amp;</script>\\N\033[2J"

/* Two kernels. In the second, a nested pass fires between two firings of its parent. */
static Trace *sample_trace(void) {
  Trace *trace = trace_new("uopviz");
  TraceId x = make_leaf_node(trace, "DEFINE_VAR", "index", "name=x " MARKUP);
  TraceId zero = make_constant_node(trace, 0), one = make_constant_node(trace, 1);
  TraceId product = NODE(trace, "MUL", "index", NULL, x, one);
  TraceId sum = NODE(trace, "ADD", "index", NULL, product, zero);
  TraceId plain_sum = NODE(trace, "ADD", "index", NULL, x, zero);
  TraceId input = NODE(trace, "SINK", "void", NULL, sum),
          output = NODE(trace, "SINK", "void", NULL, x);
  guint32 mul_one =
      trace_add_rule(trace, &(TraceRule){"mul_one", "a.rules", 3, "x * 1 => x", MARKUP});
  guint32 add_zero =
      trace_add_rule(trace, &(TraceRule){"add_zero", "a.rules", 5, "x + 0 => x", ""});
  trace_begin_group(trace, "first " MARKUP, 0);
  trace_begin_pass(trace, "idle", "", ORDER_POST, input);
  trace_end_pass(trace, input, 1000);
  trace_begin_group(trace, "second", 1);
  trace_begin_pass(trace, "outer", "", ORDER_POST, input);
  trace_add_firing(trace, mul_one, product, x);
  trace_begin_pass(trace, "inner", "", ORDER_POST, product);
  trace_add_firing(trace, mul_one, product, x);
  trace_end_pass(trace, x, 2000);
  trace_add_firing(trace, add_zero, plain_sum, x);
  trace_end_pass(trace, output, 1500000);
  trace_set_failure(trace, "it broke " MARKUP);
  trace_finish(trace);
  return trace;
}

static ExportOptions options_for(ExportFormat format, guint32 step) {
  return (ExportOptions){.format = format, .title = MARKUP, .step = step, .kernel = TRACE_NONE};
}

static GString *export(Trace *trace, ExportOptions options, char **warning) {
  g_autoptr(Worker) worker = layout_worker();
  g_autoptr(GError) error = NULL;
  options.layout = worker;
  g_autoptr(GBytes) bytes = export_trace(trace, &options, warning, &error);
  g_assert_no_error(error);
  return g_string_new_len(g_bytes_get_data(bytes, NULL), (gssize)g_bytes_get_size(bytes));
}

static GString *export_sample(ExportOptions options) {
  g_autoptr(Trace) trace = sample_trace();
  g_autofree char *warning = NULL;
  GString *text = export(trace, options, &warning);
  g_assert_null(warning);
  return text;
}

static void assert_query(const GString *json, const char *path, const char *expected) {
  g_autoptr(GError) error = NULL;
  g_autoptr(JsonNode) root = json_from_string(json->str, &error);
  g_assert_no_error(error);
  g_autoptr(JsonNode) found = json_path_query(path, root, NULL);
  g_autofree char *text = json_to_string(found, FALSE);
  g_assert_cmpstr(text, ==, expected);
}

TEST("/viz/export/json") {
  g_autoptr(GString) json = export_sample(options_for(EXPORT_JSON, 0));
  assert_query(
      json, "$.nodes[3]",
      "[{\"id\":3,\"op\":\"MUL\",\"dtype\":\"index\",\"src\":[0,2],\"arg\":null,\"shape\":[]}]");
  assert_query(json, "$.nodes[0].arg",
               "[\"name=x <b id=\\\"x\\\">&amp;</script>\\\\N\\u001b[2J\"]");
  assert_query(json, "$.groups[1].passes[*].parent", "[null,0]");
  assert_query(json, "$.groups[1].passes[*].depth", "[0,1]");
  assert_query(json, "$.groups[1].passes[0].firings[*].step", "[1,3]");
  assert_query(
      json, "$.groups[1].passes[1].firings[0]",
      "[{\"step\":2,\"rule\":\"mul_one\",\"where\":\"a.rules:3\",\"before\":3,\"after\":0}]");
  g_assert_null(strstr(json->str, "nanoseconds"));
}

TEST("/viz/export/json-with-timings") {
  ExportOptions options = options_for(EXPORT_JSON, 0);
  options.timings = TRUE;
  g_autoptr(GString) json = export_sample(options);
  assert_query(json, "$.groups[1].passes[*].nanoseconds", "[1500000,2000]");
}

TEST("/viz/export/json-is-the-same-after-a-replay") {
  g_autoptr(Trace) trace = example_trace("conv");
  g_autoptr(GString) first = export(trace, options_for(EXPORT_JSON, 0), NULL);
  g_string_free(export(trace, options_for(EXPORT_DOT, 5), NULL), TRUE);
  g_autoptr(GString) second = export(trace, options_for(EXPORT_JSON, 0), NULL);
  g_assert_true(g_string_equal(first, second));
}

TEST("/viz/export/chrome") {
  g_autoptr(GString) json = export_sample(options_for(EXPORT_CHROME, 0));
  assert_query(json, "$.traceEvents[*].cat", "[\"group\",\"group\",\"pass\",\"pass\",\"pass\"]");
  assert_query(json, "$.traceEvents[*].ts", "[0.0,1.0,0.0,1.0,1.0]");
  assert_query(json, "$.traceEvents[*].dur", "[1.0,1500.0,1.0,1500.0,2.0]");
}

TEST("/viz/export/text") {
  ExportOptions options = options_for(EXPORT_TEXT, 0);
  g_autoptr(GString) plain = export_sample(options);
  assert_contains(plain->str, "second\n"
                              "  outer  2 firings\n"
                              "    1  mul_one: x * 1  →  x\n"
                              "    inner  1 firing\n"
                              "      2  mul_one: x * 1  →  x\n"
                              "    3  add_zero: x + 0  →  x\n");
  assert_contains(plain->str, "3 firings in 3 passes\nThe compilation failed:\n  it broke");
  g_assert_null(strchr(plain->str, '\033'));
  options.colour = TRUE;
  g_autoptr(GString) coloured = export_sample(options);
  assert_contains(coloured->str, "\033[31mx * 1\033[0m");
  g_assert_null(strstr(coloured->str, "\033[2J"));
}

TEST("/viz/export/graphviz-reads-the-dot") {
  g_autoptr(GString) dot = export_sample(options_for(EXPORT_DOT, 1));
  Agraph_t *graph = agmemread(dot->str);
  g_assert_nonnull(graph);
  g_assert_cmpint(agnnodes(graph), ==, 4);
  g_assert_cmpint(agnedges(graph), ==, 3);
  Agnode_t *x = agnode(graph, "n0", 0);
  assert_contains(agget(x, "label"), "<b id=\"x\">&amp;amp;</script>\\\\N?[2J");
  g_assert_cmpstr(agget(x, "xlabel"), ==, "result");
  agclose(graph);
}

/* Pictures */

static cairo_status_t read_bytes(void *stream, unsigned char *data, unsigned length) {
  gssize count = g_input_stream_read(stream, data, length, NULL, NULL);
  return count == length ? CAIRO_STATUS_SUCCESS : CAIRO_STATUS_READ_ERROR;
}

static guint count_pixels(const GString *png, Colour colour) {
  g_autoptr(GInputStream) stream =
      g_memory_input_stream_new_from_data(png->str, (gssize)png->len, NULL);
  cairo_surface_t *image = cairo_image_surface_create_from_png_stream(read_bytes, stream);
  g_assert_cmpint(cairo_surface_status(image), ==, CAIRO_STATUS_SUCCESS);
  const guint32 *pixels = (const guint32 *)(gpointer)cairo_image_surface_get_data(image);
  guint count = 0;
  for (int i = 0; i < cairo_image_surface_get_width(image) * cairo_image_surface_get_height(image);
       i++)
    count += (pixels[i] & 0xffffff) == colour;
  cairo_surface_destroy(image);
  return count;
}

TEST("/viz/export/png-marks-the-change-in-either-style") {
  for (gboolean dark = FALSE; dark <= TRUE; dark++) {
    ExportOptions options = options_for(EXPORT_PNG, 0);
    options.dark = dark;
    g_autoptr(GString) input = export_sample(options);
    options.step = 1;
    g_autoptr(GString) changed = export_sample(options);
    const Theme *theme = theme_get(dark);
    g_assert_cmpuint(count_pixels(input, theme->background), >, 10000);
    g_assert_cmpuint(count_pixels(changed, theme->added), >,
                     count_pixels(input, theme->added) + 500);
  }
}

TEST("/viz/export/svg-and-pdf") {
  g_autoptr(GString) svg = export_sample(options_for(EXPORT_SVG, 1));
  g_autoptr(GMarkupParseContext) parser =
      g_markup_parse_context_new(&(GMarkupParser){0}, 0, NULL, NULL);
  g_assert_true(g_markup_parse_context_parse(parser, svg->str, (gssize)svg->len, NULL));
  g_assert_true(g_markup_parse_context_end_parse(parser, NULL));
  g_assert_null(strstr(svg->str, "<b id"));
  g_autoptr(GString) input = export_sample(options_for(EXPORT_SVG, 0));
  assert_contains(svg->str, "<path");
  g_assert_cmpuint(svg->len, !=, input->len);
  g_autoptr(GString) pdf = export_sample(options_for(EXPORT_PDF, 1));
  g_assert_true(g_str_has_prefix(pdf->str, "%PDF"));
  assert_contains(pdf->str + pdf->len - 8, "%%EOF");
}

typedef struct {
  GString *lines;
  gdouble length; /* of the open <text>, or 0 */
} SvgText;

static void start_svg_element(GMarkupParseContext *context, const char *name, const char **keys,
                              const char **values, gpointer data, GError **error) {
  SvgText *svg = data;
  g_assert_cmpstr(name, !=, "b");
  g_assert_cmpstr(name, !=, "symbol");
  svg->length = 0;
  for (guint i = 0; g_str_equal(name, "text") && keys[i] != NULL; i++)
    if (g_str_equal(keys[i], "textLength"))
      svg->length = g_ascii_strtod(values[i], NULL);
}

static void add_svg_text(GMarkupParseContext *context, const char *text, gsize size, gpointer data,
                         GError **error) {
  SvgText *svg = data;
  if (g_strcmp0(g_markup_parse_context_get_element(context), "text") != 0)
    return;
  gdouble cell = svg->length / (gdouble)g_utf8_strlen(text, (gssize)size);
  g_assert_true(cell == CELL_WIDTH || cell == SMALL_CELL_WIDTH);
  g_string_append_printf(svg->lines, "%.*s\n", (int)size, text);
}

TEST("/viz/export/text-in-an-svg-is-text-on-the-grid") {
  g_autoptr(GString) svg = export_sample(options_for(EXPORT_SVG, 1));
  g_autoptr(GString) lines = g_string_new(NULL);
  g_autoptr(GMarkupParseContext) parser = g_markup_parse_context_new(
      &(GMarkupParser){start_svg_element, NULL, add_svg_text}, 0, &(SvgText){lines}, NULL);
  g_assert_true(g_markup_parse_context_parse(parser, svg->str, (gssize)svg->len, NULL));
  assert_contains(lines->str, "<b id=\"x\">&amp;</script>\\N?[2J · step 1/3 · outer · mul_one\n");
  assert_contains(lines->str, "\nSINK\n");
  assert_contains(lines->str, "\narithmetic\n");
}

TEST("/viz/export/a-png-too-large-to-read-shows-the-change-and-warns") {
  g_autoptr(Trace) trace = trace_new("uopviz");
  finish_idle(trace, make_chain(trace, 0, 1000));
  g_autofree char *warning = NULL;
  g_autoptr(GString) png = export(trace, options_for(EXPORT_PNG, 0), &warning);
  assert_contains(warning, "too large for a PNG");
  g_assert_cmpuint(count_pixels(png, theme_get(FALSE)->families[FAMILY_ARITHMETIC]), >, 1000);
}

TEST("/viz/export/an-empty-trace") {
  g_autoptr(Trace) trace = trace_new("uopviz");
  trace_finish(trace);
  g_autoptr(GString) json = export(trace, options_for(EXPORT_JSON, 0), NULL);
  assert_query(json, "$.groups", "[[]]");
  g_autoptr(GString) html = export(trace, options_for(EXPORT_HTML, 0), NULL);
  assert_contains(html->str, "\"firings\":[]");
  g_autoptr(GError) error = NULL;
  ExportOptions options = options_for(EXPORT_SVG, 0);
  g_assert_null(export_trace(trace, &options, NULL, &error));
  g_assert_error(error, UOPVIZ_ERROR, ERROR_INPUT);
}
