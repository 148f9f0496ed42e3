/* Loops, gates, lanes and memory, on every back end. */
#include "tests/backends/support.h"

#define OUT8 "buffer \"out\" literal int32 (8) 9 9 9 9 9 9 9 9; output 0 (8)\n"
#define DEFINE_OUT8 "%out = DEFINE_GLOBAL : global<int32> slot=0 size=8\n"
#define IN8 "buffer \"in\" literal int32 (8) 10 11 12 13 14 15 16 17\n"
#define DEFINE_IN8 "%in = DEFINE_GLOBAL : global<int32> slot=1 size=8\n"

/* Element i is the sum of j + 1 for j below i - 2, so the first counts are negative or zero. */
BACKEND_TEST("/backends/loops/zero-turns", zero_turns) {
  assert_linear_gives(
      backend,
      OUT8 DEFINE_OUT8
      "%reg = DEFINE_REG : reg<int32> id=0 size=1; %less = CONST : int32 -2\n"
      "%i = RANGE(%8) : int32 id=0 axis=loop\n"
      "%sum = INDEX(%reg, %0) : reg<int32>; %clear = STORE(%sum, %0) : void\n"
      "%count = ADD(%i, %less) : int32; %j = RANGE(%count) : int32 id=1 axis=reduce\n"
      "%old = LOAD(%sum) : int32; %term = ADD(%j, %1) : int32; %new = ADD(%old, %term) : int32\n"
      "%keep = STORE(%sum, %new) : void; %end = END(%keep, %j) : void\n"
      "%done = AFTER(%sum, %end) : reg<int32>; %total = LOAD(%done) : int32\n"
      "%to = INDEX(%out, %i) : global<int32>; %put = STORE(%to, %total) : void\n"
      "%all = END(%put, %i) : void",
      "0 0 0 1 3 6 10 15");
}

BACKEND_TEST("/backends/loops/empty-launch", empty_launch) {
  const Target *target = target_find(backend->default_target, NULL);
  g_autofree char *text = g_strdup_printf(
      OUT8 "variable \"n\" 0 8 = 0\n%s%%n = DEFINE_VAR : int32 name=\"n\" min=0 max=8\n"
           "%%i = SPECIAL(%%n) : int32 axis=%s dim=0\n"
           "%%to = INDEX(%%out, %%i) : global<int32>; %%put = STORE(%%to, %%n) : void",
      DEFINE_OUT8, target->has_work_groups ? "global" : "thread");
  g_autoptr(Program) program = linear_program(target->name, text);
  g_autofree char *none = run_to_text(backend, program, TRUE);
  g_assert_cmpstr(none, ==, "9 9 9 9 9 9 9 9");
  ((VariableInfo *)program->variables->pdata[0])->value = 5;
  g_autofree char *some = run_to_text(backend, program, TRUE);
  g_assert_cmpstr(some, ==, "5 5 5 5 5 9 9 9");
}

/* As a gate on the address, as an IF, and as a loop of one turn or none. */
BACKEND_TEST("/backends/gates/stores", gated_stores) {
  assert_linear_gives(
      backend,
      OUT8 DEFINE_OUT8
      "%i = RANGE(%16) : int32 id=0 axis=loop; %to = INDEX(%out, %i) : global<int32>\n"
      "%low = CMPLT(%i, %6) : bool; %gated = INDEX(%out, %i, %low) : global<int32>\n"
      "%a = STORE(%gated, %1) : void\n"
      "%lower = CMPLT(%i, %4) : bool; %if = IF(%lower) : void\n"
      "%b = STORE(%to, %2) : void; %endif = ENDIF(%b, %if) : void\n"
      "%lowest = CMPLT(%i, %2) : bool; %turns = CAST(%lowest) : int32\n"
      "%once = RANGE(%turns) : int32 id=1 axis=if\n"
      "%c = STORE(%to, %3) : void; %closed = END(%c, %once) : void\n"
      "%all = END(%closed, %i) : void",
      "3 3 2 2 1 1 9 9");
}

/* Where the gate is shut, the address is far outside the buffer. */
BACKEND_TEST("/backends/gates/loads", gated_loads) {
  assert_linear_gives(
      backend,
      OUT8 IN8 DEFINE_OUT8 DEFINE_IN8
      "%far = CONST : int32 400000000; %other = VCONST : int32x2 (-1,-2)\n"
      "%i = RANGE(%2) : int32 id=0 axis=loop\n"
      "%open = CMPLT(%i, %1) : bool; %at = MUL(%i, %far) : int32\n"
      "%from = INDEX(%in, %at, %open) : global<int32>; %pair = CAST(%from) : global<int32x2>\n"
      "%a = LOAD(%pair, %other) : int32x2; %b = LOAD(%pair) : int32x2; %both = CAT(%a, %b) : int32x4\n"
      "%start = MUL(%i, %4) : int32; %to = INDEX(%out, %start) : global<int32>\n"
      "%four = CAST(%to) : global<int32x4>; %put = STORE(%four, %both) : void\n"
      "%all = END(%put, %i) : void",
      "10 11 10 11 -1 -2 0 0");
}

HOST_BACKEND_TEST("/backends/gates/masks", masks) {
  g_autoptr(Program) program = linear_program(
      backend->default_target, OUT8 IN8 DEFINE_OUT8 DEFINE_IN8
      "%before = CONST : int32 -4; %other = CONST : int32x8 -1\n"
      "%upper = VCONST : boolx8 (False,False,False,False,True,True,False,True)\n"
      "%from = INDEX(%in, %before, %upper) : global<int32x8>; %got = LOAD(%from, %other) : int32x8\n"
      "%eleven = CONST : int32x8 11; %kept = CMPNE(%got, %eleven) : boolx8\n"
      "%to = INDEX(%out, %0, %kept) : global<int32x8>; %put = STORE(%to, %got) : void");
  for (gboolean trusted = FALSE; trusted <= TRUE; trusted++) {
    g_autofree char *result = run_to_text(backend, program, trusted);
    g_assert_cmpstr(result, ==, "-1 -1 -1 -1 10 9 -1 13");
  }
}

/* Lanes picked at random from vectors of odd sizes, scalars and constants. */
static void check_shuffle(const Backend *backend, GRand *random) {
  enum { WIDE = 37, NARROW = 5, JOINED = WIDE + NARROW + 2, PICKED = 83 };
  g_autoptr(GString) lanes = g_string_new(NULL);
  guint picks[PICKED];
  for (guint i = 0; i < PICKED; i++) {
    gboolean repeats = i > 0 && (i / 16 == 1 || g_rand_int_range(random, 0, 4) == 0);
    picks[i] = repeats ? picks[i - 1] : (guint)g_rand_int_range(random, 0, JOINED);
    g_string_append_printf(lanes, "%s%u", i > 0 ? "," : "", picks[i]);
  }
  g_autofree char *text = g_strconcat(
      "%out = DEFINE_GLOBAL : global<int32> slot=0 size=83\n"
      "%in = DEFINE_GLOBAL : global<int32> slot=1 size=37\n"
      "%p = CAST(%in) : global<int32x37>; %q = CAST(%in) : global<int32x5>\n"
      "%a = LOAD(%p) : int32x37; %b = LOAD(%q) : int32x5; %c = LOAD(%in) : int32\n"
      "%joined = CAT(%a, %b, %c, %7) : int32x44; %picked = GEP(%joined) : int32x83 (",
      lanes->str, ")\n%to = CAST(%out) : global<int32x83>; %put = STORE(%to, %picked) : void",
      NULL);
  g_autoptr(Program) program = linear_program(backend->default_target, text);
  g_autoptr(Memory) memory = seeded_memory(program);
  gint32 joined[JOINED] = {[WIDE + NARROW] = 100, 7};
  for (guint i = 0; i < WIDE + NARROW; i++)
    ((gint32 *)memory_array(memory, 1)->data)[i % WIDE] = joined[i] = 100 + (gint32)(i % WIDE);
  run_in_place(backend, program, memory, FALSE);
  for (guint i = 0; i < PICKED; i++)
    g_assert_cmpint(((gint32 *)memory_array(memory, 0)->data)[i], ==, joined[picks[i]]);
}

HOST_BACKEND_TEST("/backends/lanes/shuffles", shuffles) {
  g_autoptr(GRand) random = test_random();
  for (guint round = 0; round < test_rounds(g_str_equal(backend->name, "llvm") ? 20 : 1); round++)
    check_shuffle(backend, random);
}

static void check_transposition(guint rows, guint columns) {
  guint count = rows * columns;
  g_autoptr(GString) text = g_string_new(NULL);
  g_string_printf(
      text,
      "%%out = DEFINE_GLOBAL : global<int32> slot=0 size=%u\n%%in = DEFINE_GLOBAL : global<int32> slot=1 size=%u\n",
      count, count);
  g_autoptr(GString) join = g_string_new("%all = CAT(");
  for (guint row = 0; row < rows; row++) {
    g_string_append_printf(text,
                           "%%o%u = CONST : int64 %u; %%i%u = INDEX(%%in, %%o%u) : global<int32>\n",
                           row, row * columns, row, row);
    g_string_append_printf(
        text, "%%p%u = CAST(%%i%u) : global<int32x%u>; %%v%u = LOAD(%%p%u) : int32x%u\n", row, row,
        columns, row, row, columns);
    g_string_append_printf(join, "%s%%v%u", row > 0 ? ", " : "", row);
  }
  g_string_append_printf(text, "%s) : int32x%u; %%turned = GEP(%%all) : int32x%u (", join->str,
                         count, count);
  for (guint i = 0; i < count; i++)
    g_string_append_printf(text, "%s%u", i > 0 ? "," : "", i % rows * columns + i / rows);
  g_string_append_printf(
      text, ")\n%%to = CAST(%%out) : global<int32x%u>; %%put = STORE(%%to, %%turned) : void",
      count);
  g_autoptr(Program) program = linear_program("cpu-avx512", text->str);
  g_autoptr(Memory) memory = seeded_memory(program);
  for (guint i = 0; i < count; i++)
    ((guint *)memory_array(memory, 1)->data)[i] = i;
  run_in_place(backend_find("llvm", NULL), program, memory, TRUE);
  for (guint i = 0; i < count; i++)
    g_assert_cmpuint(((guint *)memory_array(memory, 0)->data)[i], ==,
                     i % rows * columns + i / rows);
}

TEST("/backends/lanes/transpositions") {
  static const guint shapes[][2] = {{16, 16}, {16, 4}, {32, 2}, {16, 3}, {4, 16}, {17, 8}};
  for (guint i = 0; i < G_N_ELEMENTS(shapes); i++)
    check_transposition(shapes[i][0], shapes[i][1]);
}

/* Each share of the work fills a megabyte of registers with its number, and then sums them. */
static void check_scratch(const char *name) {
  const Backend *backend = backend_or_skip(name);
  if (backend == NULL)
    return;
  assert_linear_gives(
      backend,
      OUT8 DEFINE_OUT8
      "%big = DEFINE_REG : reg<int32x4> id=0 size=65536; %size = CONST : int32 65536\n"
      "%sum = DEFINE_REG : reg<int32> id=1 size=1; %clear = STORE(%sum, %0) : void\n"
      "%t = SPECIAL(%8) : int32 axis=thread dim=0; %four = VECTORIZE(%1, %1, %1, %t) : int32x4\n"
      "%i = RANGE(%size) : int32 id=0 axis=loop; %p = INDEX(%big, %i) : reg<int32x4>\n"
      "%fill = STORE(%p, %four) : void; %filled = END(%fill, %i) : void\n"
      "%j = RANGE(%size) : int32 id=1 axis=reduce; %q = INDEX(%big, %j) : reg<int32x4>\n"
      "%got = LOAD(%q) : int32x4; %last = GEP(%got) : int32 (3); %old = LOAD(%sum) : int32\n"
      "%new = ADD(%old, %last) : int32; %keep = STORE(%sum, %new) : void; %end = END(%keep, %j) : void\n"
      "%done = AFTER(%sum, %end) : reg<int32>; %total = LOAD(%done) : int32\n"
      "%mean = CDIV(%total, %size) : int32\n"
      "%to = INDEX(%out, %t) : global<int32>; %put = STORE(%to, %mean) : void",
      "0 1 2 3 4 5 6 7");
}

TEST("/backends/scratch/llvm") {
  check_scratch("llvm");
}

TEST("/backends/scratch/c") {
  check_scratch("c");
}

HOST_BACKEND_TEST("/backends/names-stay-text", names) {
  assert_linear_gives(
      backend,
      "buffer \"*/ é\\042\\n__x\" result int32 (1); output 0 (1); variable \"a b) {\" 0 9 = 4\n"
      "%out = DEFINE_GLOBAL : global<int32> slot=0 size=1\n"
      "%n = DEFINE_VAR : int32 name=\"a b) {\" min=0 max=9; %put = STORE(%out, %n) : void",
      "4");
}

TEST("/backends/measure/restores-inputs") {
  g_autoptr(Program) program = linear_program(
      "cpu", OUT8 DEFINE_OUT8
      "%old = LOAD(%out) : int32; %next = ADD(%old, %1) : int32; %put = STORE(%out, %next) : void\n"
      /* The emulator would fault here on any run that started from an earlier one's result. */
      "%less = CONST : int32 -2; %at = ADD(%old, %less) : int32\n"
      "%to = INDEX(%out, %at) : global<int32>; %mark = STORE(%to, %0) : void");
  g_autoptr(Memory) inputs = seeded_memory(program);
  g_autoptr(GError) error = NULL;
  g_autoptr(Measurement) measurement = measure(backend_find("interp", NULL), program, inputs,
                                               &(MeasureOptions){.repeats = 5}, &error);
  g_assert_no_error(error);
  g_assert_cmpuint(measurement->repeats, ==, 5);
  g_assert_true(measurement->min_ms <= measurement->median_ms &&
                measurement->median_ms <= measurement->max_ms);
  g_assert_cmpint(*(gint32 *)measurement->result->data, ==, 10);
  g_assert_cmpint(*(gint32 *)memory_array(inputs, 0)->data, ==, 9);
}
