/* Control over LeakSanitizer. It does nothing in an ordinary build. */
#pragma once

/* Checks for leaks now, instead of when the process ends. */
void leaks_check_now(void);
