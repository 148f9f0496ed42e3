/* LLVM IR and assembly as listings. Debug lines carry each origin through LLVM, and are then taken
 * out of the text. */
#include <llvm-c/DebugInfo.h>

#include "backends/llvm/llvm.h"
#include "backends/llvm/machine.h"

static LlvmUnit *unit_for_kernel(const Program *program, guint kernel, GError **error) {
  Dialect dialect = llvm_dialect(program->target);
  g_autoptr(Code) code = code_new(program, kernel, &dialect, TRUE, error);
  return code != NULL ? llvm_unit_new(&dialect, &(const Code *){code}, 1, TRUE, error) : NULL;
}

/* Cuts the next line off `*text`; NULL at the end. */
static char *next_line(char **text) {
  return *text == NULL || **text == '\0' ? NULL : strsep(text, "\n");
}

/* LLVM IR */

static GArray *instruction_origins(LLVMValueRef function) {
  GArray *origins = g_array_new(FALSE, FALSE, sizeof(gint));
  for (LLVMBasicBlockRef block = LLVMGetFirstBasicBlock(function); block != NULL;
       block = LLVMGetNextBasicBlock(block))
    for (LLVMValueRef at = LLVMGetFirstInstruction(block); at != NULL;
         at = LLVMGetNextInstruction(at))
      g_array_append_vals(origins, &(gint){(gint)LLVMGetDebugLocLine(at) - 1}, 1);
  return origins;
}

Listing *llvm_render_ir(const Program *program, guint kernel, GError **error) {
  g_autoptr(LlvmUnit) unit = unit_for_kernel(program, kernel, error);
  if (unit == NULL)
    return NULL;
  g_autoptr(GArray) origins = instruction_origins(LLVMGetFirstFunction(unit->module));
  LLVMStripModuleDebugInfo(unit->module);
  char *text = LLVMPrintModuleToString(unit->module);
  Listing *listing = listing_new();
  guint seen = 0;
  char *rest = text;
  for (char *line = next_line(&rest); line != NULL; line = next_line(&rest)) {
    gboolean is_instruction = g_str_has_prefix(line, "  ") && seen < origins->len;
    if (line[0] != '!')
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

Listing *llvm_render_assembly(const Program *program, guint kernel, GError **error) {
  g_autoptr(LlvmUnit) unit = unit_for_kernel(program, kernel, error);
  g_autofree char *text = unit != NULL ? llvm_unit_assembly(unit, error) : NULL;
  if (text == NULL)
    return NULL;
  Listing *listing = listing_new();
  gint origin = NO_ORIGIN;
  char *rest = text;
  for (char *line = next_line(&rest); line != NULL; line = next_line(&rest)) {
    const char *statement = line + strspn(line, " \t");
    if (g_str_has_prefix(statement, ".section\t.debug"))
      break;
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
