/* Ends a process that runs out of memory with a plain message, where it would seem to crash. */
#pragma once

/* From now on, running out prints `message` on standard error and `answer` on standard output, and
 * exits with `status`. The texts are static, and may be empty. A later call replaces the terms. */
void out_of_memory_watch(int status, const char *message, const char *answer);
