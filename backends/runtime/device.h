/* What running on a GPU is like, whichever driver does it: copy the buffers that the kernels name,
 * launch each kernel over its grid, and copy back those that were written. */
#pragma once

#include "backends/codegen/code.h"
#include "core/program/backend.h"

typedef struct {
  /* Readies `codes`, which outlive the result. */
  gpointer (*open)(const Program *program, const GPtrArray *codes, GError **error);
  /* The first upload to a slot allocates it. */
  gboolean (*upload)(gpointer device, guint slot, const Array *array, GError **error);
  gboolean (*download)(gpointer device, guint slot, Array *array, GError **error);
  /* Waits for the kernel, and gives its time by the device's clock. The grid is not empty. */
  gboolean (*launch)(gpointer device, guint kernel, const Grid *grid, const gint64 *variables,
                     gdouble *milliseconds, GError **error);
  GDestroyNotify close;
} Driver;

/* These fit the Backend interface. */
gpointer device_executable_new(const Driver *driver, const Capabilities *capabilities,
                               const Program *program, const BuildOptions *options, GError **error);
gboolean device_run(gpointer data, Memory *memory, gdouble *milliseconds, GError **error);
void device_free(gpointer data);
