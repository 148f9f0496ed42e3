/* The command line's actions. Each gives an exit status, or sets `error`. */
#pragma once

#include "app/cli/arguments.h"
#include "app/cli/console.h"
#include "app/cli/destination.h"
#include "app/cli/usage.h"
#include "core/trace/cut.h"

/* --trace */
ExitStatus cli_export(const Arguments *arguments, const Call *call, GError **error);
/* Every action that is a command of app/commands. */
ExitStatus cli_ask(const Arguments *arguments, const Call *call, GError **error);

/* Opens it and passes on its warning. Without `traced`, a kernel is not compiled yet. */
Document *cli_open(const Arguments *arguments, const DocumentSource *source, gboolean traced,
                   const Call *call, GError **error);
FileKinds cli_kind_of(const Document *document);
/* To -o, as a trace that opens at `step`, unless that is -1. */
gboolean cli_save_trace(const Arguments *arguments, Document *document, gint64 step,
                        GError **error);
/* To -o, as a trace or a page of all of it or of --kernel. */
gboolean cli_save_report(const Arguments *arguments, Document *document, GError **error);
/* Fails unless --step is absent or lies in the trace, and in `part` if --kernel is given. */
gboolean cli_check_step(const Arguments *arguments, const Trace *trace, const TracePart *part,
                        GError **error);
