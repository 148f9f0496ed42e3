#include "backends/registry.h"

#include "backends/c/c.h"
#include "backends/cuda/cuda.h"
#include "backends/emulator/emulator.h"
#include "backends/llvm/llvm.h"
#include "backends/nir/nir.h"
#include "backends/opencl/opencl.h"
#include "backends/render/source.h"
#include "backends/runtime/estimate.h"
#include "core/base/error.h"
#include "core/ir/text.h"

/* Back ends */

static const Backend *const backends[] = {&llvm_backend, &emulator_backend, &c_backend,
                                          &opencl_backend, &cuda_backend};

const Backend *const *backend_list(guint *count) {
  *count = G_N_ELEMENTS(backends);
  return backends;
}

const Backend *backend_find(const char *name, GError **error) {
  g_autoptr(GString) names = g_string_new(NULL);
  for (guint i = 0; i < G_N_ELEMENTS(backends); i++) {
    if (g_str_equal(backends[i]->name, name))
      return backends[i];
    g_string_append_printf(names, "%s%s", i > 0 ? ", " : "", backends[i]->name);
  }
  fail(error, ERROR_INPUT, "unknown back end '%s'; it is one of %s", name, names->str);
  return NULL;
}

const Backend *backend_for(const Recipe *recipe, const Target *target, GError **error) {
  return backend_find(recipe->backend != NULL ? recipe->backend : target->default_backend, error);
}

/* Languages */

static Listing *render_linear(const Program *program, guint number, GError **error) {
  static const char *const labels[N_COSTS] = {"flops", "bytes of traffic", "bytes of memory"};
  Node *linear = program_kernel(program, number)->graph;
  Estimate estimate = estimate_kernel(program->store, linear);
  Listing *listing = listing_new();
  for (Cost cost = 0; cost < N_COSTS; cost++) {
    g_autofree char *expression = node_describe(estimate.costs[cost]);
    listing_add(listing, NO_ORIGIN, "# %s: %s", labels[cost],
                g_strdelimit(expression, "\r\n", ' '));
  }
  g_autofree char *text = ir_text(linear);
  char *rest = text;
  for (guint i = 0; i <= linear->n_src; i++)
    listing_add(listing, i < linear->n_src ? (gint)i : NO_ORIGIN, "%s", strsep(&rest, "\n"));
  return listing;
}

static gboolean any_target(const Target *target) {
  return TRUE;
}

static gboolean is_cpu(const Target *target) {
  return !target->has_work_groups;
}

static gboolean is_gpu(const Target *target) {
  return target->has_work_groups;
}

/* PTX and GLSL have only approximate functions, so the target must decompose them. */
static gboolean is_plain_gpu(const Target *target) {
  return target->has_work_groups && target->native_functions == 0;
}

static gboolean suits_llvm(const Target *target) {
  return is_cpu(target) || is_plain_gpu(target);
}

static const Language languages[] = {
    {"linear", "cpu", any_target, .render_kernel = render_linear},
    {"llvm", "cpu", suits_llvm, llvm_render_ir},
    {"asm", "cpu", is_cpu, llvm_render_assembly},
    {"c", "cpu", is_cpu, source_render_c},
    {"opencl", "opencl", is_gpu, source_render_opencl},
    {"ptx", "cuda", is_plain_gpu, llvm_render_assembly},
    {"glsl", "vulkan", is_plain_gpu, source_render_glsl},
    {"nir", "vulkan", is_plain_gpu, .render_kernel = nir_render},
};

const Language *language_find(const char *name, GError **error) {
  g_autoptr(GString) names = g_string_new("uops");
  for (guint i = 0; i < G_N_ELEMENTS(languages); i++) {
    if (g_str_equal(languages[i].name, name))
      return &languages[i];
    g_string_append_printf(names, ", %s", languages[i].name);
  }
  fail(error, ERROR_INPUT, "cannot emit '%s'; it is one of %s", name, names->str);
  return NULL;
}

Listing *language_render(const Language *language, const Program *program, guint number,
                         GError **error) {
  if (language->suits(program->target))
    return language->render_file != NULL ? language->render_file(program, number, 1, error)
                                         : language->render_kernel(program, number, error);
  fail(error, ERROR_INPUT, "%s cannot be written for the target %s; it suits --target %s",
       language->name, program->target->name, language->default_target);
  return NULL;
}
