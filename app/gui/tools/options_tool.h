/* Each kernel's options and its axes by number, and the controls for all else that decides a run:
 * fast math, threads, variables and inputs. */
#pragma once

#include "app/gui/tools/tool.h"

G_DECLARE_FINAL_TYPE(UopvizOptionsTool, uopviz_options_tool, UOPVIZ, OPTIONS_TOOL, UopvizTool)
