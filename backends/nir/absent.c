/* NIR in a build without Vulkan's headers. */
#include "backends/nir/nir.h"
#include "core/base/error.h"

Listing *nir_render(const Program *program, guint kernel, GError **error) {
  fail(error, ERROR_UNAVAILABLE,
       "this uopviz was built without Vulkan, which NIR needs; install libvulkan-dev and build it "
       "again");
  return NULL;
}
