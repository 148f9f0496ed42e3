/* Scripts mean what they mean in Python. Each case is a script and its whole result, as a type and
 * the elements, or else `!` and a part of its error. */
#include "core/compiler/frontend/frontend.h"
#include "tests/frontend/run.h"
#include "tests/support/test.h"

static char *outcome_of(const char *script) {
  g_autoptr(Source) source = source_new("k", script);
  g_autoptr(GError) error = NULL;
  g_autoptr(Program) program = frontend_parse(source, &error);
  if (program == NULL)
    return g_strconcat("!", error->message, NULL);
  g_autoptr(Array) result = run_kernel(script, "--opt none");
  GString *text = g_string_new(scalar_name(result->type));
  for (gsize i = 0; i < result->count; i++)
    g_string_append_printf(text, " %.17g", element_at(result, i));
  return g_string_free(text, FALSE);
}

static void check_scripts(const char *const cases[][2], gsize count) {
  for (gsize i = 0; i < count; i++) {
    const char *expected = cases[i][1];
    g_autofree char *outcome = outcome_of(cases[i][0]);
    if (*expected == '!'
            ? !g_str_has_prefix(outcome, "!k:") || strstr(outcome, expected + 1) == NULL
            : !g_str_equal(outcome, expected)) {
      g_printerr("%s\ngives %s, not %s\n", cases[i][0], outcome, expected);
      g_test_fail();
    }
  }
}

#define T "t = Tensor([1, 2, 3, 4]); "
#define BYTES "u = Tensor([200, 100], dtype=dtypes.uint8); n = Variable('n', 1, 300).bind(256); "
#define MIXED "s = Tensor([-1, 2 ** 62 + 1, 5]); u = Tensor([2 ** 64 - 1, 2 ** 62, 5]); "

TEST("/frontend/scripts/writes") {
  static const char *const CASES[][2] = {
      {"t = Tensor.arange(4); t[1] = 9", "int32 0 9 2 3"},
      {T "s = t.reshape(2, 2).sum(1); s[0] = 9", "int32 9 7"},
      {T "v = t[0]; v += 7; t", "int32 8 2 3 4"},
      {T "v = t.expand(2, 4)[:, 0]; t += 1; v", "int32 2 2"},
      {T "a, b = t.chunk(2); b.assign(a); t", "int32 1 2 1 2"},
      {T "t[1:3] = [8, 9]", "int32 1 8 9 4"},
      {T "t[0], t[1] = t[1], t[0]; t", "int32 2 2 3 4"},
      {T "t.detach()[0] = 0; t.contiguous()[1] = 0; t[2:].contiguous().realize()[0] = 0; t",
       "int32 0 0 0 4"},
      {T "t[::2].contiguous()[0] = 0; t.repeat(1)[1] = 0; t.cat()[2] = 0; t.trunc()[3] = 0; t",
       "int32 1 2 3 4"},
      {T "t.bitcast(dtypes.uint8)[1] = 1; t", "int32 257 2 3 4"},
      {"t = Tensor([-1, 0x7f800001, 0]); t.bitcast(dtypes.float)[2] = 1; t",
       "int32 -1 2139095041 1065353216"},
      {T "n = Variable('n', 0, 4).bind(2); v = t[:n]; t *= 2; v += 1; t", "int32 3 5 6 8"},
      {T
       "parts = [t[:2], t[2:]]; same = parts; parts[0] = parts[1]; parts += [t]; Tensor.cat(*same)",
       "int32 3 4 3 4 1 2 3 4"},
      {"t = Tensor(3); u = t; t += 2; u", "int32 5"},
      {"n = Variable('n', 0, 9).bind(4).int(); m = n; n += 1; m - n", "int32 -1"},
      {T "n = Variable('n', -9, 9).bind(-2); v = t[n]; t *= 2; v += 1; t", "int32 2 4 7 8"},
      {T "n = Variable('n', 0, 9).bind(1); t.reshape(2, 2)[n][0] = 9; t + t[n + 3]",
       "int32 1 2 9 4"},
      {T "u = t; t %= 2; u", "int32 1 2 3 4"},
      {T "t.expand(2, 4)[:, 0] = 0", "!clone it first"},
      {T "v = t[1:]; v /= 2", "!cannot write a tensor of float32"},
      {T "t.shape[0] = 1", "!no part of (4,)"},
  };
  check_scripts(CASES, G_N_ELEMENTS(CASES));
}

TEST("/frontend/scripts/snapshots") {
  static const char *const CASES[][2] = {
      {T "a = t.numpy(); t += 2; t - Tensor(a)", "int32 2 2 2 2"},
      {T "a = t.numpy(); a[1:][0] = 7; a += 1; t.cat(Tensor(a))", "int32 1 2 3 4 2 8 4 5"},
      {T "l = t.tolist(); i = t[0].item(); t *= 5; Tensor(l) + i + l[-1]", "int32 6 7 8 9"},
      {T "t.numpy() / 2", "float64 0.5 1 1.5 2"},
      {T "t.numpy().reshape(2, 2).T.sum(0)", "int64 3 7"},
      {T "t.numpy() == [1, 0, 3, 0]", "bool 1 0 1 0"},
      {T "a = t.numpy().reshape(2, 2); a @ (a * 0.5)", "float64 3.5 5 7.5 11"},
      {T "t.tolist() == [1, 2, 3, 4]", "bool 1"},
      {T "a, b = t[2:].tolist(); max(t.tolist()) + a * -b", "int64 -8"},
      {"Tensor([1500000000]).item() * 4", "int64 6000000000"},
      {"Tensor([16777217]).item() / 1", "float64 16777217"},
      {"int(Tensor([3e9]).item())", "int64 3000000000"},
      {"Tensor([0.5], dtype=dtypes.half) * Tensor([3.0]).item()", "float16 1.5"},
      {"Tensor(Tensor([1.5], dtype=dtypes.half).tolist())", "float32 1.5"},
      {T "t.numpy().relu()", "!has no attribute 'relu'"},
      {T "t.tolist().sum()", "!has no attribute 'sum'"},
      {T "t[0].item().exp()", "!has no attribute 'exp'"},
      {T "t.tolist() * 2", "!cannot combine"},
      {T "t == [1, 2, 3, 4]", "!cannot combine"},
      {T "t.item()", "!it needs one element"},
      {"np.array([1], dtype=())", "!expected a type"},
      {T "t.numpy(1)", "!too many"},
  };
  check_scripts(CASES, G_N_ELEMENTS(CASES));
}

TEST("/frontend/scripts/integers") {
  static const char *const CASES[][2] = {
      {"Tensor([3000000000, -1])", "int64 3000000000 -1"},
      {"Tensor([2 ** 63])", "uint64 9.2233720368547758e+18"},
      {"int(Tensor([2 ** 40]))", "int64 1099511627776"},
      {BYTES "u.clip(0, n)", "uint8 200 100"},
      {BYTES "(u % n).cat(u // n)", "uint8 200 100 0 0"},
      {BYTES "(u // 100 + 1) ** n", "uint8 1 0"},
      {BYTES "u < n", "bool 1 1"},
      {BYTES "u + n", "uint8 200 100"},
      {MIXED "(s == u).cat(s < u, s >= u, u <= s, u != s)", "bool 0 0 1 1 0 0 0 1 1 0 1 1 1 1 0"},
      {MIXED "(u > -1).cat(s < 2 ** 63, u == Variable('n', -1, 5).bind(-1))",
       "bool 1 1 1 1 1 1 0 0 0"},
      {"Tensor([True, False]).where(2 ** 40, 0)", "int64 1099511627776 0"},
      {MIXED "s + u", "!no integer type holds both int64 and uint64"},
      {MIXED "u.maximum(Variable('n', -1, 5))", "!values from -1 to 5 do not fit uint64"},
      {BYTES "u.maximum(n)", "!values from 1 to 300 do not fit uint8"},
      {BYTES "(u > 0).where(u, n)", "!do not fit uint8"},
      {BYTES "u.pad((1, 0), value=-1)", "!-1 does not fit uint8"},
      {BYTES "u[0] = n", "!do not fit uint8"},
      {BYTES "u[0] = 1e3", "!does not fit uint8"},
      {BYTES "u[:] = Tensor([1, 300])", "!do not fit uint8"},
      {BYTES "u.assign([1, 256])", "!256 does not fit uint8"},
      {T "t.masked_fill(t > 1, 2 ** 40)", "!1099511627776 does not fit int32"},
      {"Tensor([2 ** 63, -1])", "!does not fit int64"},
      {"Tensor([True]) + 2 ** 70", "!does not fit"},
      {"Variable('n', 0, 300, dtypes.uint8)", "!do not fit uint8"},
  };
  check_scripts(CASES, G_N_ELEMENTS(CASES));
}

TEST("/frontend/scripts/results") {
  static const char *const CASES[][2] = {
      {T "print(f'{t.shape} {{t}} {(t * 2).numpy()!r:>{9}} {len(t)=}')", "int32 2 4 6 8"},
      {T "print('sum: ' f\"{t.sum().item():.2f} in {time.time() - start}s\")", "int32 10"},
      {T "print(f'{np.linalg.norm((-t).numpy())}')", "int32 -1 -2 -3 -4"},
      {T "print([(t + 1).tolist()], np.array([0]))", "int32 2 3 4 5"},
      {T "assert (t + 1).tolist() == t.tolist(), {'why': 1}", "int32 2 3 4 5"},
      {T "assert np.allclose([0], (t * 3).numpy())", "int32 3 6 9 12"},
      {T "n = Variable('n', 0, 9).bind(1); assert (t > 1).all(); assert n > 0", "bool 0"},
      {T "u = t * 2; assert t.shape == (4,) and t is not None", "int32 2 4 6 8"},
      {T "assert t.assign(0).realize().shape; out = t + 1", "int32 1 1 1 1"},
      {T "np.testing.assert_equal(np.array([0]), (t * 2).numpy()); wanted = np.array([0]) + 1",
       "int32 2 4 6 8"},
      {T "bits = 8; t.cast(f'int{bits}')", "int8 1 2 3 4"},
      {T "assert all(x for x in t.tolist()); t + 1", "int32 2 3 4 5"},
      {T "out = t; print(f'{t.nothing().item()}')", "int32 1 2 3 4"},
      {T "print(f'{t.nothing().item()}')", "!1:38: Tensor has no attribute 'nothing'"},
      {T "assert all(x for x in (t + 1).tolist())", "!comprehensions are not supported"},
      {T "out = t; assert t.assign(nothing)", "!'nothing' is not defined"},
      {T "print(f'{t')", "!never closed"},
  };
  check_scripts(CASES, G_N_ELEMENTS(CASES));
}
