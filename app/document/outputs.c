#include "app/document/outputs.h"

#include <string.h>

#include "core/base/error.h"
#include "core/base/file.h"

static const struct {
  const char *word, *description;
  const char *extensions; /* the usual one first */
} contents[N_CONTENTS] = {
    [CONTENT_FOREIGN] = {NULL, "another kind of file",
                         "npz pkl pickle pt safetensors onnx csv tsv xml yaml yml toml "
                         "jpg jpeg gif bmp webp tif tiff ps eps gz xz bz2 zst zip tar "
                         "o so bc spv cubin metal wgsl js doc docx xls xlsx"},
    [CONTENT_TRACE] = {"uoptrace", "a saved trace", "uoptrace"},
    [CONTENT_ARRAY] = {NULL, "a NumPy array", "npy"},
    [CONTENT_PNG] = {"png", "a PNG picture", "png"},
    [CONTENT_PDF] = {"pdf", "a PDF document", "pdf"},
    [CONTENT_TEXT] = {"txt", "plain text", "txt text log md"},
    [CONTENT_JSON] = {"json", "JSON", "json"},
    [CONTENT_CHROME] = {"chrome", "a Chrome trace", "json"},
    [CONTENT_HTML] = {"html", "an HTML page", "html htm"},
    [CONTENT_DOT] = {"dot", "a Graphviz graph", "dot gv"},
    [CONTENT_SVG] = {"svg", "an SVG picture", "svg"},
    [CONTENT_KERNEL] = {"uops", "a kernel", "uop py"},
    [CONTENT_RULES] = {NULL, "rules", "rules"},
    [CONTENT_C] = {"c", "C", "c h cc cpp cu"},
    [CONTENT_LLVM] = {"llvm", "LLVM IR", "ll"},
    [CONTENT_ASSEMBLY] = {"asm", "assembly", "s asm"},
    [CONTENT_OPENCL] = {"opencl", "OpenCL C", "cl"},
    [CONTENT_PTX] = {"ptx", "PTX", "ptx"},
    [CONTENT_GLSL] = {"glsl", "GLSL", "glsl comp"},
    [CONTENT_NIR] = {"nir", "NIR", "nir"},
};

Content content_of_name(const char *path) {
  const char *dot = strrchr(path, '.');
  g_autofree char *extension = g_ascii_strdown(dot != NULL ? dot + 1 : "", -1);
  for (Content content = CONTENT_FOREIGN; content < N_CONTENTS; content++) {
    g_auto(GStrv) extensions = g_strsplit(contents[content].extensions, " ", -1);
    if (g_strv_contains((const char *const *)extensions, extension))
      return content;
  }
  return CONTENT_UNKNOWN;
}

Content content_of_word(const char *word) {
  for (Content content = CONTENT_FOREIGN; content < N_CONTENTS; content++)
    if (contents[content].word != NULL && g_ascii_strcasecmp(word, contents[content].word) == 0)
      return content;
  return CONTENT_UNKNOWN;
}

gboolean output_check_name(const char *path, Content content, GError **error) {
  Content named = content_of_name(path);
  if (named == CONTENT_UNKNOWN || named == content ||
      (named == CONTENT_JSON && content == CONTENT_CHROME) ||
      (named == CONTENT_TEXT && content > named))
    return TRUE;
  g_autofree char *name = g_filename_display_name(path);
  const char *extensions = contents[content].extensions;
  return fail(error, ERROR_INPUT, "%s: the name says %s, but this is %s; end the name in .%.*s",
              name, contents[named].description, contents[content].description,
              (int)strcspn(extensions, " "), extensions);
}

gboolean output_check_inputs(const char *path, const GPtrArray *inputs, GError **error) {
  for (guint i = 0; i < inputs->len; i++) {
    const char *input = inputs->pdata[i];
    if (!file_overwrites(path, input))
      continue;
    g_autofree char *written = g_filename_display_name(g_str_equal(path, "-") ? "<stdout>" : path);
    g_autofree char *source = g_filename_display_name(g_str_equal(input, "-") ? "<stdin>" : input);
    return fail(error, ERROR_INPUT,
                "%s: writing this would overwrite the input %s; choose another name", written,
                source);
  }
  return TRUE;
}
