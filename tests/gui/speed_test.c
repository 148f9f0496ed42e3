/* Why a kernel is slow, and the controls that change it. Nothing here depends on how long anything
 * took: what is shown is held against what was measured. */
#include "app/commands/results/run.h"
#include "app/commands/trace_heat.h"
#include "app/gui/model/stepping.h"
#include "core/base/file.h"
#include "core/debug/dialects.h"
#include "core/program/array.h"
#include "tests/gui/desk.h"
#include "tests/gui/screen.h"
#include "tests/support/leaks.h"

#define PRODUCT_KERNEL "out = Tensor.empty(32, 24) @ Tensor.empty(24, 128)\n"

static Report *await_run(const Desk *desk) {
  AWAIT(driver_shows("agrees with the reference"));
  return report_attached(RunResult_type, desk_trace(desk), "run");
}

static gboolean is_row_of_kernel(GtkWidget *widget, gconstpointer unused) {
  g_autofree char *text = screen_text_of(widget);
  return text != NULL && text[0] == '#' &&
         gtk_widget_get_ancestor(widget, GTK_TYPE_COLUMN_VIEW) != NULL;
}

/* Gives its text. */
static char *click_top_row(void) {
  AWAIT(screen_find(is_row_of_kernel, NULL) != NULL);
  driver_settle();
  GtkWidget *row = screen_find(is_row_of_kernel, NULL);
  char *text = screen_text_of(row);
  driver_point_at(row, 0.5, 0.5);
  driver_press_button(1);
  return text;
}

static gboolean has_line_in_view(GtkWidget *widget, gconstpointer data) {
  g_autofree char *text = screen_text_of(widget);
  if (!GTK_IS_TEXT_VIEW(widget) || strstr(text, ".globl") == NULL)
    return FALSE;
  GtkTextView *view = GTK_TEXT_VIEW(widget);
  GtkTextIter iter;
  GdkRectangle line, seen;
  gtk_text_buffer_get_iter_at_line(gtk_text_view_get_buffer(view), &iter, *(const int *)data - 1);
  gtk_text_view_get_iter_location(view, &iter, &line);
  gtk_text_view_get_visible_rect(view, &seen);
  return line.y >= seen.y && line.y + line.height <= seen.y + seen.height;
}

TEST("/gui/speed/the-slowest-kernel-and-its-hottest-line-in-two-actions") {
  g_autoptr(Desk) desk = desk_new();
  if (desk == NULL)
    return;
  g_autoptr(GBytes) example = data_file_read("examples/attention.uop");
  sandbox_write_bytes(desk->sandbox, "attention.uop", example);
  desk_open(desk, "attention.uop", NULL);

  driver_click("Run");
  g_autoptr(Report) report = await_run(desk);
  g_autofree char *row = click_top_row();

  const RunResult *run = report->result;
  const RunKernel *slowest = run->kernels.items;
  for (guint i = 0; i < run->kernels.len; i++)
    slowest = run->kernels.items[i].run_ms > slowest->run_ms ? &run->kernels.items[i] : slowest;
  g_assert_true(g_str_has_suffix(row, slowest->name));
  g_assert_cmpuint(slowest->samples->hottest.len, >, 0);
  const HotLine *hottest = slowest->samples->hottest.items;
  g_autoptr(Heat) heat = trace_heat(desk_trace(desk), slowest->kernel);
  AWAIT(driver_shows_marked("linked", heat_line(heat, hottest->line - 1)->text));
  AWAIT(screen_find(has_line_in_view, &(int){(int)hottest->line}) != NULL);
  AWAIT(hottest->op == NULL || g_str_equal(desk_selected_op(desk), hottest->op));
  g_assert_cmpuint(uopviz_state_group(desk_state(desk))->kernel, ==, slowest->kernel);
  g_assert_true(driver_shows(slowest->roofline->summary));
  desk_assert_fits_small_screen(desk);
}

/* The division is in the inner loop, and all else is outside it or far quicker. */
TEST("/gui/speed/heat-reaches-the-nest-and-a-saved-trace") {
  g_autoptr(Desk) desk = desk_with_kernel(
      "a = Tensor.empty(4, 4096, dtype=dtypes.int64)\nout = (1000003 // (a | 1)).sum(1) * 5\n",
      NULL);
  if (desk == NULL)
    return;
  driver_press("ctrl+r");
  report_free(await_run(desk));
  g_autofree char *path = sandbox_path(desk->sandbox, "hot.uoptrace");
  g_assert_true(document_save(uopviz_state_document(desk_state(desk)), path, TRUE, NULL));
  desk_open(desk, "hot.uoptrace", NULL);

  Trace *trace = desk_trace(desk);
  const TraceGroup *group = trace_group(trace, trace_n_groups(trace) - 1);
  const TracePass *last = stepping_last_pass(trace, group);
  g_autoptr(Schedules) schedules = schedules_read(dialect_of(trace), trace);
  g_autoptr(LoopNest) nest = loop_nest_new(schedules, group->first_pass, last->output);
  g_assert_null(heat_of_nest(trace, 0, trace_pass(trace, group->first_pass)->input, nest));
  g_autoptr(GArray) marks = heat_of_nest(trace, 0, last->output, nest);
  gdouble all = 0, in_loop = 0;
  guint deepest = 0;
  for (guint i = 0; i < nest->lines->len; i++)
    deepest = MAX(deepest, nest_line(nest, i)->depth);
  for (guint i = 0; i < marks->len; i++) {
    all += g_array_index(marks, LineHeat, i).share;
    in_loop += nest_line(nest, i)->depth == deepest ? g_array_index(marks, LineHeat, i).share : 0;
  }
  g_assert_cmpfloat_with_epsilon(all, 1, 1e-9);
  g_assert_cmpfloat(in_loop, >, 0.5);

  driver_press("ctrl+4");
  driver_click("LLVM IR");
  driver_click("Assembly");
  AWAIT(driver_shows("samples · "));
}

static void type_over(const char *control, const char *text) {
  driver_click(control);
  driver_press("ctrl+a");
  driver_type(text);
  driver_press("Return");
}

#define OPTIONS_BOX "This kernel’s options. Edit them and press Enter"

TEST("/gui/speed/options-spills-and-both-versions") {
  g_autoptr(Desk) desk = desk_with_kernel(PRODUCT_KERNEL, NULL);
  if (desk == NULL)
    return;
  desk_use_tool("Options", NULL);
  g_autofree char *chosen = g_strdup(recipe_options_for(desk_recipe(desk), 0));
  g_autofree char *summary = g_strconcat("auto chose ", chosen, NULL);
  AWAIT(driver_shows(summary) &&
        driver_shows("output 0:32 1:128, reduce 2:24 (2 is reduce axis 0)"));
  desk_assert_fits_small_screen(desk);

  type_over(OPTIONS_BOX, "upcast:1:5");
  AWAIT(driver_shows("5 does not divide"));
  type_over(OPTIONS_BOX, "upcast:1:128,upcast:0:8");
  AWAIT(driver_shows("You chose upcast:1:128,upcast:0:8") &&
        driver_shows("output 0:4, reduce 1:24"));

  driver_press("Escape ctrl+4");
  driver_click("Both Versions");
  g_autofree char *before = g_strconcat("Before: ", chosen, NULL);
  AWAIT(driver_shows(before) && driver_shows("Now: upcast:1:128,upcast:0:8"));
  AWAIT(driver_shows_marked("added", " Spill") && driver_shows_marked("removed", "for "));
  desk_assert_fits_small_screen(desk);

  driver_press("ctrl+r");
  AWAIT(driver_shows(" spills"));
  desk_use_tool("Options", "Auto");
  AWAIT(driver_shows(summary) && g_hash_table_size(desk_recipe(desk)->kernel_options) == 0);
}

static const Recipe *compiled(const Desk *desk) {
  return uopviz_state_document(desk_state(desk))->recipe;
}

static void write_ones(const Desk *desk, const char *name, gint64 count) {
  g_autoptr(Array) ones = array_new(TYPE_FLOAT32, 1, &count, NULL);
  for (gint64 i = 0; i < count; i++)
    ((float *)ones->data)[i] = 1;
  g_autoptr(GBytes) npy = npy_encode(ones);
  sandbox_write_bytes(desk->sandbox, name, npy);
}

TEST("/gui/speed/the-emulator-gives-counts") {
  g_autoptr(Desk) desk = desk_with_kernel(SMALL_KERNEL, NULL);
  if (desk == NULL)
    return;
  desk_use_tool("Options", NULL);
  driver_press("ctrl+r");
  driver_click("llvm");
  driver_click("interp");
  driver_click("Run and Time");
  AWAIT(driver_shows("16 flops") && driver_shows("The emulator gives counts"));
  g_assert_false(driver_shows("GFLOP/s"));
  AWAIT(driver_shows("emulated: flops 16 → 16"));
}

/* GTK's file chooser leaks inside GTK and GIO, where a suppression cannot tell it from us. So the
 * tests that use it come last, from this one on, and the leaks are checked before them. */
TEST("/gui/speed/variables-inputs-threads-and-fast-math") {
  leaks_check_now();
  g_autoptr(Desk) desk = desk_with_kernel(
      "n = Variable(\"n\", 1, 50)\nx = Tensor.empty(50)\nout = x[:n].sum()\n", NULL);
  if (desk == NULL)
    return;
  write_ones(desk, "ones.npy", 50);
  desk_use_tool("Options", NULL);
  type_over("The value of n, from 1 to 50", "51");
  AWAIT(driver_shows("n takes an integer from 1 to 50"));
  type_over("The value of n, from 1 to 50", "37");
  AWAIT(g_strcmp0(g_hash_table_lookup(compiled(desk)->settings, "n"), "37") == 0);
  driver_click("Random…");
  desk_choose_file(desk, "ones.npy");
  AWAIT(driver_find_text("ones.npy") != NULL);
  type_over("How many threads to run on", "3");
  driver_click("Fast Math");
  AWAIT(compiled(desk)->fast_math);

  driver_press("ctrl+r");
  g_autoptr(Report) report = await_run(desk);
  const RunResult *run = report->result;
  assert_contains(run->result, "[37.0]");
  g_assert_cmpuint(run->threads, ==, 3);

  desk_use_tool("Options", "Use Random Numbers");
  AWAIT(driver_shows("Random…") && g_hash_table_size(compiled(desk)->inputs) == 0);
}
