/* Control over LeakSanitizer. It does nothing in an ordinary build. */
#pragma once

/* Checks for leaks now, instead of when the process ends. */
void leaks_check_now(void);

/* GLib drops its table of quarks on purpose each time that it outgrows it. This has it grow now,
 * unwatched, unless there is room for all the quarks that a window may need. */
void leaks_make_room_for_quarks(void);
