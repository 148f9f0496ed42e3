/* Chooses which nodes of a folded graph get a box. */
#pragma once

#include "viz/compose/folding.h"

/* Boxes in the neighbourhood of a change: about what a window shows at natural size. */
enum { FOCUS_BOXES = 18 };

/* For each vertex, whether it is shown: about `budget` around the change, and besides those the
 * selection and whatever the user has opened. Free it. */
gboolean *focus_choose(const Subject *subject, const Fold *folds, const SceneRequest *request,
                       guint budget);
