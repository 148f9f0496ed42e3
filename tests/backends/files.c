/* What --emit writes for several kernels is one file that the language's own tools accept. */
#include "tests/backends/support.h"
#include "tests/support/sandbox.h"

/* Its three kernels share helpers, intrinsics and constants, and two have gated loads. */
#define THREE_KERNELS                                       \
  "a = Tensor.empty(16, 67)\n"                              \
  "b = a.pad(((1, 1), (0, 0))).exp().sum(1).contiguous()\n" \
  "c = (b.pad(((2, 1),)).exp() + 1).contiguous()\n"         \
  "out = c.exp().max()\n"

/* `judge` is a command that reads the file k, and prints how many kernels it found. */
static void assert_holds_three(const char *emit, const char *tool, const char *judge) {
  if (!has_program_or_skip(tool))
    return;
  g_autoptr(Sandbox) sandbox = sandbox_new();
  sandbox_write(sandbox, "k.uop", THREE_KERNELS);
  sandbox_run(sandbox, 0, "uopviz --emit %s k.uop > k && %s %s", emit, tool, judge);
  g_assert_cmpstr(sandbox->out, ==, "3\n");
}

#define COUNT_SYMBOLS " -o k.o && nm k.o | grep -c ' T kernel'"
#define COUNT_DEFINITIONS "k -o k.bc && grep -c '^define' k"

TEST("/backends/files/c") {
  assert_holds_three("c", "cc", "-c -x c k" COUNT_SYMBOLS);
}

TEST("/backends/files/opencl") {
  assert_holds_three("opencl", "clang",
                     "-fsyntax-only -cl-std=CL1.2 -x cl k && grep -c '^kernel ' k");
}

/* Linking finds any label that was dropped with the debugging lines. */
TEST("/backends/files/assembly") {
  assert_holds_three(
      "asm", "as", "k -o k.s.o && cc -shared -Wl,-z,defs,--fatal-warnings k.s.o -lm" COUNT_SYMBOLS);
}

TEST("/backends/files/llvm") {
  assert_holds_three("llvm", LLVM_AS, COUNT_DEFINITIONS);
  assert_holds_three("llvm --target cuda", LLVM_AS, COUNT_DEFINITIONS);
}

TEST("/backends/files/ptx") {
  assert_holds_three("ptx", "ptxas",
                     "-v -O0 -arch sm_80 k -o k.o 2> log && grep -c 'Compiling entry' log");
}

/* Each choice must give the shader that the kernel gives alone. */
TEST("/backends/files/glsl") {
  if (!has_program_or_skip("glslangValidator"))
    return;
  g_autoptr(Sandbox) sandbox = sandbox_new();
  sandbox_write(sandbox, "k.uop", THREE_KERNELS);
  sandbox_run(sandbox, 0, "uopviz --emit glsl k.uop > all.comp && glslangValidator -V all.comp");
  for (guint i = 0; i < 3; i++)
    sandbox_run(sandbox, 0,
                "uopviz --emit glsl k.uop --kernel %u > one.comp && "
                "glslangValidator -V one.comp -o one.spv && "
                "glslangValidator -V -DKERNEL=%u all.comp -o all.spv && cmp one.spv all.spv",
                i, i);
}

/* With no bound, ptxas gives each thread of this tile more than the 64 registers that there are. */
TEST("/backends/ptx/a-full-block-fits-its-registers") {
  enum { THREADS = 1024, REGISTERS = 65536 };
  if (!has_program_or_skip("ptxas"))
    return;
  g_autoptr(Sandbox) sandbox = sandbox_new();
  sandbox_write(sandbox, "k.uop", "out = Tensor.empty(512, 64) @ Tensor.empty(64, 512)\n");
  sandbox_run(
      sandbox, 0,
      "uopviz --emit ptx k.uop --opt upcast:0:8,upcast:1:8,local:0:32,local:1:32 > k && "
      "grep -v maxntid k > unbounded && for file in k unbounded; do "
      "ptxas -v -arch sm_80 $file -o k.o 2>&1 | sed -n 's/.*Used \\([0-9]*\\) reg.*/\\1/p'; done");
  char *rest = NULL;
  guint64 bounded = g_ascii_strtoull(sandbox->out, &rest, 10);
  g_assert_cmpuint(bounded * THREADS, <=, REGISTERS);
  g_assert_cmpuint(g_ascii_strtoull(rest, NULL, 10) * THREADS, >, REGISTERS);
}
