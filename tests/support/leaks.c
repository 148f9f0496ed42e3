#include "tests/support/leaks.h"

#ifdef __SANITIZE_ADDRESS__
#include <glib.h>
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

void leaks_make_room_for_quarks(void) {
#ifdef __SANITIZE_ADDRESS__
  enum { QUARKS_A_TABLE = 2048, MOST_USED = 100 };
  static guint count;
  __lsan_disable();
  for (GQuark last = MOST_USED + 1; last % QUARKS_A_TABLE > MOST_USED;) {
    g_autofree char *name = g_strdup_printf("filler-%u", count++);
    last = g_quark_from_string(name);
  }
  __lsan_enable();
#endif
}
