/* Generated text, judged by other people's compilers. */
#include "backends/runtime/system.h"
#include "core/base/error.h"
#include "core/base/file.h"
#include "core/eval/eval.h"
#include "core/ir/tensor_core.h"
#include "tests/backends/support.h"
#include "tests/support/kernel.h"

#define MATMUL "a = Tensor.empty(32, 32)\nb = Tensor.empty(32, 32)\nout = a @ b\n"
#define CONVOLUTION \
  "x = Tensor.empty(1, 4, 8, 8)\nw = Tensor.empty(4, 4, 3, 3)\nout = x.conv2d(w, padding=1).relu()\n"

static Listing *render(const char *language, const Program *program, guint kernel) {
  g_autoptr(GError) error = NULL;
  Listing *listing = language_render(language_find(language, NULL), program, kernel, &error);
  if (g_error_matches(error, UOPVIZ_ERROR, ERROR_UNAVAILABLE) && g_str_equal(language, "nir"))
    g_test_skip(error->message);
  else
    g_assert_no_error(error);
  return listing;
}

static void assert_compiles(const char *const *command, const Listing *listing) {
  g_autoptr(GError) error = NULL;
  g_autoptr(GBytes) output = system_compile(command, listing->text->str, &error);
  g_assert_no_error(error);
  g_assert_cmpuint(g_bytes_get_size(output), >, 0);
}

static void assert_assembles(const Listing *ptx, const char *architecture) {
  assert_compiles((const char *const[]){"ptxas", "-O0", "-arch", architecture, "-", NULL}, ptx);
}

static void assert_example_assembles(const char *name) {
  g_autofree char *path = g_strconcat("examples/", name, NULL);
  g_autoptr(GBytes) text = data_file_read(path);
  g_autoptr(Compilation) compilation = test_compile(g_bytes_get_data(text, NULL), "--target cuda");
  g_test_message("%s", path);
  for (guint kernel = 0; kernel < compilation->program->kernels->len; kernel++) {
    g_autoptr(Listing) ptx = render("ptx", compilation->program, kernel);
    assert_assembles(ptx, "sm_80");
    assert_assembles(ptx, "sm_90");
  }
}

TEST("/backends/ptx/examples-assemble") {
  g_auto(GStrv) names = data_folder_list("examples");
  g_assert_nonnull(names[0]);
  for (char **name = names; *name != NULL && has_program_or_skip("ptxas"); name++)
    assert_example_assembles(*name);
}

TEST("/backends/ptx/every-tensor-core-assembles") {
  guint count = 0;
  const TensorCore *cores = tensor_cores(&count);
  for (const TensorCore *core = cores; core < cores + count; core++) {
    if (!g_str_equal(core->family, "cuda") || !has_program_or_skip("ptxas"))
      continue;
    g_autoptr(GString) text = g_string_new(NULL);
    g_autofree char *type = NULL;
    for (WmmaOperand operand = 0; operand < N_OPERANDS; operand++) {
      ScalarType scalar = operand == OPERAND_C ? core->output : core->input;
      g_free(type);
      type = dtype_to_string(dtype_vector(scalar, tensor_core_elements(core, operand)));
      g_string_append_printf(text, "%%g%d = DEFINE_GLOBAL : global<%s> slot=%d size=16\n", operand,
                             scalar_name(scalar), operand);
      g_string_append_printf(text, "%%p%d = CAST(%%g%d) : global<%s>\n", operand, operand, type);
      g_string_append_printf(text, "%%v%d = LOAD(%%p%d) : %s\n", operand, operand, type);
    }
    g_string_append_printf(
        text, "%%d = WMMA(%%v0, %%v1, %%v2) : %s name=\"%s\"; %%s = STORE(%%p2, %%d) : void", type,
        core->name);
    g_autoptr(Program) program = linear_program("cuda", text->str);
    g_autoptr(Listing) ptx = render("ptx", program, 0);
    assert_contains(ptx->text->str, "mma.sync.aligned.m16n8k");
    assert_assembles(ptx, "sm_90");
  }
}

static void check_glsl(const Listing *listing) {
  assert_compiles((const char *const[]){"glslangValidator", "-V", "--stdin", "-S", "comp", NULL},
                  listing);
}

TEST("/backends/glsl/shared-memory-and-variables-compile") {
  g_autoptr(Compilation) compilation =
      test_compile("n = Variable(\"n\", 1, 4)\nout = Tensor.empty(4, 256)[:n].sum(1)\n",
                   "--target vulkan --opt group:0:16");
  g_autoptr(Listing) listing = render("glsl", compilation->program, 0);
  assert_contains(listing->text->str, "shared float");
  assert_contains(listing->text->str, "push_constant");
  if (has_program_or_skip("glslangValidator"))
    check_glsl(listing);
}

/* No back end here runs these two, so this is as far as their arithmetic can be checked. */
TEST("/backends/glsl/every-op-compiles") {
  g_autoptr(Program) program = program_of_every_op("vulkan");
  g_autoptr(Listing) listing = render("glsl", program, 0);
  if (has_program_or_skip("glslangValidator"))
    check_glsl(listing);
}

TEST("/backends/ptx/every-op-assembles") {
  g_autoptr(Program) program = program_of_every_op("cuda");
  g_autoptr(Listing) listing = render("ptx", program, 0);
  if (has_program_or_skip("ptxas"))
    assert_assembles(listing, "sm_80");
}

TEST("/backends/nir/matmul-and-convolution") {
  static const char *const kernels[] = {MATMUL, CONVOLUTION};
  for (guint i = 0; i < G_N_ELEMENTS(kernels); i++) {
    g_autoptr(Compilation) compilation = test_compile(kernels[i], "--target vulkan");
    g_autoptr(Listing) nir = render("nir", compilation->program, 0);
    if (nir == NULL)
      return;
    assert_contains(nir->text->str, "MESA_SHADER_COMPUTE");
    assert_contains(nir->text->str, "ffma");
    assert_contains(nir->text->str, "store_ssbo");
  }
}

/* Each line that has `word` must come from `op`, and some line must have it. */
static void assert_linked(const char *language, const char *word, Op op) {
  g_autofree char *options =
      g_strconcat("--target ", language_find(language, NULL)->default_target, NULL);
  g_autoptr(Compilation) compilation = test_compile("out = Tensor.empty(64).sqrt()\n", options);
  Node *linear = program_kernel(compilation->program, 0)->graph;
  g_autoptr(Listing) listing = render(language, compilation->program, 0);
  g_auto(GStrv) lines = g_strsplit(listing->text->str, "\n", -1);
  g_assert_cmpuint(g_strv_length(lines), ==, listing->origins->len + 1);
  guint linked = 0;
  for (guint i = 0; i < listing->origins->len; i++) {
    gint origin = g_array_index(listing->origins, gint, i);
    g_assert_cmpint(origin, <, (gint)linear->n_src);
    if (origin != NO_ORIGIN && strstr(lines[i], word) != NULL) {
      g_assert_cmpstr(op_name(linear->src[origin]->op), ==, op_name(op));
      linked++;
    }
  }
  g_assert_cmpuint(linked, >, 0);
}

TEST("/backends/listings/lines-know-their-instructions") {
  static const char *const languages[] = {"llvm", "asm", "c", "opencl", "ptx", "glsl"};
  assert_linked("linear", "SQRT", OP_SQRT);
  for (guint i = 0; i < G_N_ELEMENTS(languages); i++)
    assert_linked(languages[i], "sqrt", OP_SQRT);
}

TEST("/backends/c/inputs-are-const") {
  g_autoptr(Compilation) compilation = test_compile(MATMUL, "");
  g_autoptr(Listing) listing = render("c", compilation->program, 0);
  g_assert_true(
      g_regex_match_simple("const float \\*restrict \\w+_a\\b", listing->text->str, 0, 0));
  g_assert_true(g_regex_match_simple("  float \\*restrict", listing->text->str, 0, 0));
}

/* `feature` shows in the source that the kernel takes the path under test. */
static void assert_right_on_opencl(const char *kernel, const char *options, const char *feature) {
  const Backend *opencl = backend_or_skip("opencl");
  if (opencl == NULL)
    return;
  g_autoptr(Compilation) compilation = test_compile(kernel, options);
  const Program *program = compilation->program;
  g_autoptr(Listing) listing = render("opencl", program, 0);
  assert_contains(listing->text->str, feature);
  g_autoptr(Memory) inputs = seeded_memory(program);
  g_autoptr(GError) error = NULL;
  g_autoptr(Measurement) measurement =
      measure(opencl, program, inputs, &(MeasureOptions){{.trusted = TRUE}, .repeats = 1}, &error);
  g_assert_no_error(error);
  Agreement agreement;
  Accuracy accuracy = opencl->accuracy();
  g_assert_true(eval_check_within((Errors){TRUE, .device = &accuracy}, program, inputs,
                                  measurement->result, &agreement, NULL, NULL));
  g_assert_true(agreement.agrees);
  g_assert_false(agreement_is_empty(&agreement));
}

TEST("/backends/opencl/local-memory-reduction") {
  assert_right_on_opencl("out = Tensor.empty(4, 256).sum(1)\n", "--target opencl --opt group:0:16",
                         "barrier(");
}

TEST("/backends/opencl/image-convolution") {
  assert_right_on_opencl(CONVOLUTION, "--target opencl-image", "read_imagef(");
}
