/* A kernel that is not trusted stays inside its buffers, whatever it tries. */
#include "core/base/error.h"
#include "tests/backends/support.h"

#define BUFFERS                                                           \
  "buffer \"out\" literal int32 (8) 9 9 9 9 9 9 9 9; output 0 (8)\n"      \
  "buffer \"in\" literal int64 (4) -1 2 4611686018427387904 -400000000\n" \
  "%out = DEFINE_GLOBAL : global<int32> slot=0 size=8\n"                  \
  "%in = DEFINE_GLOBAL : global<int64> slot=1 size=4\n"
/* Runs the rest with %at as each of the input's values. */
#define EACH_OFFSET                                                                         \
  BUFFERS "%i = RANGE(%4) : int32 id=0 axis=loop; %from = INDEX(%in, %i) : global<int64>\n" \
          "%at = LOAD(%from) : int64\n"

static void assert_confined(const Backend *backend, const char *text, const char *expected) {
  g_autoptr(Program) program = linear_program(backend->default_target, text);
  if (g_str_equal(backend->name, "interp")) {
    g_autoptr(Memory) memory = seeded_memory(program);
    g_autoptr(GError) error = NULL;
    g_assert_false(backend_run_once(backend, program, &(BuildOptions){0}, memory, &error));
    assert_contains(error->message, "out of bounds");
    return;
  }
  g_autofree char *result = run_to_text(backend, program, FALSE);
  g_assert_cmpstr(result, ==, expected);
}

BACKEND_TEST("/backends/trust/stores", stores) {
  assert_confined(backend,
                  EACH_OFFSET
                  "%to = INDEX(%out, %at) : global<int32>; %put = STORE(%to, %1) : void\n"
                  /* This one starts inside the buffer and ends outside it. */
                  "%edge = INDEX(%out, %4) : global<int32>; %wide = CAST(%edge) : global<int32x8>\n"
                  "%zeros = CONST : int32x8 0; %over = STORE(%wide, %zeros) : void\n"
                  "%end = END(%over, %i) : void",
                  "9 9 1 9 9 9 9 9");
}

BACKEND_TEST("/backends/trust/loads-and-registers", loads) {
  assert_confined(
      backend,
      EACH_OFFSET
      "%reg = DEFINE_REG : reg<int32x2> id=0 size=3; %pair = VECTORIZE(%5, %6) : int32x2\n"
      "%slot = INDEX(%reg, %at) : reg<int32x2>; %keep = STORE(%slot, %pair) : void\n"
      "%kept = LOAD(%slot) : int32x2; %start = MUL(%i, %2) : int32\n"
      "%to = INDEX(%out, %start) : global<int32>; %wide = CAST(%to) : global<int32x2>\n"
      "%put = STORE(%wide, %kept) : void; %end = END(%put, %i) : void",
      "0 0 5 6 0 0 0 0");
}

HOST_BACKEND_TEST("/backends/trust/masks", masks) {
  assert_confined(
      backend,
      EACH_OFFSET
      "%all = CONST : boolx2 True; %pair = VECTORIZE(%5, %6) : int32x2\n"
      "%to = INDEX(%out, %at, %all) : global<int32x2>; %put = STORE(%to, %pair) : void\n"
      "%end = END(%put, %i) : void",
      "6 9 5 6 9 9 9 9");
}

/* Its offset wraps around, and would be in bounds if it did not. */
HOST_BACKEND_TEST("/backends/trust/wrapping", wrapping) {
  assert_confined(
      backend,
      BUFFERS
      "%i = RANGE(%2) : int32 id=0 axis=loop; %top = CONST : int32 2147483647\n"
      "%sum = ADD(%i, %top) : int32; %big = CONST : int32 1073741824; %at = CDIV(%sum, %big) : int32\n"
      "%to = INDEX(%out, %at) : global<int32>; %put = STORE(%to, %1) : void\n"
      "%end = END(%put, %i) : void",
      "9 1 9 9 9 9 9 9");
}

BACKEND_TEST("/backends/trust/claims-are-checked", claims) {
  g_autoptr(Program) program =
      linear_program(backend->default_target, "variable \"n\" 0 7 = 1\n" BUFFERS
                                              "%n = DEFINE_VAR : int32 name=\"n\" min=0 max=7");
  g_autoptr(Memory) memory = seeded_memory(program);
  static const char *const causes[] = {"every value of the variable 'n'", "for one of int64",
                                       "claims 8 elements of the buffer 'out', which has 7",
                                       "slot 0"};
  for (guint i = 0; i < G_N_ELEMENTS(causes); i++) {
    if (i == 0)
      ((VariableInfo *)program->variables->pdata[0])->max = 8;
    else if (i == 1)
      program_buffer(program, 1)->type = TYPE_INT32;
    else if (i == 2)
      program_buffer(program, 0)->shape[0] = 7;
    else
      g_ptr_array_set_size(program->buffers, 0);
    g_autoptr(GError) error = NULL;
    g_assert_false(
        backend_run_once(backend, program, &(BuildOptions){.trusted = TRUE}, memory, &error));
    g_assert_error(error, UOPVIZ_ERROR, ERROR_COMPILE);
    assert_contains(error->message, causes[i]);
  }
}
