/* Each reader of a stranger's bytes, with what the program does next with what it read. None may
 * crash, leak or hang, whatever the bytes. */
#pragma once

#include <glib.h>

typedef struct {
  const char *name; /* also its folder under corpus/ */
  void (*read)(GBytes *bytes);
} FuzzedReader;

/* Ends at a row without a name. */
extern const FuzzedReader fuzzed_readers[];
