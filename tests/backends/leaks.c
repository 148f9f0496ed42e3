/* The suppressions for drivers must not hide a leak of ours, even one that LLVM allocated. */
#include "tests/support/leaks.h"
#include "backends/llvm/machine.h"
#include "tests/support/test.h"

#ifdef __SANITIZE_ADDRESS__
/* Several, since a register or the stack may still point to the last. */
enum { PLANTED = 8 };

static void assert_leak_is_caught(void (*leak)(void), const char *report) {
  if (g_test_subprocess()) {
    for (guint i = 0; i < PLANTED; i++)
      leak();
    leaks_check_now();
    return;
  }
  g_test_trap_subprocess(NULL, 0, 0);
  g_test_trap_assert_failed();
  g_test_trap_assert_stderr(report);
}

static void leak_a_string(void) {
  g_assert_nonnull(g_string_new("planted"));
}

static void leak_an_llvm_context(void) {
  g_assert_nonnull(LLVMContextCreate());
}

TEST("/backends/leaks/ours-are-caught") {
  assert_leak_is_caught(leak_a_string, "*Direct leak*g_malloc*");
}

TEST("/backends/leaks/our-llvm-objects-are-caught") {
  assert_leak_is_caught(leak_an_llvm_context, "*leak of*LLVMContextCreate*");
}
#endif
