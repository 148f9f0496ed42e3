/* What only GPUs have, on the emulator and on OpenCL, and the emulator's checks. */
#include "backends/emulator/warp.h"
#include "core/base/error.h"
#include "tests/backends/support.h"

#define OUT4 "buffer \"out\" literal int32 (4) 0 0 0 0; output 0 (4)\n"
#define FOUR_THREADS                                     \
  "%out = DEFINE_GLOBAL : global<int32> slot=0 size=4\n" \
  "%l = SPECIAL(%4) : int32 axis=local dim=0; %to = INDEX(%out, %l) : global<int32>\n"
/* Each thread writes its number, and after `barrier` reads that of the opposite thread. */
#define EXCHANGE(barrier)                                                                    \
  OUT4 FOUR_THREADS                                                                          \
      "%shared = DEFINE_LOCAL : local<int32> id=0 size=4\n"                                  \
      "%mine = INDEX(%shared, %l) : local<int32>; %give = STORE(%mine, %l) : void\n" barrier \
      "%other = XOR(%l, %3) : int32; %theirs = INDEX(%shared, %other) : local<int32>\n"      \
      "%got = LOAD(%theirs) : int32; %put = STORE(%to, %got) : void"

static void assert_gpu_gives(const char *target, const char *text, const char *expected) {
  g_autoptr(Program) program = linear_program(target, text);
  g_autofree char *emulated = run_to_text(backend_find("interp", NULL), program, TRUE);
  g_assert_cmpstr(emulated, ==, expected);
  const Backend *opencl = backend_or_skip("opencl");
  g_autofree char *real = opencl != NULL ? run_to_text(opencl, program, FALSE) : NULL;
  if (opencl != NULL)
    g_assert_cmpstr(real, ==, expected);
}

static char *fault_of(const char *target, const char *text) {
  g_autoptr(Program) program = linear_program(target, text);
  g_autoptr(Memory) memory = seeded_memory(program);
  g_autoptr(GError) error = NULL;
  g_assert_false(
      backend_run_once(backend_find("interp", NULL), program, &(BuildOptions){0}, memory, &error));
  g_assert_error(error, UOPVIZ_ERROR, ERROR_RUN);
  return g_strdup(error->message);
}

static void assert_faults(const char *target, const char *text, const char *cause) {
  g_autofree char *message = fault_of(target, text);
  assert_contains(message, cause);
}

TEST("/backends/work-groups/each-thread-has-its-own-count") {
  assert_gpu_gives("opencl",
                   OUT4 FOUR_THREADS
                   "%high = CMPLT(%1, %l) : bool; %turns = CAST(%high) : int32\n"
                   "%once = RANGE(%turns) : int32 id=0 axis=if; %put = STORE(%to, %7) : void\n"
                   "%end = END(%put, %once) : void",
                   "0 0 7 7");
  assert_gpu_gives(
      "opencl",
      OUT4 FOUR_THREADS
      "%i = RANGE(%l) : int32 id=0 axis=loop; %j = RANGE(%i) : int32 id=1 axis=loop\n"
      "%old = LOAD(%to) : int32; %new = ADD(%old, %1) : int32; %put = STORE(%to, %new) : void\n"
      "%inner = END(%put, %j) : void; %outer = END(%inner, %i) : void",
      "0 0 1 3");
}

TEST("/backends/work-groups/barrier") {
  assert_gpu_gives("opencl", EXCHANGE("%wait = BARRIER(%give) : void\n"), "3 2 1 0");
}

TEST("/backends/work-groups/dims") {
  assert_gpu_gives(
      "opencl",
      "%out = DEFINE_GLOBAL : global<int32> slot=0 size=12\n"
      "%g = SPECIAL(%2) : int32 axis=global dim=2; %x = SPECIAL(%3) : int32 axis=local dim=0\n"
      "%y = SPECIAL(%2) : int32 axis=local dim=1; %row = MULACC(%g, %2, %y) : int32\n"
      "%at = MULACC(%row, %3, %x) : int32; %value = MULACC(%row, %10, %x) : int32\n"
      "%to = INDEX(%out, %at) : global<int32>; %put = STORE(%to, %value) : void",
      "0 1 2 10 11 12 20 21 22 30 31 32");
}

/* Shifts a two-by-two image right and down. A column past the edge is not the next row. */
TEST("/backends/work-groups/images") {
  assert_gpu_gives(
      "opencl-image",
      "buffer \"out\" result float32 (16); output 0 (16)\n"
      "buffer \"in\" literal float32 (16) 1 2 3 4 5 5 5 5 6 6 6 6 7 7 7 7\n"
      "%out = DEFINE_GLOBAL : image<float32> slot=0 size=16 columns=2\n"
      "%in = DEFINE_GLOBAL : image<float32> slot=1 size=16 columns=2; %back = CONST : int32 -1\n"
      "%x = SPECIAL(%2) : int32 axis=global dim=0; %y = SPECIAL(%2) : int32 axis=global dim=1\n"
      "%u = ADD(%x, %1) : int32; %v = ADD(%y, %back) : int32; %uv = VECTORIZE(%u, %v) : int32x2\n"
      "%from = INDEX(%in, %uv) : image<float32x4>; %pixel = LOAD(%from) : float32x4\n"
      "%xy = VECTORIZE(%x, %y) : int32x2; %to = INDEX(%out, %xy) : image<float32x4>\n"
      "%put = STORE(%to, %pixel) : void",
      "0.0 0.0 0.0 0.0 0.0 0.0 0.0 0.0 5.0 5.0 5.0 5.0 0.0 0.0 0.0 0.0");
}

TEST("/backends/emulator/out-of-bounds-names-the-indices") {
  g_autofree char *message = fault_of(
      "opencl", OUT4 FOUR_THREADS
      "%i = RANGE(%3) : int32 id=0 axis=loop; %at = MUL(%l, %i) : int32\n"
      "%p = INDEX(%out, %at) : global<int32>; %put = STORE(%p, %1) : void; %end = END(%put, %i) : void");
  assert_contains(
      message, "instruction %23 (STORE): out of bounds: it writes element 4 of the buffer 'out'");
  assert_contains(message, "(%18) = 2");
  assert_contains(message, "(%20) = 2");
}

TEST("/backends/emulator/uninitialised") {
  assert_faults(
      "opencl",
      OUT4 FOUR_THREADS
      "%reg = DEFINE_REG : reg<int32> id=3 size=1; %first = CMPLT(%l, %1) : bool\n"
      "%p = INDEX(%reg, %0, %first) : reg<int32>; %put = STORE(%p, %1) : void; %got = LOAD(%reg) : int32",
      "uninitialised memory: it reads element 0 of register 3");
  assert_faults("opencl",
                "buffer \"out\" result int32 (4); output 0 (4)\n" FOUR_THREADS
                "%got = LOAD(%to) : int32",
                "uninitialised memory: it reads element 0 of the buffer 'out'");
}

TEST("/backends/emulator/what-lockstep-would-hide") {
  assert_faults("opencl", EXCHANGE(""), "no barrier");
  assert_faults("opencl",
                OUT4 FOUR_THREADS
                "%low = CMPLT(%l, %3) : bool; %if = IF(%low) : void; %wait = BARRIER : void\n"
                "%end = ENDIF(%wait, %if) : void",
                "only 3 of the work-group's 4 threads");
  assert_faults("cuda",
                OUT4 FOUR_THREADS
                "%a = CONST : float16x8 1; %b = CONST : float16x4 1; %c = CONST : float32x4 0\n"
                "%d = WMMA(%a, %b, %c) : float32x4 name=\"cuda_16x8x16_f16_f32\"",
                "all 32 threads of a warp");
  assert_faults(
      "cuda", OUT4 FOUR_THREADS "%wide = CAST(%to) : global<int32x2>; %got = LOAD(%wide) : int32x2",
      "misaligned");
}

TEST("/backends/emulator/lists-values") {
  g_autoptr(Program) program = linear_program(
      "opencl", OUT4 FOUR_THREADS
      "%high = CMPLT(%1, %l) : bool; %if = IF(%high) : void; %pair = VECTORIZE(%l, %7) : int32x2\n"
      "%end = ENDIF(%pair, %if) : void");
  g_autoptr(Memory) memory = seeded_memory(program);
  g_autoptr(GString) log = g_string_new(NULL);
  g_assert_true(backend_run_once(backend_find("interp", NULL), program,
                                 &(BuildOptions){.value_log = log}, memory, NULL));
  assert_contains(log->str, "False False True True\n");
  assert_contains(log->str, " - - (2, 7) (3, 7)\n");
}

/* The emulator's formulas and the lowering's tables were written apart. */
TEST("/backends/emulator/layouts-agree-with-the-tables") {
  guint count = 0;
  const TensorCore *cores = tensor_cores(&count);
  for (const TensorCore *core = cores; core < cores + count; core++)
    for (WmmaOperand operand = 0; operand < N_OPERANDS; operand++)
      for (guint outer = 0; outer < (operand == OPERAND_B ? core->n : core->m); outer++)
        for (guint inner = 0; inner < (operand == OPERAND_C ? core->n : core->k); inner++) {
          Place place = warp_place(core, operand, outer, inner);
          g_assert_cmpuint(place.thread, <, core->threads);
          g_assert_cmpuint(place.element, <, tensor_core_elements(core, operand));
          TilePosition position = tensor_core_position(core, operand, place.thread, place.element);
          g_assert_cmpuint(operand == OPERAND_B ? position.n : position.m, ==, outer);
          g_assert_cmpuint(operand == OPERAND_C ? position.n : position.k, ==, inner);
        }
}
