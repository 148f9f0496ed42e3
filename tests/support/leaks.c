#include "tests/support/leaks.h"

#ifdef __SANITIZE_ADDRESS__
#include <sanitizer/lsan_interface.h>

/* GLib drops its first table of quarks on purpose once GTK outgrows it. So what the libraries
 * allocate as they are loaded does not count. */
static void before_libraries(void) {
  __lsan_disable();
}

__attribute__((section(".preinit_array"),
               used)) static void (*const early)(void) = before_libraries;

__attribute__((constructor(101))) static void after_libraries(void) {
  __lsan_enable();
}
#endif

void leaks_check_now(void) {
#ifdef __SANITIZE_ADDRESS__
  __lsan_do_leak_check();
#endif
}
