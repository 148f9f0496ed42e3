/* The command line's actions. Each gives an exit status, or sets `error`. */
#pragma once

#include "app/cli/arguments.h"
#include "app/cli/console.h"
#include "app/cli/destination.h"
#include "app/cli/usage.h"

/* --trace */
ExitStatus cli_export(const Arguments *arguments, const Call *call, GError **error);
/* Every action that is a command of app/commands. */
ExitStatus cli_ask(const Arguments *arguments, const Call *call, GError **error);

/* Opens a file and passes on its warning. Without `traced`, a kernel is not compiled yet. */
Document *cli_open(const Arguments *arguments, const char *path, gboolean traced, const Call *call,
                   GError **error);
FileKinds cli_kind_of(const Document *document);
/* To -o, as a trace that opens at --step. */
gboolean cli_save_trace(const Arguments *arguments, Document *document, GError **error);
/* Fails if --step or --kernel lies outside the trace. */
gboolean cli_check_position(const Arguments *arguments, const Trace *trace, GError **error);
