/* LLVM IR and assembly as listings. Debug lines carry each origin through LLVM, and are then taken
 * out of the text. */
#include <llvm-c/DebugInfo.h>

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

Listing *llvm_render_ir(const Program *program, guint first, guint count, GError **error) {
  g_autoptr(LlvmUnit) unit = unit_for_kernels(program, first, count, error);
  if (unit == NULL)
    return NULL;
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
