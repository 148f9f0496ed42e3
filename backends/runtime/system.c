#include "backends/runtime/system.h"

#include <dlfcn.h>
#include <gio/gio.h>
#include <glib/gstdio.h>
#include <link.h>
#include <signal.h>
#include <sys/prctl.h>

#include "core/base/error.h"
#include "core/base/file.h"

enum { MAX_MESSAGE_BYTES = 2000 };

gboolean system_load_library(const char *file, const char *const *names, gpointer functions,
                             const char *advice, GError **error) {
  gpointer library = dlopen(file, RTLD_NOW | RTLD_LOCAL);
  if (library == NULL)
    return fail(error, ERROR_UNAVAILABLE, "%s cannot be loaded; %s", file, advice);
  for (gsize i = 0; names[i] != NULL; i++) {
    gpointer function = dlsym(library, names[i]);
    if (function == NULL)
      return fail(error, ERROR_UNAVAILABLE, "%s is too old, and lacks %s", file, names[i]);
    memcpy((char *)functions + i * sizeof function, &function, sizeof function);
  }
  return TRUE;
}

static int add_library_name(struct dl_phdr_info *library, size_t size, void *names) {
  g_ptr_array_add(names, g_strdup(library->dlpi_name));
  return 0;
}

void system_keep_libraries(void) {
  g_autoptr(GPtrArray) names = g_ptr_array_new_with_free_func(g_free);
  dl_iterate_phdr(add_library_name, names);
  for (guint i = 0; i < names->len; i++)
    dlopen(names->pdata[i], RTLD_LAZY | RTLD_NOLOAD | RTLD_NODELETE);
}

gboolean system_has_program(const char *program, const char *advice, GError **error) {
  g_autofree char *path = g_find_program_in_path(program);
  return path != NULL || fail(error, ERROR_UNAVAILABLE, "%s was not found; %s", program, advice);
}

static void die_with_parent(gpointer unused) {
  prctl(PR_SET_PDEATHSIG, SIGKILL);
}

static gboolean run_compiler(const char *const *command, const char *source, GError **error) {
  g_autoptr(GSubprocessLauncher) launcher =
      g_subprocess_launcher_new(G_SUBPROCESS_FLAGS_STDIN_PIPE | G_SUBPROCESS_FLAGS_STDOUT_PIPE |
                                G_SUBPROCESS_FLAGS_STDERR_MERGE);
  g_subprocess_launcher_set_child_setup(launcher, die_with_parent, NULL, NULL);
  g_autoptr(GError) cause = NULL;
  g_autoptr(GSubprocess) compiler = g_subprocess_launcher_spawnv(launcher, command, &cause);
  g_autoptr(GBytes) input = g_bytes_new_static(source, strlen(source));
  g_autoptr(GBytes) output = NULL;
  if (compiler == NULL || !g_subprocess_communicate(compiler, input, NULL, &output, NULL, &cause))
    return fail(error, ERROR_COMPILE, "%s failed: %s", command[0], cause->message);
  if (g_subprocess_get_successful(compiler))
    return TRUE;
  gsize size = 0;
  const char *messages = g_bytes_get_data(output, &size);
  g_autofree char *shown =
      g_utf8_make_valid(size > 0 ? messages : "", (gssize)MIN(size, MAX_MESSAGE_BYTES));
  return fail(error, ERROR_COMPILE, "%s failed:\n%s", command[0], g_strchomp(shown));
}

GBytes *system_compile(const char *const *command, const char *source, GError **error) {
  g_autoptr(GError) cause = NULL;
  g_autofree char *folder = g_dir_make_tmp("uopviz-XXXXXX", &cause);
  if (folder == NULL) {
    fail(error, ERROR_COMPILE, "%s has nowhere to write: %s", command[0], cause->message);
    return NULL;
  }
  g_autofree char *output = g_build_filename(folder, "kernel", NULL);
  g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
  g_strv_builder_addv(builder, (const char **)command);
  g_strv_builder_add_many(builder, "-o", output, NULL);
  g_auto(GStrv) whole = g_strv_builder_end(builder);
  GBytes *result =
      run_compiler((const char *const *)whole, source, error) ? file_read(output, error) : NULL;
  g_unlink(output);
  g_rmdir(folder);
  return result;
}
