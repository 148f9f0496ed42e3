#include "backends/c/c.h"

#include <dlfcn.h>
#include <errno.h>
#include <sys/mman.h>
#include <unistd.h>

#include "backends/render/source.h"
#include "backends/runtime/host.h"
#include "backends/runtime/system.h"
#include "core/base/error.h"

/* It is loaded from memory, so it leaves no file behind and /tmp may forbid execution. */
typedef struct {
  int descriptor;
  gpointer handle;
} SharedObject;

static const char *const flags[] = {
    "-O2",
    "-ftree-vectorize",
    "-march=native",
#if defined(__x86_64__)
    "-mprefer-vector-width=512",
#endif
    "-ffp-contract=off",
    "-fno-math-errno",
    "-fno-trapping-math",
    "-fstack-clash-protection",
    "-fvisibility=hidden",
    "-fPIC",
    "-shared",
    "-pipe",
    "-w",
    "-x",
    "c",
    "-",
    "-lm",
    NULL,
};

/* $CC may have arguments of its own, as in "ccache gcc". */
static GStrv compiler_command(GError **error) {
  const char *setting = g_getenv("CC");
  g_auto(GStrv) words = NULL;
  if (!g_shell_parse_argv(setting != NULL && *setting != '\0' ? setting : "cc", NULL, &words,
                          NULL)) {
    fail(error, ERROR_UNAVAILABLE, "CC is '%s', which is not a command", setting);
    return NULL;
  }
  if (!system_has_program(words[0], "install gcc or clang, or set CC", error))
    return NULL;
  g_autoptr(GStrvBuilder) command = g_strv_builder_new();
  g_strv_builder_addv(command, (const char **)words);
  g_strv_builder_addv(command, (const char **)flags);
  return g_strv_builder_end(command);
}

static void unload(gpointer data) {
  SharedObject *object = data;
  if (object->handle != NULL)
    dlclose(object->handle);
  if (object->descriptor >= 0)
    close(object->descriptor);
  g_free(object);
}

static SharedObject *load(GBytes *contents, GError **error) {
  SharedObject *object = g_new0(SharedObject, 1);
  gsize size = 0;
  gconstpointer data = g_bytes_get_data(contents, &size);
  object->descriptor = memfd_create("kernels", MFD_CLOEXEC);
  g_autofree char *path = g_strdup_printf("/proc/self/fd/%d", object->descriptor);
  if (object->descriptor < 0 || write(object->descriptor, data, size) != (gssize)size)
    fail(error, ERROR_COMPILE, "the compiled kernels cannot be kept: %s", g_strerror(errno));
  else if ((object->handle = dlopen(path, RTLD_NOW | RTLD_LOCAL)) == NULL)
    fail(error, ERROR_COMPILE, "the compiled kernels cannot be loaded: %s", dlerror());
  if (object->handle == NULL)
    g_clear_pointer(&object, unload);
  return object;
}

static HostEntry find_entry(gpointer data, const char *symbol, GError **error) {
  HostEntry entry = (HostEntry)dlsym(((SharedObject *)data)->handle, symbol);
  if (entry == NULL)
    fail(error, ERROR_COMPILE, "the compiled kernels lack %s", symbol);
  return entry;
}

static gboolean check(const Target *target, GError **error) {
  g_auto(GStrv) command = host_check(target, error) ? compiler_command(error) : NULL;
  return command != NULL;
}

static gpointer build(const Program *program, const BuildOptions *options, GError **error) {
  g_auto(GStrv) command = compiler_command(error);
  Capabilities capabilities = source_capabilities(&c_syntax, program->target);
  g_autoptr(GPtrArray) codes =
      command != NULL ? code_for_program(program, &capabilities, options->trusted, error) : NULL;
  if (codes == NULL)
    return NULL;
  g_autoptr(Listing) source = source_render_program(&c_syntax, codes);
  g_autoptr(GBytes) compiled =
      system_compile((const char *const *)command, source->text->str, error);
  SharedObject *object = compiled != NULL ? load(compiled, error) : NULL;
  if (object == NULL)
    return NULL;
  return host_executable_new(program, codes, (HostLibrary){object, find_entry, unload}, options,
                             error);
}

const Backend c_backend = {
    .name = "c",
    .description = "Compiles C for this processor with $CC",
    .default_target = "cpu",
    .check = check,
    .build = build,
    .run = host_run,
    .free = host_free,
};
