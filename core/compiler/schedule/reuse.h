/* Intermediates that take over the memory of earlier ones. */
#pragma once

#include "core/program/program.h"

/* Whether it has enough large intermediates for one to take over another's memory. */
gboolean may_reuse_memory(const Program *program);

/* Gives buffers their hosts from the scheduled graph. An ASSIGN that names a buffer which is still
 * needed, as a user's rule could make it, keeps memory of its own. */
void schedule_share_memory(Program *program, Node *scheduled);
