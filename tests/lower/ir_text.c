/* Graphs that no kernel in the tensor language leads to. Each writes int32 to slot 0. */
#include "backends/registry.h"
#include "backends/runtime/measure.h"
#include "tests/lower/check.h"

static void assert_writes(const char *text, const char *options, const char *expected) {
  g_autoptr(Compilation) compilation = test_compile(text, options);
  g_autoptr(GError) error = NULL;
  g_autoptr(Memory) memory = memory_new(compilation->program, compilation->recipe, &error);
  g_assert_no_error(error);
  backend_run_once(backend_find("interp", NULL), compilation->program,
                   &(BuildOptions){.threads = 1}, memory, &error);
  g_assert_no_error(error);
  const Array *array = memory_array(memory, 0);
  g_autoptr(GString) written = g_string_new(NULL);
  for (gsize i = 0; i < array->count; i++)
    g_string_append_printf(written, "%s%d", i > 0 ? " " : "", ((const gint32 *)array->data)[i]);
  g_assert_cmpstr(written->str, ==, expected);
}

static void assert_writes_everywhere(const char *text, const char *expected) {
  assert_writes(text, "--target cpu-avx2", expected);
  assert_writes(text, "--target cpu-sse --scalarize", expected);
  assert_writes(text, "--target opencl", expected);
}

#define OUTPUT(size) "%0 = DEFINE_GLOBAL : global<int32> slot=0 size=" #size ";"

TEST("/lower/ir text/of lanes that share an address, the last is stored") {
  assert_writes_everywhere(
      OUTPUT(3) "%1 = VCONST : indexx5 (2,0,1,0,2); %2 = INDEX(%0, %1) : global<int32>x5;"
                "%3 = VCONST : int32x5 (10,11,12,13,14); %4 = STORE(%2, %3) : void;"
                "%5 = SINK(%4) : void",
      "13 12 14");
}

TEST("/lower/ir text/so it is when the addresses meet only as the kernel runs") {
  assert_writes(
      OUTPUT(2) "%1 = DEFINE_VAR : index name=\"v\" min=0 max=1; %2 = CONST : index 0;"
                "%3 = CONST : index 1; %4 = VECTORIZE(%2, %1, %3, %2) : indexx4;"
                "%5 = INDEX(%0, %4) : global<int32>x4; %6 = VCONST : int32x4 (10,11,12,13);"
                "%7 = STORE(%5, %6) : void; %8 = SINK(%7) : void",
      "--set v=1", "13 12");
}

TEST("/lower/ir text/each lane keeps its alternative when a load is split") {
  assert_writes_everywhere(
      OUTPUT(
          4) "%1 = DEFINE_REG : reg<int32> id=0 size=1; %2 = CONST : index 0; %3 = INDEX(%1, %2) : reg<int32>;"
             "%4 = CONST : int32 5; %5 = STORE(%3, %4) : void; %6 = AFTER(%1, %5) : reg<int32>;"
             "%7 = CONST : indexx4 0; %8 = VCONST : boolx4 (False,True,False,False);"
             "%9 = INDEX(%6, %7, %8) : reg<int32>x4; %10 = VCONST : int32x4 (1,2,3,4);"
             "%11 = LOAD(%9, %10) : int32x4; %12 = VCONST : indexx4 (0,1,2,3);"
             "%13 = INDEX(%0, %12) : global<int32>x4; %14 = STORE(%13, %11) : void; %15 = SINK(%14) : void",
      "1 5 3 4");
}

TEST("/lower/ir text/a choice by another comparison is not an alternative") {
  /* The load's gate is r < 4 and the choice is by 5 < r, so turns 4 and 5 give the load's 0. */
  assert_writes_everywhere(
      OUTPUT(
          8) "%1 = DEFINE_REG : reg<int32> id=0 size=1; %2 = CONST : index 0; %3 = INDEX(%1, %2) : reg<int32>;"
             "%4 = CONST : int32 5; %5 = STORE(%3, %4) : void; %6 = AFTER(%1, %5) : reg<int32>;"
             "%7 = CONST : index 8; %8 = RANGE(%7) : index id=1 axis=loop; %9 = CONST : index 4;"
             "%10 = CMPLT(%8, %9) : bool; %11 = INDEX(%6, %2, %10) : reg<int32>; %12 = LOAD(%11) : int32;"
             "%13 = CONST : index 5; %14 = CMPLT(%13, %8) : bool; %15 = CONST : int32 9;"
             "%16 = WHERE(%14, %15, %12) : int32; %17 = INDEX(%0, %8) : global<int32>;"
             "%18 = STORE(%17, %16) : void; %19 = END(%18, %8) : void; %20 = SINK(%19) : void",
      "5 5 5 5 0 0 9 9");
}

TEST("/lower/ir text/a loop whose turns depend on each other is left in order") {
  assert_writes_everywhere(
      OUTPUT(
          5) "%1 = CONST : index 0; %2 = INDEX(%0, %1) : global<int32>; %3 = CONST : int32 1;"
             "%4 = STORE(%2, %3) : void; %5 = CONST : index 4; %6 = RANGE(%5) : index id=0 axis=loop;"
             "%7 = AFTER(%0, %4) : global<int32>; %8 = INDEX(%7, %6) : global<int32>; %9 = LOAD(%8) : int32;"
             "%10 = ADD(%9, %9) : int32; %11 = CONST : index 1; %12 = ADD(%6, %11) : index;"
             "%13 = INDEX(%7, %12) : global<int32>; %14 = STORE(%13, %10) : void;"
             "%15 = END(%14, %6) : void; %16 = SINK(%15) : void",
      "1 2 4 8 16");
}

TEST("/lower/ir text/a loop's count may come from an outer loop") {
  assert_writes_everywhere(
      OUTPUT(
          4) "%1 = CONST : index 4; %2 = RANGE(%1) : index id=0 axis=loop; %3 = RANGE(%2) : index id=1 axis=reduce;"
             "%4 = CAST(%3) : int32; %5 = MUL(%4, %4) : int32; %6 = REDUCE(%5, %3) : int32 ADD;"
             "%7 = INDEX(%0, %2) : global<int32>; %8 = STORE(%7, %6) : void; %9 = END(%8, %2) : void;"
             "%10 = SINK(%9) : void",
      "0 0 1 5");
}

TEST("/lower/ir text/a reduction may need another over the same loop") {
  /* The sum over r of r ^ (the greatest r * r), with r below 4. */
  const char *text = OUTPUT(
      1) "%1 = CONST : index 4; %2 = RANGE(%1) : index id=0 axis=reduce; %3 = CAST(%2) : int32;"
         "%4 = MUL(%3, %3) : int32; %5 = REDUCE(%4, %2) : int32 MAX; %6 = XOR(%3, %5) : int32;"
         "%7 = REDUCE(%6, %2) : int32 ADD; %8 = CONST : index 0; %9 = INDEX(%0, %8) : global<int32>;"
         "%10 = STORE(%9, %7) : void; %11 = SINK(%10) : void";
  assert_writes_everywhere(text, "38");
  assert_writes(text, "--opt unroll:0:2", "38");
  assert_writes(text, "--opt padto:0:3", "38");
}

TEST("/lower/ir text/unrolled vectors are joined, picked and contracted") {
  assert_writes_everywhere(
      OUTPUT(
          4) "%1 = VCONST : int32x2 (1,2); %2 = UNROLL(%1) : int32 axes=(7) sizes=(2); %3 = CONST : int32 9;"
             "%4 = VECTORIZE(%2, %3) : int32x2; %5 = GEP(%4) : int32x2 (1,0);"
             "%6 = CONTRACT(%5) : int32x4 axes=(7) sizes=(2); %7 = VCONST : indexx4 (0,1,2,3);"
             "%8 = INDEX(%0, %7) : global<int32>x4; %9 = STORE(%8, %6) : void; %10 = SINK(%9) : void",
      "9 1 9 2");
}

TEST("/lower/ir text/a load needs no INDEX") {
  assert_writes_everywhere(
      OUTPUT(3) "%1 = CONST : index 3; %2 = RANGE(%1) : index id=0 axis=loop;"
                "%3 = DEFINE_GLOBAL : global<int32> slot=1 size=1; %4 = LOAD(%3) : int32;"
                "%5 = CONST : int32 1000; %6 = MAX(%4, %5) : int32;"
                "%7 = INDEX(%0, %2) : global<int32>; %8 = STORE(%7, %6) : void;"
                "%9 = END(%8, %2) : void; %10 = SINK(%9) : void",
      "1000 1000 1000");
}

TEST("/lower/ir text/a bad declaration says what belongs there") {
  static const char *const cases[][2] = {
      {"buffer \"a\" input float32 (4,-1)", ":1:1: expected a shape"},
      {"buffer \"a\" input void (4)", "expected a buffer, as in"},
      {"buffer \"a\" literal int32 (3) 1 2 x", "a value for each element"},
      {"buffer \"a\" literal int32 (4000000000) 1", "a value for each element"},
      {"variable \"n\" 3 1", "expected a variable, as in"},
      {"variable \"n\" 1 3 = 4", "within the variable's range"},
      {"variable \"n\" 1 3 4", "the end of the line"},
      {"variable \"n\" 1 3\noutput 0 (1)", ":2:1: expected one output"},
      {"variable \"n\" 1 3\nvarible", "a node, or target, buffer"},
      {"variable \"n\" 1 3", "a graph or a kernel to follow"},
      {"kernel \"k\"\n%0 = SINK : void\ngraph\n%0 = CONST : int32 1",
       "either one graph or kernels"},
  };
  for (gsize i = 0; i < G_N_ELEMENTS(cases); i++)
    assert_misfit(cases[i][0], "", cases[i][1]);
}

TEST("/lower/ir text/too many variables or loops are refused") {
  g_autoptr(GString) declared = g_string_new(NULL);
  g_autoptr(GString) used = g_string_new(NULL);
  g_autoptr(GString) sink = g_string_new("%0 = SINK(");
  g_autoptr(GString) loops = g_string_new("%0 = CONST : index 2\n");
  for (guint i = 1; i <= MAX_VARIABLES + 1; i++) {
    g_string_append_printf(declared, "variable \"v%u\" 0 1\n", i);
    g_string_append_printf(used, "%%%u = DEFINE_VAR : index name=\"v%u\" min=0 max=1\n", i, i);
    g_string_append_printf(sink, "%s%%%u", i > 1 ? ", " : "", i);
    g_string_append_printf(loops, "%%%u = RANGE(%%%u) : index id=%u axis=loop\n", i, i - 1, i);
  }
  g_string_append_printf(used, "%s) : void", sink->str);
  assert_misfit(declared->str, "", "the limit is 4096");
  assert_misfit(used->str, "", "too many variables");
  assert_misfit(loops->str, "", "too many loops");
}
