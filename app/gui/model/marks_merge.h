/* What becomes of a tab's marks when its file is read again, and has marks of its own. */
#pragma once

#include "app/gui/model/marks.h"

/* Adds those of `filed`, so that neither side loses a word. `marks` is then unsaved if it has a
 * bookmark or a note that `filed` lacks. Both are about the same trace. */
void marks_merge(Marks *marks, const Marks *filed);
