/* What the passes after the optimiser leave in the linear program. */
#include "core/ir/arg.h"
#include "tests/lower/check.h"

/* How many loads from global memory or images have that many lanes. */
static guint count_loads(const Compilation *compilation, guint lanes) {
  g_autoptr(GPtrArray) loads = instructions_of(compilation, OP_LOAD);
  guint count = 0;
  for (guint i = 0; i < loads->len; i++)
    count += nodes_at(loads, i)->dtype.lanes == lanes &&
             graph_buffer_of(nodes_at(loads, i)->src[0])->op == OP_DEFINE_GLOBAL;
  return count;
}

TEST("/lower/accesses/runs are cut by the target's widths and alignment") {
  const char *shifted = "Tensor.empty(20)[1:17] * 2";
  g_autoptr(Compilation) gpu = check_lowering(shifted, "--target opencl --opt upcast:0:8");
  g_assert_cmpuint(count_loads(gpu, 1), ==, 2);
  g_assert_cmpuint(count_loads(gpu, 2), ==, 1);
  g_assert_cmpuint(count_loads(gpu, 4), ==, 1);
  g_autoptr(Compilation) cpu = check_lowering(shifted, "--opt upcast:0:8");
  g_assert_cmpuint(count_loads(cpu, 8), ==, 1);
  g_assert_cmpuint(count_instructions(cpu, OP_LOAD), ==, 1);
}

TEST("/lower/accesses/reversed and transposed lanes still load in runs") {
  g_autoptr(Compilation) reversed =
      check_lowering("Tensor.empty(16).flip(0) * 2", "--opt upcast:0:8");
  g_assert_cmpuint(count_loads(reversed, 8), ==, 1);
  g_autoptr(Compilation) transposed =
      check_lowering("Tensor.empty(8, 8).T * 2", "--opt upcast:1:4,upcast:0:4");
  g_assert_cmpuint(count_loads(transposed, 4), ==, 4);
}

TEST("/lower/accesses/a padded row is one masked load where the target has them") {
  const char *padded = "Tensor.empty(29).pad((2, 1)) * 2";
  g_autoptr(Compilation) masked = check_lowering(padded, "--target cpu-avx2 --opt upcast:0:8");
  g_assert_cmpuint(count_loads(masked, 8), ==, 1);
  g_autoptr(Compilation) plain = check_lowering(padded, "--target cpu-sse --opt upcast:0:8");
  g_assert_cmpuint(count_loads(plain, 8), ==, 0);
}

TEST("/lower/accesses/a choice by the gate becomes the load's alternative") {
  g_autoptr(Compilation) compilation =
      check_lowering("Tensor.empty(8).pad((1, 1), value=7.0)", "--opt none");
  g_autoptr(GPtrArray) loads = instructions_of(compilation, OP_LOAD);
  g_assert_true(node_is_number(nodes_at(loads, 0)->src[1], 7));
  g_assert_cmpuint(count_instructions(compilation, OP_WHERE), ==, 0);
}

TEST("/lower/accesses/bools are bytes in memory") {
  g_autoptr(Compilation) compilation = check_lowering(
      "(~Tensor.empty(4, 8, dtype=dtypes.bool)).min(1)", "--target opencl --opt group:0:4");
  g_autoptr(GPtrArray) addresses = instructions_of(compilation, OP_INDEX);
  for (guint i = 0; i < addresses->len; i++)
    g_assert_cmpint(node_scalar(nodes_at(addresses, i)), ==, TYPE_UINT8);
}

TEST("/lower/devectorize/the CPU keeps vectors whole unless it is told not to") {
  const char *kernel = "Tensor.empty(16).sqrt()";
  g_autoptr(Compilation) whole = check_lowering(kernel, "--opt upcast:0:4");
  g_assert_cmpuint(count_instructions(whole, OP_SQRT), ==, 1);
  g_autoptr(Compilation) apart = check_lowering(kernel, "--opt upcast:0:4 --scalarize");
  g_assert_cmpuint(count_instructions(apart, OP_SQRT), ==, 4);
}

TEST("/lower/reductions/siblings share one loop") {
  g_autoptr(Compilation) compilation =
      check_lowering("a = Tensor.empty(4, 8); a.sum(1) + a.max(1)", "--opt none");
  g_assert_cmpuint(count_instructions(compilation, OP_RANGE), ==, 2);
  g_assert_cmpuint(count_loads(compilation, 1), ==, 1);
}

TEST("/lower/reductions/a group meets at a barrier, and one thread finishes") {
  g_autoptr(Compilation) compilation =
      check_lowering("Tensor.empty(4, 64).sum(1)", "--target opencl --opt group:0:8");
  g_assert_cmpuint(count_instructions(compilation, OP_BARRIER), ==, 1);
  g_autoptr(GPtrArray) blocks = instructions_of(compilation, OP_IF);
  g_autoptr(GPtrArray) loads = instructions_of(compilation, OP_LOAD);
  g_assert_cmpuint(blocks->len, ==, 1);
  for (guint i = 0; i < loads->len; i++)
    if (nodes_at(loads, i)->src[0]->dtype.space == SPACE_LOCAL)
      g_assert_true(node_is_inside(nodes_at(loads, i), nodes_at(blocks, 0)));
}

TEST("/lower/reductions/a minimum keeps NaN, across lanes and across threads") {
  const char *kernel = "Tensor([3.0, float('nan'), 1.0, 2.0, 5.0, 4.0, 0.5, 6.0]).min()";
  assert_lowers(kernel, "--opt unroll:0:4");
  assert_lowers(kernel, "--opt partial:0:4");
  assert_lowers(kernel, "--target opencl --opt group:0:4");
}

TEST("/lower/control flow/a gated store goes in the block that the target prefers") {
  const char *kernel = "Tensor.empty(6) * 2";
  g_autoptr(Compilation) with_if =
      check_lowering(kernel, "--target opencl --opt padto:0:4,local:0:4");
  g_assert_cmpuint(count_instructions(with_if, OP_IF), ==, 1);
  g_autoptr(Compilation) with_loop =
      check_lowering(kernel, "--target cuda --opt padto:0:4,local:0:4");
  g_autoptr(GPtrArray) loops = instructions_of(with_loop, OP_RANGE);
  g_assert_cmpuint(loops->len, ==, 1);
  g_assert_cmpint(range_axis(nodes_at(loops, 0)), ==, AXIS_IF);
}

TEST("/lower/control flow/threads of one warp take different numbers of turns") {
  assert_lowers("a = Tensor.empty(4); a.assign((Tensor.arange(4) >= 2).where(7.0, a))",
                "--target cuda --opt local:0:4");
}

static gboolean uses_int64(const Compilation *compilation) {
  Node *linear = program_kernel(compilation->program, 0)->graph;
  for (guint i = 0; i < linear->n_src; i++)
    if (node_scalar(linear->src[i]) == TYPE_INT64)
      return TRUE;
  return FALSE;
}

TEST("/lower/index types/int64 only where the bounds need it") {
  g_autoptr(Compilation) small = check_lowering("Tensor.empty(4, 5).T.reshape(20)", "--opt none");
  g_assert_false(uses_int64(small));
  g_autoptr(Compilation) large = check_lowering(
      "n = Variable('n', 0, 10000000000).bind(6000000001)\n"
      "Tensor.empty(4).reshape(4, 1).expand(4, 3000000000).reshape(-1).shrink(((n, n + 4),))",
      "--opt none");
  g_assert_true(uses_int64(large));
}

TEST("/lower/index types/a wide comparison widens both sides, and its result stays a bool") {
  const char *kernel = "x = Variable('x', 0, 100000); y = Variable('y', 0, 5)\n"
                       "out = where(x * 100000 < y, x * x // 50000, y)";
  assert_lowers(kernel, "--set x=42950 --set y=5");
  assert_lowers(kernel, "--set x=21475 --set y=3");
  assert_lowers(kernel, "--set x=0 --set y=3");
}

/* The comparisons that the gates of image loads are made of. */
static guint count_image_clauses(const Compilation *compilation) {
  g_autoptr(GPtrArray) addresses = instructions_of(compilation, OP_INDEX);
  guint total = 0;
  for (guint i = 0; i < addresses->len; i++) {
    Node *index = nodes_at(addresses, i);
    Node *clauses[16];
    guint count = 0;
    if (index->dtype.space == SPACE_IMAGE && index->n_src > 2)
      g_assert_true(graph_split(index->src[2], OP_AND, clauses, G_N_ELEMENTS(clauses), &count));
    total += count;
  }
  return total;
}

static void assert_clauses(const char *kernel, const char *options, guint before, guint after) {
  g_autofree char *on = g_strdup_printf("--target opencl-image --opt %s", options);
  g_autofree char *off = g_strdup_printf("%s --disable drop_border_gate", on);
  g_autoptr(Compilation) kept = check_lowering(kernel, off);
  g_autoptr(Compilation) dropped = check_lowering(kernel, on);
  g_assert_cmpuint(count_image_clauses(kept), ==, before);
  g_assert_cmpuint(count_image_clauses(dropped), ==, after);
}

TEST("/lower/images/the border takes the place of a convolution's gates") {
  assert_clauses("Tensor.empty(1, 1, 4, 8).conv2d(Tensor.empty(1, 1, 3, 3), padding=1)", "none", 4,
                 0);
  /* With a stride, the gates bound a sum that is not the coordinate. */
  assert_clauses("Tensor.empty(1, 1, 8, 8).conv2d(Tensor.empty(1, 1, 3, 3), padding=1, stride=2)",
                 "none", 2, 0);
  /* Above and below a channel lie other channels, not the border. */
  assert_clauses("Tensor.empty(1, 2, 4, 8).conv2d(Tensor.empty(1, 2, 3, 3), padding=1)", "none", 4,
                 2);
  g_autoptr(Compilation) tiled =
      check_lowering("Tensor.empty(1, 1, 4, 8).conv2d(Tensor.empty(1, 1, 3, 3), padding=1)",
                     "--target opencl-image");
  g_assert_cmpuint(count_image_clauses(tiled), ==, 0);
}

TEST("/lower/images/a gate that shuts inside the image stays") {
  assert_clauses("Tensor.empty(8, 8)[2:6, 1:7].pad(((1, 1), (1, 1)))", "none", 4, 4);
}

TEST("/lower/images/so does one that is no bound at all") {
  const char *text = "%0 = DEFINE_GLOBAL : global<float32> slot=0 size=16;"
                     "%1 = DEFINE_GLOBAL : global<float32> slot=1 size=16; %2 = CONST : index 16;"
                     "%3 = RANGE(%2) : index id=0 axis=loop;"
                     "%4 = DEFINE_VAR : index name=\"y\" min=0 max=15; %5 = CMPNE(%3, %4) : bool;"
                     "%6 = INDEX(%1, %3, %5) : global<float32>; %7 = LOAD(%6) : float32;"
                     "%8 = INDEX(%0, %3) : global<float32>; %9 = STORE(%8, %7) : void;"
                     "%10 = END(%9, %3) : void; %11 = SINK(%10) : void";
  g_autoptr(Compilation) compilation = test_compile(text, "--target opencl-image --opt none");
  g_assert_cmpuint(count_image_clauses(compilation), ==, 1);
}

TEST("/lower/images/a buffer is an image only if every access suits one") {
  static const struct {
    const char *kernel, *options;
    guint images;
  } cases[] = {
      {"Tensor.empty(4, 8) * 2", "--target opencl-image --opt upcast:1:4", 2},
      {"Tensor.empty(4, 8) * 2", "--target opencl-image --opt upcast:1:2", 1},
      {"Tensor.empty(3, 5) * 2", "--target opencl-image --opt none", 0},
      {"a = Tensor.empty(4, 8); a.assign(a * 2)", "--target opencl-image --opt upcast:1:4", 0},
  };
  for (guint i = 0; i < G_N_ELEMENTS(cases); i++) {
    g_autoptr(Compilation) compilation = check_lowering(cases[i].kernel, cases[i].options);
    g_autoptr(GPtrArray) buffers = instructions_of(compilation, OP_DEFINE_GLOBAL);
    guint images = 0;
    for (guint k = 0; k < buffers->len; k++)
      images += nodes_at(buffers, k)->dtype.space == SPACE_IMAGE;
    g_assert_cmpuint(images, ==, cases[i].images);
  }
}
