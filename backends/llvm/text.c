/* LLVM IR and assembly as listings. Debug lines carry each origin through LLVM, and are then taken
 * out of the text. */
#include <llvm-c/DebugInfo.h>

#include "backends/llvm/each_kernel.h"
#include "backends/llvm/llvm.h"
#include "backends/llvm/machine.h"

static LlvmUnit *unit_for_kernels(const Program *program, guint first, guint count,
                                  GError **error) {
  Capabilities capabilities = llvm_capabilities(program->target);
  g_autoptr(GPtrArray) codes = code_for_kernels(program, first, count, &capabilities, TRUE, error);
  return codes != NULL
             ? llvm_unit_new(&capabilities, (const Code *const *)codes->pdata, count, TRUE, error)
             : NULL;
}

/* Cuts the next line off `*text`; NULL at the end. */
static char *next_line(char **text) {
  return *text == NULL || **text == '\0' ? NULL : strsep(text, "\n");
}

/* LLVM IR */

static void add_origins(GArray *origins, LLVMValueRef function) {
  for (LLVMBasicBlockRef block = LLVMGetFirstBasicBlock(function); block != NULL;
       block = LLVMGetNextBasicBlock(block))
    for (LLVMValueRef at = LLVMGetFirstInstruction(block); at != NULL;
         at = LLVMGetNextInstruction(at))
      g_array_append_vals(origins, &(gint){(gint)LLVMGetDebugLocLine(at) - 1}, 1);
}

static GArray *instruction_origins(LLVMModuleRef module) {
  GArray *origins = g_array_new(FALSE, FALSE, sizeof(gint));
  for (LLVMValueRef at = LLVMGetFirstFunction(module); at != NULL; at = LLVMGetNextFunction(at))
    add_origins(origins, at);
  return origins;
}

static Listing *ir_listing(const LlvmUnit *unit) {
  g_autoptr(GArray) origins = instruction_origins(unit->module);
  LLVMStripModuleDebugInfo(unit->module);
  char *text = LLVMPrintModuleToString(unit->module);
  Listing *listing = listing_new();
  guint seen = 0;
  char *rest = text;
  for (char *line = next_line(&rest); line != NULL; line = next_line(&rest)) {
    gboolean is_instruction = g_str_has_prefix(line, "  ") && seen < origins->len;
    /* On a GPU, metadata may hold the launch bounds. */
    if (line[0] != '!' || unit->is_gpu)
      listing_add(listing, is_instruction ? g_array_index(origins, gint, seen++) : NO_ORIGIN, "%s",
                  line);
  }
  LLVMDisposeMessage(text);
  return listing;
}

Listing *llvm_render_ir(const Program *program, guint first, guint count, GError **error) {
  g_autoptr(LlvmUnit) unit = unit_for_kernels(program, first, count, error);
  return unit != NULL ? ir_listing(unit) : NULL;
}

static GBytes *make_ir(const Capabilities *capabilities, const Code *code, GError **error) {
  g_autoptr(LlvmUnit) unit = llvm_unit_new(capabilities, &code, 1, TRUE, error);
  g_autoptr(Listing) listing = unit != NULL ? ir_listing(unit) : NULL;
  return listing != NULL ? g_bytes_new(listing->text->str, listing->text->len + 1) : NULL;
}

/* Replaces `prefix` and a number by the name at that position. */
static GString *rename_numbered(const char *text, const char *prefix, char *const *names) {
  GString *out = g_string_sized_new(strlen(text));
  for (const char *found = strstr(text, prefix); found != NULL; found = strstr(text, prefix)) {
    /* The sigil stays. */
    g_string_append_len(out, text, found + 1 - text);
    char *end = NULL;
    g_string_append(out, names[g_ascii_strtoull(found + strlen(prefix), &end, 10)]);
    text = end;
  }
  return g_string_append(out, text);
}

/* The text of a lone kernel, with the names that the kernel and its buffers have in the program. */
static GBytes *with_own_names(const Program *program, guint number, const CompiledKernel *kernel) {
  const GArray *slots = kernel->lone->slots;
  g_auto(GStrv) buffers = g_new0(char *, slots->len + 1);
  for (guint i = 0; i < slots->len; i++) {
    guint slot = g_array_index(slots, guint, i);
    buffers[i] = code_name("data", slot, program_buffer(program, slot)->name);
  }
  g_autofree char *name = code_name("kernel", number, program_kernel(program, number)->name);
  g_autoptr(GString) named =
      rename_numbered(g_bytes_get_data(kernel->compiled->output, NULL), "@kernel", &name);
  return g_string_free_to_bytes(rename_numbered(named->str, "%data", buffers));
}

GPtrArray *llvm_render_each(const Program *program, Cache *cache) {
  static const Product ir_text = {"LLVM IR", FALSE, make_ir};
  g_autoptr(GArray) kernels = llvm_compile_each(program, &ir_text, TRUE, cache);
  GPtrArray *texts = g_ptr_array_new_with_free_func((GDestroyNotify)g_bytes_unref);
  for (guint number = 0; number < kernels->len; number++) {
    const CompiledKernel *kernel = &g_array_index(kernels, CompiledKernel, number);
    gboolean has_text = kernel->compiled != NULL && kernel->compiled->output != NULL;
    g_ptr_array_add(texts,
                    has_text ? with_own_names(program, number, kernel) : g_bytes_new(NULL, 0));
  }
  return texts;
}

/* Assembly */

static gboolean serves_debugging(const char *statement) {
  static const char *const prefixes[] = {".loc\t",  ".file\t", ".cfi_",   ".Ltmp",
                                         ".Lfunc_", ".size\t", "$L__tmp", "$L__func_"};
  for (guint i = 0; i < G_N_ELEMENTS(prefixes); i++)
    if (g_str_has_prefix(statement, prefixes[i]))
      return TRUE;
  return FALSE;
}

/* From ".loc FILE LINE COLUMN". */
static gint located_origin(const char *directive) {
  char *line = NULL;
  g_ascii_strtoll(directive + strlen(".loc"), &line, 10);
  return (gint)g_ascii_strtoll(line, NULL, 10) - 1;
}

#ifdef __aarch64__
#define HOST_COMMENT "//"
#else
#define HOST_COMMENT "#"
#endif

/* Only its comments say what LLVM spilled, and the others are noise. FALSE if nothing is left. */
static gboolean trim_comment(char *line) {
  char *comment = strstr(line, HOST_COMMENT);
  if (comment == NULL)
    return TRUE;
  if (spill_of_line(comment) == SPILL_NONE)
    *comment = '\0';
  return *g_strchomp(line) != '\0';
}

Listing *llvm_unit_listing(LlvmUnit *unit, GError **error) {
  if (!unit->is_gpu)
    LLVMSetTargetMachineAsmVerbosity(unit->machine, TRUE);
  g_autofree char *text = llvm_unit_assembly(unit, error);
  if (text == NULL)
    return NULL;
  Listing *listing = listing_new();
  gint origin = NO_ORIGIN;
  gboolean in_debug_section = FALSE;
  char *rest = text;
  for (char *line = next_line(&rest); line != NULL; line = next_line(&rest)) {
    if (!unit->is_gpu && !trim_comment(line))
      continue;
    const char *statement = line + strspn(line, " \t");
    if (g_str_has_prefix(statement, ".section\t"))
      in_debug_section = g_str_has_prefix(statement, ".section\t.debug");
    if (in_debug_section)
      continue;
    if (g_str_has_prefix(statement, ".globl\t") || g_str_has_prefix(statement, "// .globl\t"))
      origin = NO_ORIGIN;
    if (g_str_has_prefix(statement, ".loc\t"))
      origin = located_origin(statement);
    if (g_str_has_prefix(statement, ".target "))
      line[strcspn(line, ",")] = '\0'; /* PTX's ", debug" */
    gboolean is_instruction = statement > line && statement[0] != '.';
    if (!serves_debugging(statement))
      listing_add(listing, is_instruction ? origin : NO_ORIGIN, "%s", line);
  }
  return listing;
}

Listing *llvm_render_assembly(const Program *program, guint first, guint count, GError **error) {
  g_autoptr(LlvmUnit) unit = unit_for_kernels(program, first, count, error);
  return unit != NULL ? llvm_unit_listing(unit, error) : NULL;
}
