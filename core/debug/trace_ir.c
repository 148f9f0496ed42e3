#include "core/debug/trace_ir.h"
