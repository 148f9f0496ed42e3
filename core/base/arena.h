/* A bump allocator for many small objects that die together. Addresses never move. */
#pragma once

#include <glib.h>

typedef struct Arena Arena;

Arena *arena_new(void);
void arena_free(Arena *arena);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Arena, arena_free)

/* Zeroed, and aligned for any type. */
gpointer arena_alloc(Arena *arena, gsize size);
gpointer arena_copy(Arena *arena, gconstpointer data, gsize size);
char *arena_strndup(Arena *arena, const char *text, gsize length);

#define arena_array(arena, Type, count) ((Type *)arena_alloc(arena, sizeof(Type) * (count)))
