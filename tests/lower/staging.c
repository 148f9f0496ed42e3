/* `stage` among random other options, on products of every kind. */
#include "core/compiler/lower/opt/plan.h"
#include "tests/lower/check.h"

/* @A, @B and @C stand for sizes, and @T for a type. */
static const char *const templates[] = {
    "Tensor.empty(@A, @B, dtype=@T) @ Tensor.empty(@B, @C, dtype=@T)",
    "Tensor.empty(@B, @A, dtype=@T).T @ Tensor.empty(@C, @B, dtype=@T).T",
    "Tensor.empty(2, @A, @B).exp2() @ Tensor.empty(2, @B, @C).flip(1)",
    "Tensor.empty(@A, @B, dtype=@T).cast(dtypes.float32) @ Tensor.empty(@B)",
    "Tensor.empty(@A + 1, @B)[Tensor([1, 0, 2, 1])] @ Tensor.empty(@B, @C)",
    "Tensor.empty(1, @B, 3, @A).conv2d(Tensor.empty(@C, @B, 2, 3), padding=1).relu()",
    "Tensor.empty(2, 4, 5, @A).conv2d(Tensor.empty(4, 2, 3, 2), stride=2, groups=2)",
    "x = Tensor.empty(@A, @B); x @ x.T",
    "x = Tensor.empty(@A, @B); x @ Tensor.empty(@B, 4) + x.max(1, keepdim=True)",
    "x = Tensor.empty(4, @B); x @ Tensor.empty(@B, 4) * (x @ Tensor.empty(@B, 4))",
    "(Tensor.empty(@A, 3, @B) @ Tensor.empty(@B, @C)).max(1)",
    "c = Tensor.empty(@A, @C); c.assign(c + Tensor.empty(@A, @B) @ Tensor.empty(@B, @C))",
    "((Tensor.empty(@A, 1, @B) > 0.5) & (Tensor.empty(1, @C, @B) > 0.5)).sum(2, dtype=dtypes.bool)",
    "n = Variable('n', 0, @B).bind(@B - 1); Tensor.empty(@A, @B)[:, :n] @ Tensor.empty(@B, @C)[:n]",
    "n = Variable('n', 1, @A).bind(@A - 1); Tensor.empty(@A, @B)[:n] @ Tensor.empty(@B, @C)",
};

#define PICK(random, array) (array)[g_rand_int_range(random, 0, G_N_ELEMENTS(array))]

static char *draw_kernel(GRand *random) {
  static const char *const sizes[] = {"2", "3", "4", "4", "6", "7", "8", "8"};
  static const char *const types[] = {"dtypes.float32", "dtypes.half", "dtypes.int8",
                                      "dtypes.bfloat16"};
  GString *kernel = g_string_new(PICK(random, templates));
  g_string_replace(kernel, "@A", PICK(random, sizes), 0);
  g_string_replace(kernel, "@B", PICK(random, sizes), 0);
  g_string_replace(kernel, "@C", PICK(random, sizes), 0);
  g_string_replace(kernel, "@T", PICK(random, types), 0);
  return g_string_free(kernel, FALSE);
}

/* N_OPTION_KINDS stands for any. */
static void add_some(GRand *random, Plan *plan, OptionKind kind, gint most) {
  static const gint64 amounts[] = {0, 1, 2, 2, 3, 4, 4};
  guint wanted = plan->options->len + (guint)g_rand_int_range(random, 1, most + 1);
  for (guint attempt = 0; attempt < 20 && plan->options->len < wanted; attempt++) {
    OptionKind drawn =
        kind != N_OPTION_KINDS ? kind : (OptionKind)g_rand_int_range(random, 0, N_OPTION_KINDS);
    plan_add(plan, (Option){drawn, (guint)g_rand_int_range(random, 0, 4), PICK(random, amounts)},
             NULL);
  }
}

static char *draw_options(GRand *random, const char *kernel) {
  static const char *const names[] = {"opencl", "opencl-image", "cuda", "vulkan"};
  const char *target = PICK(random, names);
  g_autofree char *stopped = g_strdup_printf("--target %s --stop-after loops", target);
  g_autoptr(Compilation) compilation = test_compile(kernel, stopped);
  const Program *program = compilation->program;
  g_autoptr(Plan) plan =
      plan_start(program->store, program->target, program_kernel(program, 0)->graph);
  add_some(random, plan, N_OPTION_KINDS, 3);
  add_some(random, plan, OPTION_LOCAL, 3);
  add_some(random, plan, OPTION_STAGE, 1);
  add_some(random, plan, N_OPTION_KINDS, 2);
  g_autofree char *list = options_format(plan->options, plan->options->len);
  return g_strdup_printf("--target %s --opt 0=%s", target, list);
}

TEST("/lower/property/staging keeps the result at every pass boundary") {
  g_autoptr(GRand) random = test_random();
  for (guint staged = 0; staged < test_rounds(40);) {
    g_autofree char *kernel = draw_kernel(random);
    g_autofree char *options = draw_options(random, kernel);
    if (strstr(options, "stage") != NULL) {
      assert_lowers(kernel, options);
      staged++;
    }
  }
}
