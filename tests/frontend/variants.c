/* The smaller scripts that --reduce tries. */
#include "core/debug/reduce/variants.h"

#include "tests/support/test.h"

static gboolean has_variant(const char *script, const char *wanted) {
  g_autoptr(Source) source = source_new("k", script);
  Variants variants = kernel_variants(source);
  gboolean is_found = FALSE;
  for (guint i = 0; !is_found && i < variants.count; i++) {
    g_autofree char *text = variants.make(variants.state, i);
    is_found = g_strcmp0(text, wanted) == 0;
  }
  variants.free_state(variants.state);
  return is_found;
}

TEST("/frontend/variants/reach inside blocks") {
  const char *script = "def f(x):\n  y = x + 1\n  return x.neg()\nfor i in range(9): a = f(a)\nb\n";
  static const char *const SMALLER[] = {
      "def f(x):\n  return x.neg()\nfor i in range(9): a = f(a)\nb\n",
      "def f(x):\n  y = x + 1\nfor i in range(9): a = f(a)\nb\n",
      "def f(x):\n  y = x + 1\n  return x\nfor i in range(9): a = f(a)\nb\n",
      "def f(x):\n  y = x + 1\n  return x.neg()\nfor i in range(1): a = f(a)\nb\n",
      "def f(x):\n  y = x + 1\n  return x.neg()\nfor i in range(9): pass\nb\n",
      "def f(x):\n  y = x + 1\n  return x.neg()\nb\n",
  };
  for (gsize i = 0; i < G_N_ELEMENTS(SMALLER); i++)
    g_assert_true(has_variant(script, SMALLER[i]));
}
