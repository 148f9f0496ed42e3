/* A record is a plain struct that can be written as JSON and read back.
 *
 * RECORD() follows the struct and lists its fields, each of which becomes the key of its name:
 *
 *   typedef struct {
 *     const char *name;
 *     LIST_OF(Pass) passes;
 *   } Group;
 *   RECORD(Group, FIELD(name), LIST(passes, Pass))
 *
 * Every type has one value that stands for null: NULL, NaN or an infinity, ANSWER_NONE, and the
 * greatest value of an unsigned type, such as TRACE_NONE. A gboolean and a gint64 have none.
 * All that a record points to lies in one arena, so nothing is freed field by field. */
#pragma once

#include <json-glib/json-glib.h>

#include "core/base/arena.h"

typedef enum { ANSWER_NONE, ANSWER_NO, ANSWER_YES } Answer;

typedef struct {
  const char *name, *value;
} NamedText;

#define LIST_OF(Type) \
  struct {            \
    Type *items;      \
    guint len;        \
  }

typedef enum {
  FIELD_TEXT,
  FIELD_BOOLEAN,
  FIELD_ANSWER,
  FIELD_UINT32,
  FIELD_UINT64,
  FIELD_INT64,
  FIELD_DOUBLE,
  FIELD_RECORD, /* an item of a list */
  FIELD_OBJECT, /* a pointer to a record */
  FIELD_INLINE, /* the same, but its keys join those of its owner; the first is never left out */
  FIELD_MAP,    /* LIST_OF(NamedText), as an object */
} FieldKind;

typedef enum {
  OPTIONAL = 1 << 0, /* left out if it is null, or a list without `items` */
  INTERNAL = 1 << 1, /* passed between our processes, and not shown to users */
} FieldFlags;

typedef struct Field Field;
/* Gives the fields, up to one without a key, whose `size` is that of the record. */
typedef const Field *RecordType(void);

struct Field {
  const char *key;
  gsize offset;
  FieldKind kind; /* in a list, that of an item */
  RecordType *type;
  gsize size; /* in a list, that of an item; else 0 */
  FieldFlags flags;
};

/* clang-format off */
#define KIND_OF(value) \
  _Generic(value, const char *: FIELD_TEXT, gboolean: FIELD_BOOLEAN, guint32: FIELD_UINT32, \
           guint64: FIELD_UINT64, gint64: FIELD_INT64, gdouble: FIELD_DOUBLE)
#define MEMBER(name) (((Self *)NULL)->name)

/* Each may end with its flags. */
#define FIELD(name, ...) {#name, offsetof(Self, name), KIND_OF(MEMBER(name)), NULL, 0, __VA_ARGS__}
#define ANSWER(name, ...) {#name, offsetof(Self, name), FIELD_ANSWER, NULL, 0, __VA_ARGS__}
#define OBJECT(name, Type, ...) {#name, offsetof(Self, name), FIELD_OBJECT, Type##_type, 0, __VA_ARGS__}
#define INLINE(name, Type) {#name, offsetof(Self, name), FIELD_INLINE, Type##_type}
#define MAP(name) {#name, offsetof(Self, name), FIELD_MAP}
#define LIST(name, Type, ...) \
  {#name, offsetof(Self, name), FIELD_RECORD, Type##_type, sizeof(Type), __VA_ARGS__}
#define VALUES(name, Type) \
  {#name, offsetof(Self, name), KIND_OF(*MEMBER(name).items), NULL, sizeof(Type)}

#define RECORD(Type, ...) \
  static inline const Field *Type##_type(void) { \
    typedef Type Self; \
    static const Field fields[] = {__VA_ARGS__, {.size = sizeof(Type)}}; \
    return fields; \
  }
/* clang-format on */

/* Copies the record and its own texts; its lists and objects must be in the arena already. */
gpointer record_copy(Arena *arena, RecordType *type, gconstpointer record);
/* The same, to the end of a LIST_OF() that type. It may move the items before it. */
gpointer record_append(Arena *arena, gpointer list, RecordType *type, gconstpointer record);

JsonObject *record_to_json(RecordType *type, gconstpointer record, gboolean with_internal);
/* `json` may be a stranger's, or NULL. What is missing or of another type is read as null. */
gpointer record_from_json(Arena *arena, RecordType *type, JsonObject *json);
