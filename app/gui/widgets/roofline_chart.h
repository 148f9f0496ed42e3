/* A roofline: each kernel's GFLOP/s against its flops for each byte, under one kernel's limits. */
#pragma once

#include <gtk/gtk.h>

#include "app/commands/results/run.h"

/* `chosen` is one of the run's kernels, and has a roofline. */
void roofline_chart_draw(GtkWidget *widget, cairo_t *cairo, const RunResult *run,
                         const RunKernel *chosen);
