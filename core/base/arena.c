#include "core/base/arena.h"

#include <string.h>

enum { BLOCK_SIZE = 64 * 1024, ALIGNMENT = 16 };

struct Arena {
  GPtrArray *blocks;
  char *next;
  gsize room;
};

Arena *arena_new(void) {
  Arena *arena = g_new0(Arena, 1);
  arena->blocks = g_ptr_array_new_with_free_func(g_free);
  return arena;
}

void arena_free(Arena *arena) {
  g_ptr_array_unref(arena->blocks);
  g_free(arena);
}

/* Not zeroed, so that a page is first touched when it is used. */
static gpointer take(Arena *arena, gsize size) {
  size = MAX((size + ALIGNMENT - 1) / ALIGNMENT, 1) * ALIGNMENT;
  if (size > arena->room) {
    arena->room = MAX(size, BLOCK_SIZE);
    arena->next = g_malloc(arena->room);
    g_ptr_array_add(arena->blocks, arena->next);
  }
  gpointer memory = arena->next;
  arena->next += size;
  arena->room -= size;
  return memory;
}

gpointer arena_alloc(Arena *arena, gsize size) {
  return memset(take(arena, size), 0, size);
}

gpointer arena_copy(Arena *arena, gconstpointer data, gsize size) {
  return size == 0 ? NULL : memcpy(take(arena, size), data, size);
}

char *arena_strndup(Arena *arena, const char *text, gsize length) {
  return memcpy(arena_alloc(arena, length + 1), text, length);
}
