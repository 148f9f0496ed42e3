/* Without a GPU, on X11, Cairo draws each frame in memory that it shares with the server, and gives
 * that memory back when the frame is done. Faulting it in again takes half of the next frame's
 * time. Cairo keeps its pool while any image is in it, so the window holds one. */
#pragma once

#include <gtk/gtk.h>

/* Call before each frame. Does nothing on other systems. */
void frame_memory_keep(GtkWidget *widget);
