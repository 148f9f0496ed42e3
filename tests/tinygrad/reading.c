#include <gio/gio.h>
#include <string.h>

#include "core/debug/dialects.h"
#include "core/tinygrad/import/tinygrad.h"
#include "core/trace/profile.h"
#include "tests/support/sandbox.h"
#include "tests/support/test.h"
#include "tests/tinygrad/pickler.h"

#define INT "DType(0,0,'int',None)"
#define PLACE "('/a/tinygrad/uop/b.py',5)"
#define PASS(fields) "Pass{'loc':" PLACE ",'depth':0," fields "}"
#define ONE_NODE(fields) "(['g'],[[" PASS("'sink':0,'matches':[]") "]],{0:(" fields ")})"

static Trace *read_literal(const char *literal, char **warning) {
  g_autoptr(GBytes) pickle = pickle_literal(literal);
  g_autoptr(GError) error = NULL;
  Trace *trace = tinygrad_read("t.pkl", pickle, NULL, warning, &error);
  g_assert_no_error(error);
  return trace;
}

static void assert_refused(GBytes *bytes, const char *reason) {
  g_autoptr(GError) error = NULL;
  g_assert_null(tinygrad_read("t.pkl", bytes, NULL, NULL, &error));
  g_assert_true(g_str_has_prefix(error->message, "t.pkl: "));
  assert_contains(error->message, reason);
}

static void assert_literal_refused(const char *literal, const char *reason) {
  g_autoptr(GBytes) pickle = pickle_literal(literal);
  assert_refused(pickle, reason);
}

static GBytes *small_trace(void) {
  g_autoptr(Script) script = script_new(NULL);
  int x = script_node(script, "DEFINE_VAR", "int", "('x',0,9)", -1);
  int sum = script_node(script, "ADD", "int", NULL, x, script_constant(script, "int", 0), -1);
  int same_sum = script_node(script, "ADD", "int", NULL, x, script_constant(script, "int", 0), -1);
  script_firing(script, same_sum, x, 12);
  return script_pickle(script, script_node(script, "SINK", "void", NULL, sum, -1));
}

static GBytes *gzip(GBytes *plain) {
  g_autoptr(GZlibCompressor) zlib = g_zlib_compressor_new(G_ZLIB_COMPRESSOR_FORMAT_GZIP, 6);
  g_autoptr(GOutputStream) memory = g_memory_output_stream_new_resizable();
  g_autoptr(GOutputStream) stream = g_converter_output_stream_new(memory, G_CONVERTER(zlib));
  g_output_stream_write_all(stream, g_bytes_get_data(plain, NULL), g_bytes_get_size(plain), NULL,
                            NULL, NULL);
  g_output_stream_close(stream, NULL, NULL);
  return g_memory_output_stream_steal_as_bytes(G_MEMORY_OUTPUT_STREAM(memory));
}

static void assert_attachment(Trace *trace, const char *key, const char *text) {
  g_autoptr(GBytes) bytes = trace_get_attachment(trace, key);
  g_assert_cmpmem(g_bytes_get_data(bytes, NULL), g_bytes_get_size(bytes), text, strlen(text));
}

TEST("/tinygrad/read/plain-and-gzipped") {
  g_autoptr(GBytes) plain = small_trace();
  g_autoptr(GBytes) packed = gzip(plain);
  for (guint i = 0; i < 2; i++) {
    g_assert_true(tinygrad_recognize(i == 0 ? plain : packed));
    g_autoptr(Trace) trace = tinygrad_read("t.pkl", i == 0 ? plain : packed, NULL, NULL, NULL);
    g_assert_cmpstr(trace_group(trace, 0)->name, ==, "E_4");
    g_assert_cmpstr(trace_rule(trace, trace_firing(trace, 1)->rule)->name, ==, "symbolic.py:12");
    g_assert_cmpuint(trace_pass(trace, 0)->nanoseconds, ==, 1000000);
    g_autofree char *output = trace_infix(trace, trace_pass(trace, 0)->output, 80);
    g_assert_cmpstr(output, ==, "sink(x)");
    assert_attachment(trace, TINYGRAD_FOLDER, "/home/me");
    assert_attachment(trace, "code/0", "void E_4() {}");
  }
}

static void append_member(GByteArray *file, GBytes *plain, gsize start, gsize end) {
  g_autoptr(GBytes) part = g_bytes_new_from_bytes(plain, start, end - start);
  g_autoptr(GBytes) member = gzip(part);
  g_byte_array_append(file, g_bytes_get_data(member, NULL), (guint)g_bytes_get_size(member));
}

TEST("/tinygrad/read/gzip-of-several-members") {
  g_autoptr(GBytes) plain = small_trace();
  gsize size = g_bytes_get_size(plain);
  GByteArray *file = g_byte_array_new();
  append_member(file, plain, 0, 1);
  append_member(file, plain, 1, size / 2);
  append_member(file, plain, size / 2, size);
  g_byte_array_append(file, (const guint8[3]){0}, 3);
  g_autoptr(GBytes) packed = g_byte_array_free_to_bytes(file);
  g_autoptr(GError) error = NULL;
  g_autoptr(Trace) trace = tinygrad_read("t.pkl.gz", packed, NULL, NULL, &error);
  g_assert_no_error(error);
  assert_attachment(trace, "code/0", "void E_4() {}");
  g_autoptr(GBytes) cut = g_bytes_new_from_bytes(packed, 0, g_bytes_get_size(packed) - 12);
  g_assert_null(tinygrad_read("t.pkl.gz", cut, NULL, NULL, &error));
  assert_contains(error->message, "truncated");
}

TEST("/tinygrad/read/options-without-effect-are-refused") {
  g_autoptr(Sandbox) sandbox = sandbox_new();
  g_autoptr(GBytes) plain = small_trace();
  sandbox_write_bytes(sandbox, "t.pkl", plain);
  sandbox_run(sandbox, 2, "uopviz --stats t.pkl --fast-math");
  assert_contains(sandbox->err, "--fast-math would have no effect");
  sandbox_run(sandbox, 2,
              "uopviz --trace t.pkl -o t.uoptrace && uopviz --stats t.uoptrace --source .");
  assert_contains(sandbox->err, "--source would have no effect");
}

TEST("/tinygrad/read/labels") {
  static const char *const CASES[][2] = {
      {ONE_NODE("Ops.CONST,DType(0,0,'half',None),(),ConstFloat(0.5),None"), "CONST : float16 0.5"},
      {"[" ONE_NODE("Ops.CONST," INT ",(),InvalidType(),(1,)") "]",
       "CONST : int32 Invalid tag=(1)"},
      {ONE_NODE("Ops.RANGE," INT ",(),(2,1,AxisType.REDUCE)"), "RANGE : int32 id=2_1 axis=reduce"},
      {ONE_NODE("Ops.UNROLL,DType(0,0,'int4',None,4," INT "),(),((5,2),(6,3))"),
       "UNROLL : int32x4 axes=(5,6) sizes=(2,3)"},
      {ONE_NODE("Ops.PARAM," INT
                ",(),ParamArg{'slot':-1,'vmin_vmax':(1,8),'name':'n','volatile':False}"),
       "PARAM : int32 slot=-1 min=1 max=8 name=\"n\""},
      {ONE_NODE(
           "Ops.VIEW," INT
           ",(),ShapeTracker{'views':(View{'shape':(4,),'strides':(1,),'offset':-1,'mask':((1,3),)},)}"),
       "VIEW : int32 offset=-1 shape=(4) strides=(1) from=(1) to=(3)"},
      {ONE_NODE("Ops.DEFINE_VAR," INT ",(),('n',1,8)"),
       "DEFINE_VAR : int32 name=\"n\" min=1 max=8"},
      {ONE_NODE("Ops.SPECIAL," INT ",(),('gidx0',4)"), "SPECIAL : int32 name=\"gidx0\" size=4"},
      {ONE_NODE("Ops.SPECIAL," INT ",(),'lidx1'"), "SPECIAL : int32 name=\"lidx1\""},
      {ONE_NODE("Ops.BUFFER," INT ",(),16"), "BUFFER : int32 size=16"},
      {ONE_NODE("Ops.DEFINE_REG," INT ",(),(3,)"), "DEFINE_REG : int32 id=3"},
      {ONE_NODE("Ops.NOVEL," INT
                ",(),Thing{'a':[1,'\033[31mred'],'b':None,'c':Other(UOp(Ops.CONST," INT ",(),3))}"),
       "NOVEL : int32 Thing(a=[1,\"red\"] c=Other((3)))"},
  };
  for (guint i = 0; i < G_N_ELEMENTS(CASES); i++) {
    g_autoptr(Trace) trace = read_literal(CASES[i][0], NULL);
    g_autoptr(GString) line = g_string_new(NULL);
    trace_append_node_line(line, trace, trace_pass(trace, 0)->input);
    g_assert_cmpstr(strstr(line->str, "= ") + 2, ==, CASES[i][1]);
  }
}

#define NUMBER(n) #n ":(Ops.CONST," INT ",()," #n "),"

TEST("/tinygrad/read/nested-passes-fall-between-firings") {
  g_autoptr(Trace) trace = read_literal(
      "(['g'],[[" PASS("'sink':0,'matches':[(0,1," PLACE "),(1,3," PLACE "),(3,4," PLACE
                       ")]") ","
                             "Pass{'loc':" PLACE ",'depth':1,'sink':2,'matches':[(2,3," PLACE
                             ")]}]],"
                             "{" NUMBER(0) NUMBER(1) NUMBER(2) NUMBER(3) NUMBER(4) "})",
      NULL);
  const guint32 passes[] = {0, 1, 0, 0};
  for (guint32 step = 1; step <= G_N_ELEMENTS(passes); step++)
    g_assert_cmpuint(trace_firing(trace, step)->pass, ==, passes[step - 1]);
  g_assert_cmpuint(trace_pass(trace, 1)->parent, ==, 0);
  g_assert_cmpstr(trace_pass(trace, 1)->name, ==, "b.py:5");
}

TEST("/tinygrad/read/replay-retypes-and-skips-calls") {
  g_autoptr(Script) script = script_new(NULL);
  int weak = script_constant(script, "weakint", 1), strong = script_constant(script, "int", 1);
  int old_sum = script_node(script, "ADD", "weakint", NULL, weak, weak, -1);
  int two = script_node(script, "CAST", "int", INT, script_constant(script, "weakint", 2), -1);
  script_firing(script, weak, strong, 1);
  script_firing(script, script_node(script, "ADD", "int", NULL, strong, strong, -1), two, 2);
  g_autoptr(Trace) trace = script_trace(
      script, script_node(script, "CALL", "void", "'body'", old_sum, old_sum, -1), NULL);
  g_autofree char *output = trace_infix(trace, trace_pass(trace, 0)->output, 80);
  g_assert_true(g_str_has_prefix(output, "call(1 + 1, int32(2"));
}

TEST("/tinygrad/read/a-rule-that-raised") {
  g_autoptr(Script) script = script_new(NULL);
  int one = script_constant(script, "int", 1);
  script_firing(script, one, script_node(script, "REWRITE_ERROR", "void", "'KeyError\nboom'", -1),
                9);
  g_autofree char *warning = NULL;
  g_autoptr(Trace) trace = script_trace(script, one, &warning);
  assert_contains(warning, "symbolic.py:9 raised an error at step 1: \"KeyError boom\"");
  g_assert_cmpstr(trace_node(trace, trace_pass(trace, 0)->output)->op, ==, "REWRITE_ERROR");
}

TEST("/tinygrad/refuse/other-pickles") {
  assert_literal_refused("{'weights':[1.5]}", "not a rewrite trace");
  assert_literal_refused("system('echo')", "not a rewrite trace");
  assert_literal_refused("$1=[$1]", "not a rewrite trace");
  assert_literal_refused("[ProfileRangeEvent{'device':'CPU'}]", "profile.pkl");
  assert_literal_refused("([],[],{})", "recorded no rewrite");
  assert_literal_refused(ONE_NODE("Ops.ADD," INT ",(0,),None"), "cyclic");
  assert_literal_refused(ONE_NODE("Ops.ADD," INT ",(7,),None"), "does not hold");
  g_autoptr(GBytes) text = g_bytes_new_static("hello", 5);
  g_autoptr(GBytes) packed = gzip(text);
  assert_refused(packed, "does not hold a pickle");
}

TEST("/tinygrad/refuse/every-cut") {
  g_autoptr(GBytes) plain = small_trace();
  g_autoptr(GBytes) packed = gzip(plain);
  for (guint i = 0; i < 2; i++) {
    GBytes *whole = i == 0 ? plain : packed;
    for (gsize size = 2; size < g_bytes_get_size(whole); size += i == 0 ? 1 : 7) {
      g_autoptr(GBytes) cut = g_bytes_new(g_bytes_get_data(whole, NULL), size);
      assert_refused(cut, "truncated");
    }
  }
}

static char *repeated(const char *text, guint count) {
  GString *out = g_string_new(NULL);
  for (guint i = 0; i < count; i++)
    g_string_append(out, text);
  return g_string_free(out, FALSE);
}

TEST("/tinygrad/refuse/expansion") {
  g_autofree char *again = repeated("$1,", 3000), *passes = repeated("$2,", 3000);
  g_autofree char *literal = g_strdup_printf(
      "(['g'],[[$2=" PASS("'sink':0,'matches':[$1=(0,0," PLACE "),%s]") ",%s]],{" NUMBER(0) "})",
      again, passes);
  assert_literal_refused(literal, "expands without bound");

  g_autoptr(GBytes) zeros = g_bytes_new_take(g_malloc0(40 << 20), 40 << 20);
  g_autoptr(GBytes) bomb = gzip(zeros);
  assert_refused(bomb, "expands beyond the limit");
}

TEST("/tinygrad/read/endless-arguments-are-cut") {
  g_autoptr(GString) doubling = g_string_new("($1=(1,1),");
  for (guint i = 2; i < 36; i++)
    g_string_append_printf(doubling, "$%u=($%u,$%u),", i, i - 1, i - 1);
  const char *const arguments[] = {g_string_append_c(doubling, ')')->str, "$1=[$1,$1]"};
  for (guint i = 0; i < G_N_ELEMENTS(arguments); i++) {
    g_autofree char *literal = g_strdup_printf(ONE_NODE("Ops.CUSTOM," INT ",(),%s"), arguments[i]);
    g_autofree char *warning = NULL;
    g_autoptr(Trace) trace = read_literal(literal, &warning);
    assert_contains(warning, "cyclic or expands without bound");
  }
}

TEST("/tinygrad/read/any-damage-is-survived") {
  g_autoptr(GBytes) whole = small_trace();
  g_autoptr(GRand) random = test_random();
  gsize size = g_bytes_get_size(whole);
  for (guint round = 0; round < test_rounds(1500); round++) {
    guint8 *data = g_memdup2(g_bytes_get_data(whole, NULL), size);
    data[g_rand_int_range(random, 0, (gint32)size)] =
        data[g_rand_int_range(random, 0, (gint32)size)];
    g_autoptr(GBytes) damaged = g_bytes_new_take(data, size);
    g_autoptr(GError) error = NULL;
    g_autoptr(Trace) trace = tinygrad_read("t.pkl", damaged, NULL, NULL, &error);
    g_assert_true((trace == NULL) != (error == NULL));
  }
}

/* Profiles */

#define RANGE(device, name, start, end, more)                                          \
  "ProfileRangeEvent{'device':'" device "','name':" name ",'st':Decimal('" start "')," \
  "'en':Decimal('" end "')," more "}"
#define POINT(name, key, time, arg) \
  "ProfilePointEvent{'device':'GPU','name':'" name "','key':" key ",'ts':" time ",'arg':{" arg "}}"
#define COMPILED(hash, start, end)                                                            \
  RANGE("TINY", "TracingKey{'display_name':'to_program for k','keys':('k',None,'" hash "')}", \
        start, end, "")
#define EXEC(time, n)      \
  POINT("exec", "0", time, \
        "'name':'k','var_vals':{'n':" n "},'bufs':[7,8],'outputs':[0],'inputs':[1]")
/* A kernel called k, of 3 * n flops and 40 bytes. */
#define KERNEL_KEY                                                \
  "TracingKey{'display_name':'k','keys':('k',UOp(Ops.SINK," INT   \
  ",())),'ret':ProgramSpec{'estimates':Estimates{'mem':40,'ops':" \
  "UOp(Ops.MUL," INT ",(UOp(Ops.DEFINE_VAR," INT ",(),('n',1,9)),UOp(Ops.CONST," INT ",(),3)))}}}"
#define KERNEL_PASSES "[" PASS("'name':'lower','sink':0,'matches':[]") "]"

static Trace *two_kernels_of_one_name(void) {
  g_autofree char *warning = NULL;
  return read_literal("([" KERNEL_KEY "," KERNEL_KEY "],[" KERNEL_PASSES "," KERNEL_PASSES
                      "],{0:(Ops.SINK," INT ",())})",
                      &warning);
}

/* Both were compiled by 20 µs. */
static Profile *profile_with(Trace *trace, const char *events) {
  g_autofree char *literal =
      g_strconcat("[" COMPILED("a", "0", "10") RANGE("TINY", "'lower'", "1", "3.5", "")
                      COMPILED("b", "10", "20") RANGE("TINY", "'lower'", "11", "18", ""),
                  events, "]", NULL);
  g_autoptr(GBytes) plain = pickle_literal(literal);
  g_autoptr(GBytes) packed = gzip(plain);
  g_autoptr(GError) error = NULL;
  g_autofree char *warning = NULL;
  tinygrad_add_profile(trace, "p.pkl", packed, &warning, &error);
  g_assert_no_error(error);
  g_assert_null(warning);
  return profile_of(trace);
}

static void assert_spans(const Profile *profile, const char *track, const char *expected) {
  g_autoptr(GString) text = g_string_new(NULL);
  for (const ProfileSpan *span = profile->spans; span < profile->spans + profile->n_spans; span++)
    if (g_str_equal(profile->tracks[span->track].name, track))
      g_string_append_printf(text, "%s %d %d-%d %d/%d; ", span_kind_name(span->kind),
                             (int)span->subject, (int)span->start, (int)span->end, (int)span->flops,
                             (int)span->bytes);
  g_assert_cmpstr(text->str, ==, expected);
}

TEST("/tinygrad/profile/passes-take-their-real-times") {
  g_autoptr(Trace) trace = two_kernels_of_one_name();
  g_autoptr(Profile) profile = profile_with(trace, POINT("marker", "None", "5", "'name':'step'"));
  assert_spans(profile, "TINY",
               "group 0 0-10000 0/0; group 1 10000-20000 0/0; "
               "pass 0 1000-3500 0/0; pass 1 11000-18000 0/0; ");
  g_assert_cmpuint(trace_pass(trace, 1)->nanoseconds, ==, 7000);
  g_assert_cmpstr(profile->markers[0].name, ==, "step");
  g_assert_cmpint(profile->markers[0].time, ==, 5000);
}

TEST("/tinygrad/profile/a-lagging-device-with-its-own-clock") {
  g_autoptr(Trace) trace = two_kernels_of_one_name();
  g_autoptr(Profile) profile = profile_with(
      trace,
      EXEC("21", "2") EXEC("22", "5") RANGE("GPU", "'k'", "1000000000000030.001",
                                            "1000000000000031", "'profile_key':'b'")
          RANGE("GPU", "'k'", "1000000000000040", "1000000000000042",
                "'profile_key':'a'") POINT("alloc", "7", "20", "'sz':6,'dtype':" INT)
              POINT("alloc", "8", "20", "'sz':1,'dtype':" INT) POINT(
                  "free", "7", "50",
                  "") "ProfileDeviceEvent{'device':'GPU','tdiff':Decimal('-1000000000000000')}");
  assert_spans(profile, "GPU", "kernel 1 30001-31000 6/40; kernel 0 40000-42000 15/40; ");
  const ProfileBuffer *out = &profile->buffers[0], *in = &profile->buffers[1];
  g_assert_true(out->bytes == 24 && out->freed == 50000 && in->freed == PROFILE_NEVER);
  g_assert_true(out->n_uses == 2 && out->uses[1].flags == USE_WRITES &&
                in->uses[0].flags == USE_READS);
  g_assert_cmpint(profile->spans[out->uses[1].span].start, ==, 40000);
}

#define ENTRY(name, first, last, more) \
  "ProfileGraphEntry{'device':'GPU','name':'" name "','st_id':" first ",'en_id':" last "," more "}"

TEST("/tinygrad/profile/a-batch-whose-keys-no-group-has") {
  g_autoptr(Trace) trace = two_kernels_of_one_name();
  g_autoptr(Profile) profile = profile_with(
      trace,
      "ProfileGraphEvent{'sigs':[30,31,33,36],'ents':[" ENTRY("k", "0", "1", "'profile_key':'x'")
          ENTRY("k", "1", "2", "'profile_key':'y'") ENTRY("k", "2", "3", "'profile_key':'x'") "]}");
  assert_spans(profile, "GPU",
               "batch -1 30000-36000 0/0; kernel 0 30000-31000 0/40; "
               "kernel 1 31000-33000 0/40; kernel 0 33000-36000 0/40; ");
}

TEST("/tinygrad/profile/release-0.12-has-a-clock-for-copies") {
  g_autoptr(Trace) trace = two_kernels_of_one_name();
  g_autoptr(Profile) profile = profile_with(
      trace, "ProfileDeviceEvent{'device':'GPU','comp_tdiff':100,'copy_tdiff':200}" RANGE(
                 "GPU", "'in'", "1", "2", "'is_copy':True") RANGE("GPU", "'k'", "1", "2", "")
                 EXEC("400", "1") EXEC("500", "1"));
  assert_spans(profile, "GPU",
               "kernel -1 101000-102000 0/0; copy -1 201000-202000 0/0; "
               "untimed -1 400000-400000 0/0; untimed -1 500000-500000 0/0; ");
}

TEST("/tinygrad/profile/of-another-run-or-none") {
  g_autoptr(Trace) trace = two_kernels_of_one_name();
  g_autoptr(GBytes) other = pickle_literal("[" RANGE("TINY", "'lift'", "1", "2", "") "]");
  g_autoptr(GBytes) none = small_trace();
  g_autoptr(GError) error = NULL;
  g_autofree char *warning = NULL;
  g_assert_false(tinygrad_add_profile(trace, "p.pkl", none, &warning, &error));
  assert_contains(error->message, "p.pkl: this pickle is not a profile.pkl");
  g_assert_true(tinygrad_add_profile(trace, "p.pkl", other, &warning, NULL));
  assert_contains(warning, "may be of another run");
}
