/* Random kernels, targets and options. */
#include "core/compiler/lower/opt/plan.h"
#include "tests/lower/check.h"

/* @A, @B and @C stand for sizes, and @T for a type. */
static const char *const templates[] = {
    "Tensor.empty(@A, @B, dtype=@T) + Tensor.empty(@B, dtype=@T) * 3",
    "Tensor.empty(@A, @B, dtype=@T).T.contiguous()",
    "Tensor.empty(@A, @B, @C, dtype=@T).permute(2, 0, 1).reshape(-1, @B).flip(1) * 2",
    "Tensor.empty(@A, @B, dtype=@T).pad(((1, 2), (3, 1))) + 1",
    "Tensor.empty(@A, @B, dtype=@T).cat(Tensor.empty(@A, @C, dtype=@T), dim=1)",
    "Tensor.empty(@A, @B, dtype=@T) @ Tensor.empty(@B, @C, dtype=@T)",
    "Tensor.empty(@A, @B, dtype=@T) @ Tensor.empty(@C, @B, dtype=@T).T + Tensor.empty(@C, dtype=@T)",
    "Tensor.empty(2, @A, @B).exp2() @ Tensor.empty(2, @B, @C)",
    "Tensor.empty(@A, @B, dtype=@T).sum(1)",
    "Tensor.empty(@A, @B, dtype=@T).max(0)",
    "Tensor.empty(@A, @B, @C, dtype=@T).sum((0, 2))",
    "Tensor.empty(@A, @B, dtype=@T).min()",
    "x = Tensor.empty(@A, @B, dtype=@T); x.sum(1) + x.max(1)",
    "Tensor.empty(@A, @B).sum(1) * Tensor.empty(@A, @C).prod(1)",
    "(Tensor.empty(@A, @B) > 0.9).max(1)",
    "Tensor.empty(@A, @B, dtype=dtypes.bool) & (Tensor.empty(@A, @B) < 0)",
    "Tensor.empty(1, 2, @A, @B).conv2d(Tensor.empty(4, 2, 3, 3), padding=1).relu()",
    "Tensor.empty(1, 1, @A, 4 * @B).conv2d(Tensor.empty(2, 1, 3, 4), padding=(1, @C), stride=2)",
    "Tensor.empty(1, 2, @A, @B, dtype=@T).max_pool2d(kernel_size=3, stride=2, padding=1)",
    "Tensor.empty(@A, @B, dtype=@T).cumsum(1)",
    "Tensor.empty(@A, @B, dtype=@T).triu(1)",
    "Tensor.empty(@A, @B)[Tensor([1, 0, 1, 1])]",
    "a = Tensor.empty(@A, @B); a.assign((Tensor.empty(@A, @B) > 0).where(a * 2, a))",
    "n = Variable('n', 0, @B).bind(@B // 2); Tensor.empty(@A, @B, dtype=@T)[:, :n].sum(1)",
    "n = Variable('n', 1, @B).bind(@B - 1); Tensor.empty(@A, @B, dtype=@T)[:, :n] * 2",
};

#define PICK(random, array) (array)[g_rand_int_range(random, 0, G_N_ELEMENTS(array))]

typedef const char *const Sizes[10];

static Sizes small = {"2", "3", "4", "4", "5", "6", "8", "8", "12", "16"};
/* Enough for ragged tiles, packing and threads. */
static Sizes large = {"2", "3", "7", "14", "16", "33", "48", "64", "70", "129"};

static char *draw_kernel(GRand *random, Sizes *from) {
  static const char *const types[] = {"dtypes.float32", "dtypes.float32", "dtypes.float32",
                                      "dtypes.half",    "dtypes.int32",   "dtypes.uint8",
                                      "dtypes.float64", "dtypes.bfloat16"};
  GString *kernel = g_string_new(PICK(random, templates));
  g_string_replace(kernel, "@A", PICK(random, *from), 0);
  g_string_replace(kernel, "@B", PICK(random, *from), 0);
  g_string_replace(kernel, "@C", PICK(random, *from), 0);
  g_string_replace(kernel, "@T", PICK(random, types), 0);
  return g_string_free(kernel, FALSE);
}

static Option draw_option(GRand *random) {
  static const gint64 amounts[] = {0, 0, 1, 2, 2, 3, 4, 4, 8};
  Option option = {(OptionKind)g_rand_int_range(random, 0, N_OPTION_KINDS)};
  option.axis = (guint)g_rand_int_range(random, 0, option.kind == OPTION_TC ? 1 : 4);
  option.amount = PICK(random, amounts);
  return option;
}

/* `flags`, and a list that fits the first kernel. */
static char *draw_options(GRand *random, const char *kernel, const char *flags) {
  g_autofree char *stopped = g_strconcat(flags, " --stop-after loops", NULL);
  g_autoptr(Compilation) compilation = test_compile(kernel, stopped);
  const Program *program = compilation->program;
  g_autoptr(Plan) plan =
      plan_start(program->store, program->target, program_kernel(program, 0)->graph);
  guint wanted = nest_is_plain(plan->nest) ? (guint)g_rand_int_range(random, 1, 7) : 0;
  for (guint attempt = 0; attempt < 60 && plan->options->len < wanted; attempt++)
    plan_add(plan, draw_option(random), NULL);
  g_autofree char *list = options_format(plan->options, plan->options->len);
  return g_strdup_printf("%s --opt 0=%s", flags, list);
}

static char *draw_flags(GRand *random) {
  static const char *const extras[] = {"", "", "", "", " --scalarize", " --decompose"};
  guint count = 0;
  const Target *all = targets(&count);
  /* The first two have the most to go wrong, with masks and whole vectors. */
  const Target *target =
      &all[g_rand_int_range(random, 0, g_rand_int_range(random, 0, 4) == 0 ? 2 : (gint32)count)];
  return g_strdup_printf("--target %s%s", target->name, PICK(random, extras));
}

TEST("/lower/property/any options keep the result at every pass boundary") {
  g_autoptr(GRand) random = test_random();
  for (guint round = 0; round < test_rounds(100); round++) {
    g_autofree char *kernel = draw_kernel(random, &small);
    g_autofree char *flags = draw_flags(random);
    g_autofree char *options = draw_options(random, kernel, flags);
    assert_lowers(kernel, options);
  }
}

TEST("/lower/property/auto keeps the result, and its list gives the same program") {
  g_autoptr(GRand) random = test_random();
  for (guint round = 0; round < test_rounds(25); round++) {
    g_autofree char *kernel = draw_kernel(random, &large);
    g_autofree char *flags = draw_flags(random);
    g_autoptr(Compilation) chosen = check_program(kernel, flags);
    const Kernel *first = program_kernel(chosen->program, 0);
    g_autofree char *options = g_strdup_printf("%s --opt 0=%s", flags, first->options);
    g_autoptr(Compilation) listed = test_compile(kernel, options);
    g_assert_cmphex(program_kernel(listed->program, 0)->graph->hash, ==, first->graph->hash);
  }
}

/* Each has enough elements for its statistics to join its kernel. Some options compute those again
 * for each output, which only `short_rows` can afford. */
static char *draw_rows(GRand *random, gboolean short_rows) {
  static const char *const results[] = {
      "x.softmax()",
      "x.log_softmax()",
      "x.layernorm() * Tensor.empty(x.shape[-1]) + 1",
      "x * (x.square().mean(-1, keepdim=True) + 1).rsqrt()",
      "(x + Tensor.empty(x.shape[-1])).softmax().half()",
      "x.int() - x.int().max(-1, keepdim=True)",
      "x.assign(x.softmax())",
  };
  static const char *const shapes[] = {"2048, 32", "1400, 47", "3, 171, 128", "67, 1001",
                                       "16, 5003"};
  const char *shape = short_rows ? shapes[g_rand_boolean(random)] : PICK(random, shapes);
  return g_strdup_printf("x = Tensor.empty(%s) * 9\nout = %s", shape, PICK(random, results));
}

TEST("/lower/property/a kernel that reduces its own rows keeps the result") {
  static const char *const targets[] = {"--target cpu-avx512", "--target cpu-avx2",
                                        "--target cpu-neon"};
  g_autoptr(GRand) random = test_random();
  guint fused = 0;
  for (guint round = 0; round < test_rounds(4); round++) {
    gboolean is_auto = round % 2 == 0;
    g_autofree char *kernel = draw_rows(random, !is_auto);
    const char *flags = PICK(random, targets);
    g_autofree char *options = is_auto ? g_strdup(flags) : draw_options(random, kernel, flags);
    g_autoptr(Compilation) compilation = check_program(kernel, options);
    fused += test_count_firings(compilation->trace, "fuse_row_statistics");
  }
  g_assert_cmpuint(fused, >, test_rounds(4) / 2);
}
