/* How long an edit to a model takes to show its result and its time. It makes the window's calls,
 * to a real worker: the new trace, and then a quick run. Every edit gives a program that the worker
 * has not seen. One run of the kernels, as that run reports it, is subtracted, and nothing else. */
#include <stdio.h>

#include "app/commands/command.h"
#include "app/commands/results/run.h"
#include "tests/bench/bench.h"

enum { ROUNDS = 5 };

typedef enum { EDIT_CONSTANT, EDIT_ACTIVATION, EDIT_SHAPE, EDIT_INSERTION, N_EDITS } EditKind;

/* How often each kind of edit has been made. Each changes another layer. */
typedef struct {
  guint made[N_EDITS];
} Edits;

static gboolean is_edited(const Edits *edits, EditKind kind, guint layer) {
  return layer < edits->made[kind];
}

static const char *activation(const Edits *edits, guint layer, const char *usual) {
  return is_edited(edits, EDIT_ACTIVATION, layer) ? "silu()" : usual;
}

/* A convolution and its batch norm, which keep the size of a feature map over `stride`. */
static void add_convolution(GString *text, const char *name, guint in, guint out, guint side,
                            guint stride, guint scale) {
  g_string_append_printf(text,
                         "w_%s = Tensor.empty(%u, %u, %u, %u)\n"
                         "g_%s = Tensor.empty(1, %u, 1, 1)\nb_%s = Tensor.empty(1, %u, 1, 1)\n"
                         "def %s(x):\n  return x.conv2d(w_%s, stride=%u, padding=%u) * "
                         "(g_%s * (1 / %u)) + b_%s\n",
                         name, out, in, side, side, name, out, name, out, name, name, stride,
                         side / 2, name, scale, name);
}

static void add_residual_block(GString *text, const Edits *edits, guint block) {
  guint out = 64U << block / 2, stride = block > 0 && block % 2 == 0 ? 2 : 1, in = out / stride;
  guint inner = out + (is_edited(edits, EDIT_SHAPE, block) ? 16 * (block + 1) : 0);
  guint scale = out / 4 + (is_edited(edits, EDIT_CONSTANT, block) ? block + 1 : 0);
  g_autofree char *first = g_strdup_printf("first%u", block);
  g_autofree char *second = g_strdup_printf("second%u", block);
  g_autofree char *skip = g_strdup_printf("skip%u", block);
  add_convolution(text, first, in, inner, 3, stride, scale);
  add_convolution(text, second, inner, out, 3, 1, out / 4);
  if (stride > 1)
    add_convolution(text, skip, in, out, 1, stride, out / 16);
  g_string_append_printf(text, "x = (%s(%s(x).%s) + %s(x)).relu()\n", second, first,
                         activation(edits, block, "relu()"), stride > 1 ? skip : "");
}

static char *write_resnet(const Edits *edits) {
  GString *text = g_string_new("x = Tensor.empty(1, 3, 224, 224)\n");
  add_convolution(text, "stem", 3, 64, 7, 2, 6);
  g_string_append(text, "x = stem(x).relu().max_pool2d(3, stride=2, padding=1)\n");
  for (guint i = edits->made[EDIT_INSERTION]; i > 0; i--) {
    g_autofree char *name = g_strdup_printf("inserted%u", i);
    add_convolution(text, name, 64, 64, 3, 1, 30 + i);
    g_string_append_printf(text, "x = %s(x).relu()\n", name);
  }
  for (guint block = 0; block < 8; block++)
    add_residual_block(text, edits, block);
  g_string_append(text, "classes = Tensor.empty(1000, 512)\nout = x.mean((2, 3)) @ classes.T\n");
  return g_string_free(text, FALSE);
}

static void add_perceptron(GString *text, const char *name, guint hidden, const char *function,
                           guint scale) {
  g_string_append_printf(text,
                         "up_%s = Tensor.empty(768, %u)\ndown_%s = Tensor.empty(%u, 768)\n"
                         "x = x + (x.layernorm() @ up_%s * (1 / %u)).%s @ down_%s * (1 / 32)\n",
                         name, hidden, name, hidden, name, scale, function, name);
}

static void add_attention(GString *text, guint layer) {
  g_string_append(text, "h = x.layernorm()\n");
  for (const char *part = "qkv"; *part != '\0'; part++)
    g_string_append_printf(text,
                           "w%c%u = Tensor.empty(768, 768)\n"
                           "%c = (h @ w%c%u * (1 / 16)).reshape(128, 12, 64).transpose(0, 1)\n",
                           *part, layer, *part, *part, layer);
  g_string_append_printf(text,
                         "h = (q @ k.transpose(1, 2) * (1 / 8)).softmax(-1) @ v\n"
                         "wo%u = Tensor.empty(768, 768)\n"
                         "x = x + h.transpose(0, 1).reshape(128, 768) @ wo%u * (1 / 16)\n",
                         layer, layer);
}

static char *write_transformer(const Edits *edits) {
  GString *text = g_string_new("x = Tensor.empty(128, 768)\n");
  for (guint i = edits->made[EDIT_INSERTION]; i > 0; i--) {
    g_autofree char *name = g_strdup_printf("inserted%u", i);
    add_perceptron(text, name, 64 * i, "relu()", 16);
  }
  for (guint layer = 0; layer < 12; layer++) {
    g_autofree char *name = g_strdup_printf("%u", layer);
    add_attention(text, layer);
    add_perceptron(text, name, 3072 + (is_edited(edits, EDIT_SHAPE, layer) ? 64 * (layer + 1) : 0),
                   activation(edits, layer, "gelu()"),
                   16 + (is_edited(edits, EDIT_CONSTANT, layer) ? layer + 1 : 0));
  }
  g_string_append(text, "out = x.layernorm()\n");
  return g_string_free(text, FALSE);
}

typedef struct {
  gdouble wait_ms; /* the trace and the run's call, less one run of the kernels */
  gdouble trace_ms, compile_ms, run_ms;
  guint n_kernels, n_compiled;
} Wait;

/* Takes `text`. */
static Wait time_edit(char *text, const Call *call) {
  g_autoptr(Recipe) recipe = recipe_new();
  recipe_set_source(recipe, "model.uop", text);
  g_free(text);
  g_autoptr(GError) error = NULL;
  g_autoptr(GTimer) timer = g_timer_new();
  g_autoptr(Document) document = document_compile(recipe, call, &error);
  g_assert_no_error(error);
  gdouble trace_ms = g_timer_elapsed(timer, NULL) * 1000;
  g_autoptr(Report) report = document_ask(
      document, "run", g_variant_new_parsed("{'budget-ms': <%u>}", QUICK_RUN_MS), call, &error);
  g_assert_no_error(error);
  const RunResult *run = report->result;
  return (Wait){g_timer_elapsed(timer, NULL) * 1000 - run->run_ms,
                trace_ms,
                run->compile_ms,
                run->run_ms,
                run->kernels.len,
                run->kernels.len - run->reused_code};
}

static int compare_waits(const void *a, const void *b) {
  gdouble difference = ((const Wait *)a)->wait_ms - ((const Wait *)b)->wait_ms;
  return (difference > 0) - (difference < 0);
}

static void print_waits(const char *name, Wait *waits, guint count) {
  qsort(waits, count, sizeof *waits, compare_waits);
  Wait median = waits[count / 2];
  printf("  %-18s %8.0f %9.0f %9.0f %11.0f %7.1f %6u of %u\n", name, median.wait_ms,
         waits[count - 1].wait_ms, median.trace_ms, median.compile_ms, median.run_ms,
         median.n_compiled, median.n_kernels);
}

static void time_edits(const char *model, char *(*write)(const Edits *edits)) {
  static const char *const names[N_EDITS] = {"a constant", "an activation", "a layer's shape",
                                             "a layer inserted"};
  g_autoptr(Worker) worker =
      worker_new((const char *const[]){UOPVIZ_PROGRAM, "--worker=compile", NULL});
  Call call = {worker};
  Edits edits = {0};
  printf("%s\n", model);
  Wait waits[ROUNDS] = {time_edit(write(&edits), &call)};
  print_waits("a new worker", waits, 1);
  for (EditKind kind = 0; kind < N_EDITS; kind++) {
    for (guint round = 0; round < ROUNDS; round++) {
      edits.made[kind]++;
      waits[round] = time_edit(write(&edits), &call);
    }
    print_waits(names[kind], waits, ROUNDS);
  }
}

void bench_editing(void) {
  printf("\nFrom an edit to its result and time, less one run; the median of %d edits\n"
         "%-20s %8s %9s %9s %11s %7s %12s\n",
         ROUNDS, "", "wait ms", "worst ms", "trace ms", "compile ms", "run ms", "compiled");
  time_edits("ResNet-18", write_resnet);
  time_edits("a transformer of 12 layers", write_transformer);
}
