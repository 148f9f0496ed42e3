/* LLVM's side of a compilation: a target machine and a module for it, from kernels to machine
 * code. */
#pragma once

#include <llvm-c/Core.h>
#include <llvm-c/Error.h>
#include <llvm-c/TargetMachine.h>

#include "backends/codegen/code.h"
#include "backends/runtime/listing.h"

typedef struct {
  LLVMContextRef context;
  LLVMTargetMachineRef machine;
  LLVMModuleRef module;
  LLVMDIBuilderRef debug; /* NULL unless lines are kept */
  LLVMMetadataRef file;
  gboolean is_gpu; /* NVPTX, else the host */
} LlvmUnit;

/* Making a unit does this too. */
void llvm_register_targets(void);

/* What LLVM is given of a kernel: for NVPTX if the target has work-groups, else for the host. */
Capabilities llvm_capabilities(const Target *target);

/* A module with a function for each Code. With `keep_lines`, each LLVM instruction has its origin,
 * plus one, as its line. Without, each host kernel gets a HostEntry. */
LlvmUnit *llvm_unit_new(const Capabilities *capabilities, const Code *const *codes, guint count,
                        gboolean keep_lines, GError **error);
/* For the host: a kernel that is already assembly, with its HostEntry; and a module in text. */
LlvmUnit *llvm_unit_from_assembly(const Code *code, const char *assembly, GError **error);
LlvmUnit *llvm_unit_from_ir(const char *ir, GError **error);
void llvm_unit_free(LlvmUnit *unit);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(LlvmUnit, llvm_unit_free)

/* Optimises the module, and gives an object file or assembly. The caller disposes of it. */
LLVMMemoryBufferRef llvm_unit_compile(LlvmUnit *unit, LLVMCodeGenFileType form, GError **error);
/* The same, as text. */
char *llvm_unit_assembly(LlvmUnit *unit, GError **error);
/* The same of a unit that keeps lines, for people. On the host, a spill has a comment. */
Listing *llvm_unit_listing(LlvmUnit *unit, GError **error);

/* Consumes `result`, and fails with ERROR_COMPILE unless it is success. */
gboolean llvm_succeeded(LLVMErrorRef result, GError **error);
