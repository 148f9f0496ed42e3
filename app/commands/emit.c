/* Writes the lowered kernels in a language.
 *
 * Arguments: what (s), the language; kernel (u), just that one; retarget (b), the user named no
 * target, so the language may pick one that suits it. */
#include "app/commands/results/emit.h"
#include "app/commands/command.h"
#include "backends/registry.h"
#include "core/base/error.h"
#include "core/compiler/pipeline/compile.h"

static Compilation *compile_for(const Language *language, const Request *request, GError **error) {
  g_autoptr(Recipe) recipe = recipe_copy(request->recipe);
  gboolean retarget = recipe->target == NULL;
  g_variant_dict_lookup(request->arguments, "retarget", "b", &retarget);
  const Target *target = recipe->target != NULL ? target_find(recipe->target, NULL) : NULL;
  if (retarget && (target == NULL || !language->suits(target))) {
    g_free(recipe->target);
    recipe->target = g_strdup(language->default_target);
  }
  return compile(recipe, NULL, error);
}

static void add_kernel(Report *report, const Program *program, guint number,
                       const Listing *listing) {
  EmitResult *result = report->result;
  gint64 *lines = arena_array(report->arena, gint64, listing->origins->len);
  for (guint i = 0; i < listing->origins->len; i++)
    lines[i] = g_array_index(listing->origins, gint, i);
  REPORT_ADD(report, result->kernels, EmittedKernel, number, program_kernel(program, number)->name,
             listing->text->str, {lines, listing->origins->len});
}

/* Several kernels share one header and their helpers, so their own texts cannot just be joined. */
static gboolean write_file(GString *text, const Language *language, const Program *program,
                           guint first, guint end, GError **error) {
  g_autoptr(Listing) file = language->render_file(program, first, end - first, error);
  if (file != NULL)
    g_string_assign(text, file->text->str);
  return file != NULL;
}

static gboolean add_kernels(Report *report, const Language *language, const Program *program,
                            guint first, guint end, GError **error) {
  REPORT_SET(report, EmitResult, .target = program->target->name);
  for (guint number = first; number < end; number++) {
    g_autoptr(Listing) listing = language_render(language, program, number, error);
    if (listing == NULL)
      return FALSE;
    add_kernel(report, program, number, listing);
    g_string_append(report->text, number > first ? "\n" : "");
    g_string_append(report->text, listing->text->str);
  }
  return end - first < 2 || language->render_file == NULL ||
         write_file(report->text, language, program, first, end, error);
}

gboolean command_emit(const Request *request, Report *report, GError **error) {
  const char *what = "linear";
  g_variant_dict_lookup(request->arguments, "what", "&s", &what);
  const Language *language = language_find(what, error);
  g_autoptr(Compilation) compilation =
      language != NULL ? compile_for(language, request, error) : NULL;
  if (compilation == NULL || !compilation_is_runnable(compilation, error))
    return FALSE;
  const Program *program = compilation->program;
  guint count = program->kernels->len;
  guint only = 0;
  if (!g_variant_dict_lookup(request->arguments, "kernel", "u", &only))
    return add_kernels(report, language, program, 0, count, error);
  if (only >= count)
    return fail(error, ERROR_INPUT, "there is no kernel %u: the program has %u, counted from 0",
                only, count);
  return add_kernels(report, language, program, only, only + 1, error);
}
