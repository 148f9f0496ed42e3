/* A pickle is a program for a stack machine, whose opcodes push values, build containers of them,
 * and keep them in a memo for later use. This runs it with values of plain data. The file is not
 * trusted: each length, memo key and stack height is checked, and the first fault ends the run. */
#include "core/tinygrad/pickle/pickle.h"

#include <gio/gio.h>
#include <malloc.h>
#include <string.h>

#include "core/base/arena.h"
#include "core/base/error.h"

enum { FIRST_PROTOCOL = 2, LAST_PROTOCOL = 5, PROTO = 0x80 };
enum { GZIP_ALLOWANCE = 16 << 20, MAX_CLASS_NAME = 200 };

struct Pickle {
  GBytes *bytes;
  Arena *arena;
  PyValue root;
};

/* The stack machine that a pickle is a program for. After a fault every operation is harmless. */
typedef struct {
  Arena *arena;
  const guint8 *at, *end;
  PyList stack, memo; /* not GArrays, since nearly every opcode touches them */
  GArray *marks;      /* heights of the stack */
  const char *fault;
  gboolean stopped;
} Machine;

static const char TRUNCATED[] = "is truncated";

static gboolean expect(Machine *machine, gboolean holds, const char *fault) {
  if (!holds && machine->fault == NULL)
    machine->fault = fault;
  return machine->fault == NULL;
}

static gboolean expect_intact(Machine *machine, gboolean holds) {
  return expect(machine, holds, "is damaged");
}

/* Input */

static const guint8 *take(Machine *machine, guint64 length) {
  if (!expect(machine, length <= (guint64)(machine->end - machine->at), TRUNCATED))
    return NULL;
  machine->at += length;
  return machine->at - length;
}

static guint64 little_endian(const guint8 *bytes, guint width) {
  guint64 number = 0;
  for (guint i = 0; bytes != NULL && i < width; i++)
    number |= (guint64)bytes[i] << (8 * i);
  return number;
}

static inline guint64 take_number(Machine *machine, guint width) {
  return little_endian(take(machine, width), width);
}

static PyValue take_bytes(Machine *machine, guint64 length) {
  const char *bytes = (const char *)take(machine, length);
  return bytes == NULL ? (PyValue){PY_BYTES, .text = ""}
                       : (PyValue){PY_BYTES, (guint32)length, .text = bytes};
}

static PyValue as_string(Machine *machine, PyValue bytes) {
  return (PyValue){PY_STR, bytes.length,
                   .text = arena_strndup(machine->arena, bytes.text, bytes.length)};
}

static PyValue take_line(Machine *machine) {
  const guint8 *end = memchr(machine->at, '\n', (gsize)(machine->end - machine->at));
  expect(machine, end != NULL, TRUNCATED);
  PyValue line = as_string(machine, take_bytes(machine, end == NULL ? 0 : end - machine->at));
  take(machine, 1);
  return line;
}

/* The stack */

static PyValue *stack_at(const Machine *machine, guint position) {
  return &machine->stack.items[position];
}

static inline void append(PyList *list, PyValue value) {
  if (list->length == list->capacity) {
    list->capacity = MAX(2 * list->capacity, 1024);
    list->items = g_renew(PyValue, list->items, list->capacity);
  }
  list->items[list->length++] = value;
}

static void push(Machine *machine, PyValue value) {
  if (expect(machine, machine->stack.length < MAX_PICKLE_DEPTH, "is nested too deeply"))
    append(&machine->stack, value);
}

static PyValue peek(Machine *machine, guint position) {
  return expect_intact(machine, position < machine->stack.length) ? *stack_at(machine, position)
                                                                  : (PyValue){PY_NONE};
}

static PyValue top(Machine *machine) {
  return peek(machine, machine->stack.length - 1);
}

/* The height of the stack without its top `count` values. */
static guint below(Machine *machine, guint count) {
  return expect_intact(machine, count <= machine->stack.length) ? machine->stack.length - count : 0;
}

static void drop_from(Machine *machine, guint start) {
  machine->stack.length = start;
}

static PyValue pop(Machine *machine) {
  PyValue value = top(machine);
  drop_from(machine, below(machine, 1));
  return value;
}

static guint pop_mark(Machine *machine) {
  if (!expect_intact(machine, machine->marks->len > 0))
    return 0;
  guint start = g_array_index(machine->marks, guint, machine->marks->len - 1);
  g_array_set_size(machine->marks, machine->marks->len - 1);
  return expect_intact(machine, start <= machine->stack.length) ? start : 0;
}

/* Where an opcode's operands start: `count` below the top, or for 0 at the last mark. */
static guint operands(Machine *machine, guint count) {
  return count == 0 ? pop_mark(machine) : below(machine, count);
}

/* Opcodes. Each takes one number from the table. */

static void op_nothing(Machine *machine, guint operand_bytes) {
  take(machine, operand_bytes);
}

static void op_protocol(Machine *machine, guint unused) {
  expect(machine, take_number(machine, 1) <= LAST_PROTOCOL, "uses a protocol newer than 5");
}

static void op_stop(Machine *machine, guint unused) {
  machine->stopped = TRUE;
}

static void op_mark(Machine *machine, guint unused) {
  if (expect(machine, machine->marks->len < MAX_PICKLE_DEPTH, "is nested too deeply"))
    g_array_append_val(machine->marks, machine->stack.length);
}

static void op_drop(Machine *machine, guint count) {
  drop_from(machine, operands(machine, count));
}

static void op_duplicate(Machine *machine, guint unused) {
  push(machine, top(machine));
}

static void op_none(Machine *machine, guint unused) {
  push(machine, (PyValue){PY_NONE});
}

static void op_bool(Machine *machine, guint truth) {
  push(machine, (PyValue){PY_BOOL, .integer = truth});
}

static void op_int(Machine *machine, guint width) {
  push(machine, (PyValue){PY_INT, .integer = (gint32)take_number(machine, width)});
}

static void op_long(Machine *machine, guint width) {
  PyValue value = take_bytes(machine, take_number(machine, width));
  guint length = value.length;
  if (length > sizeof(gint64)) {
    value.kind = PY_LONG;
  } else {
    guint64 bits = little_endian((const guint8 *)value.text, length);
    guint64 sign = length == 0 ? 0 : G_GUINT64_CONSTANT(1) << (8 * length - 1);
    value = (PyValue){PY_INT, .integer = (gint64)((bits ^ sign) - sign)};
  }
  push(machine, value);
}

static void op_float(Machine *machine, guint unused) {
  guint64 bits = take_number(machine, sizeof bits);
  push(machine, (PyValue){PY_FLOAT, .integer = (gint64)GUINT64_SWAP_LE_BE(bits)});
}

static void op_string(Machine *machine, guint width) {
  push(machine, as_string(machine, take_bytes(machine, take_number(machine, width))));
}

static void op_bytes(Machine *machine, guint width) {
  push(machine, take_bytes(machine, take_number(machine, width)));
}

static void op_empty_tuple(Machine *machine, guint unused) {
  push(machine, (PyValue){PY_TUPLE, .items = NULL});
}

static void op_tuple(Machine *machine, guint count) {
  guint start = operands(machine, count), length = machine->stack.length - start;
  const PyValue *items =
      length == 0 ? NULL
                  : arena_copy(machine->arena, stack_at(machine, start), length * sizeof(PyValue));
  drop_from(machine, start);
  push(machine, (PyValue){PY_TUPLE, length, .items = items});
}

static PyValue new_container(Machine *machine, PyKind kind) {
  return (PyValue){kind, .list = arena_array(machine->arena, PyList, 1)};
}

static void op_empty(Machine *machine, guint kind) {
  push(machine, new_container(machine, kind));
}

static void move_into(Machine *machine, PyList *list, guint start) {
  guint count = machine->stack.length - start;
  if (count > list->capacity - list->length) {
    list->capacity = MAX(list->length + count, 2 * list->length);
    PyValue *items = arena_array(machine->arena, PyValue, list->capacity);
    if (list->length > 0)
      memcpy(items, list->items, list->length * sizeof(PyValue));
    list->items = items;
  }
  for (guint i = 0; i < count; i++)
    list->items[list->length++] = *stack_at(machine, start + i);
  drop_from(machine, start);
}

static void op_collect(Machine *machine, guint kind) {
  PyValue container = new_container(machine, kind);
  move_into(machine, container.list, pop_mark(machine));
  push(machine, container);
}

/* Items added to an object, as to an OrderedDict or a deque, become its state. */
static void add_items(Machine *machine, guint start, PyKind kind) {
  PyValue target = peek(machine, start - 1);
  if (target.kind == PY_OBJECT && target.object->state.kind == PY_NONE)
    target.object->state = new_container(machine, kind);
  if (target.kind == PY_OBJECT)
    target = target.object->state;
  gboolean paired = kind != PY_DICT || (machine->stack.length - start) % 2 == 0;
  if (expect_intact(machine, target.kind == kind && paired))
    move_into(machine, target.list, start);
}

static void op_append(Machine *machine, guint count) {
  add_items(machine, operands(machine, count), PY_LIST);
}

static void op_set_items(Machine *machine, guint count) {
  add_items(machine, operands(machine, count), PY_DICT);
}

static void op_add_to_set(Machine *machine, guint count) {
  add_items(machine, operands(machine, count), PY_SET);
}

/* Python numbers its memo in order, from 0 or 1. A width of 0 means the next number. */
static void op_remember(Machine *machine, guint width) {
  guint64 index = width == 0 ? machine->memo.length : take_number(machine, width);
  PyValue value = top(machine);
  if (!expect_intact(machine, index <= machine->memo.length + 1))
    return;
  while (index >= machine->memo.length)
    append(&machine->memo, (PyValue){PY_NONE});
  machine->memo.items[index] = value;
}

static void op_recall(Machine *machine, guint width) {
  guint64 index = take_number(machine, width);
  if (expect_intact(machine, index < machine->memo.length))
    push(machine, machine->memo.items[index]);
}

static void op_class(Machine *machine, guint from_stack) {
  PyValue name;
  if (from_stack) {
    name = pop(machine);
    pop(machine);
  } else {
    take_line(machine);
    name = take_line(machine);
  }
  if (expect_intact(machine, name.kind == PY_STR && name.length <= MAX_CLASS_NAME))
    push(machine, (PyValue){PY_CLASS, name.length, .text = name.text});
}

/* Python before 3.11.7 writes an enum member as getattr(Class, "NAME"), and later as Class(number).
 * Both become an object of that class. */
static void op_call(Machine *machine, guint has_keywords) {
  PyValue state = has_keywords ? pop(machine) : (PyValue){PY_NONE};
  PyValue args = pop(machine), callee = pop(machine);
  if (!expect_intact(machine, args.kind == PY_TUPLE))
    return;
  const char *name = callee.kind == PY_CLASS ? callee.text : "call";
  if (g_str_equal(name, "getattr") && py_item(args, 0).kind == PY_CLASS) {
    name = args.items[0].text;
    args = (PyValue){PY_TUPLE, args.length - 1, .items = args.items + 1};
  }
  PyObject *object = arena_copy(machine->arena, &(PyObject){name, args, state}, sizeof(PyObject));
  push(machine, (PyValue){PY_OBJECT, .object = object});
}

static void op_set_state(Machine *machine, guint unused) {
  PyValue state = pop(machine), target = top(machine);
  if (expect_intact(machine, target.kind == PY_OBJECT))
    target.object->state = state;
}

typedef struct {
  void (*run)(Machine *machine, guint parameter);
  guint parameter;
} Opcode;

/* The comments give the names that Python's pickletools uses. */
static const Opcode OPCODES[256] = {
    [PROTO] = {op_protocol},
    [0x95] = {op_nothing, 8},      /* FRAME */
    [0x98] = {op_nothing},         /* READONLY_BUFFER */
    ['.'] = {op_stop},             /* STOP */
    ['('] = {op_mark},             /* MARK */
    ['0'] = {op_drop, 1},          /* POP */
    ['1'] = {op_drop},             /* POP_MARK */
    ['2'] = {op_duplicate},        /* DUP */
    ['N'] = {op_none},             /* NONE */
    [0x88] = {op_bool, TRUE},      /* NEWTRUE */
    [0x89] = {op_bool, FALSE},     /* NEWFALSE */
    ['K'] = {op_int, 1},           /* BININT1 */
    ['M'] = {op_int, 2},           /* BININT2 */
    ['J'] = {op_int, 4},           /* BININT */
    [0x8a] = {op_long, 1},         /* LONG1 */
    [0x8b] = {op_long, 4},         /* LONG4 */
    ['G'] = {op_float},            /* BINFLOAT */
    [0x8c] = {op_string, 1},       /* SHORT_BINUNICODE */
    ['X'] = {op_string, 4},        /* BINUNICODE */
    [0x8d] = {op_string, 8},       /* BINUNICODE8 */
    ['U'] = {op_string, 1},        /* SHORT_BINSTRING */
    ['T'] = {op_string, 4},        /* BINSTRING */
    ['C'] = {op_bytes, 1},         /* SHORT_BINBYTES */
    ['B'] = {op_bytes, 4},         /* BINBYTES */
    [0x8e] = {op_bytes, 8},        /* BINBYTES8 */
    [0x96] = {op_bytes, 8},        /* BYTEARRAY8 */
    [')'] = {op_empty_tuple},      /* EMPTY_TUPLE */
    ['t'] = {op_tuple},            /* TUPLE */
    [0x85] = {op_tuple, 1},        /* TUPLE1 */
    [0x86] = {op_tuple, 2},        /* TUPLE2 */
    [0x87] = {op_tuple, 3},        /* TUPLE3 */
    [']'] = {op_empty, PY_LIST},   /* EMPTY_LIST */
    ['}'] = {op_empty, PY_DICT},   /* EMPTY_DICT */
    [0x8f] = {op_empty, PY_SET},   /* EMPTY_SET */
    ['l'] = {op_collect, PY_LIST}, /* LIST */
    ['d'] = {op_collect, PY_DICT}, /* DICT */
    [0x91] = {op_collect, PY_SET}, /* FROZENSET */
    ['a'] = {op_append, 1},        /* APPEND */
    ['e'] = {op_append},           /* APPENDS */
    ['s'] = {op_set_items, 2},     /* SETITEM */
    ['u'] = {op_set_items},        /* SETITEMS */
    [0x90] = {op_add_to_set},      /* ADDITEMS */
    [0x94] = {op_remember},        /* MEMOIZE */
    ['q'] = {op_remember, 1},      /* BINPUT */
    ['r'] = {op_remember, 4},      /* LONG_BINPUT */
    ['h'] = {op_recall, 1},        /* BINGET */
    ['j'] = {op_recall, 4},        /* LONG_BINGET */
    ['c'] = {op_class, FALSE},     /* GLOBAL */
    [0x93] = {op_class, TRUE},     /* STACK_GLOBAL */
    ['R'] = {op_call},             /* REDUCE */
    [0x81] = {op_call},            /* NEWOBJ */
    [0x92] = {op_call, TRUE},      /* NEWOBJ_EX */
    ['b'] = {op_set_state},        /* BUILD */
};

static void run(Machine *machine) {
  while (machine->fault == NULL && !machine->stopped) {
    const guint8 *byte = take(machine, 1);
    const Opcode *opcode = &OPCODES[byte != NULL ? *byte : 0];
    if (expect_intact(machine, opcode->run != NULL))
      opcode->run(machine, opcode->parameter);
  }
}

static gboolean load(Pickle *pickle, GError **error) {
  gsize size;
  const guint8 *start = g_bytes_get_data(pickle->bytes, &size);
  g_autoptr(GArray) marks = g_array_new(FALSE, FALSE, sizeof(guint));
  Machine machine = {pickle->arena, start, start + size, .marks = marks};
  run(&machine);
  pickle->root = top(&machine);
  g_free(machine.stack.items);
  g_free(machine.memo.items);
  return machine.fault == NULL ||
         fail(error, ERROR_INPUT, "the pickle %s, at byte %td", machine.fault, machine.at - start);
}

/* Files */

static gboolean is_gzip(GBytes *bytes) {
  gsize size;
  const guint8 *data = g_bytes_get_data(bytes, &size);
  return size >= 2 && data[0] == 0x1f && data[1] == 0x8b;
}

static gboolean is_pickle(GBytes *bytes) {
  gsize size;
  const guint8 *data = g_bytes_get_data(bytes, &size);
  return size >= 1 && data[0] == PROTO &&
         (size == 1 || (data[1] >= FIRST_PROTOCOL && data[1] < ' '));
}

gboolean pickle_recognize(GBytes *bytes) {
  return is_gzip(bytes) || is_pickle(bytes);
}

/* Where the next member starts, or `size`. A tape or an archiver may pad a member with zeros. */
static gsize skip_padding(const guint8 *data, gsize at, gsize size) {
  while (at < size && data[at] == 0)
    at++;
  return at;
}

/* A gzip file is a series of members, and holds what they do, joined (RFC 1952). */
static gboolean gunzip(GBytes *bytes, GString *out, GError **error) {
  gsize size, at = 0, used = 0;
  const guint8 *data = g_bytes_get_data(bytes, &size);
  guint64 limit = MIN(GZIP_ALLOWANCE + (guint64)size * MAX_GZIP_RATIO, MAX_PICKLE_BYTES);
  g_autoptr(GZlibDecompressor) zlib = g_zlib_decompressor_new(G_ZLIB_COMPRESSOR_FORMAT_GZIP);
  for (GConverterResult result = G_CONVERTER_CONVERTED;
       result != G_CONVERTER_FINISHED || at < size;) {
    if (result == G_CONVERTER_FINISHED)
      g_converter_reset(G_CONVERTER(zlib));
    if (used >= limit)
      return fail(error, ERROR_INPUT, "the gzip data expands beyond the limit of %u MB",
                  (guint)(limit >> 20));
    gsize read = 0, written = 0;
    g_string_set_size(out, used + GZIP_ALLOWANCE);
    result = g_converter_convert(G_CONVERTER(zlib), data + at, size - at, out->str + used,
                                 out->len - used, G_CONVERTER_INPUT_AT_END, &read, &written, NULL);
    if (result == G_CONVERTER_ERROR)
      return fail(error, ERROR_INPUT, "the gzip data is %s", at == size ? "truncated" : "damaged");
    at = result == G_CONVERTER_FINISHED ? skip_padding(data, at + read, size) : at + read;
    used += written;
  }
  g_string_truncate(out, used);
  return TRUE;
}

static GBytes *unpack(GBytes *bytes, GError **error) {
  if (!is_gzip(bytes))
    return g_bytes_ref(bytes);
  g_autoptr(GString) out = g_string_new(NULL);
  return gunzip(bytes, out, error) ? g_string_free_to_bytes(g_steal_pointer(&out)) : NULL;
}

static gboolean check_contents(GBytes *bytes, GError **error) {
  if (!is_pickle(bytes))
    return fail(error, ERROR_INPUT, "it does not hold a pickle");
  return g_bytes_get_size(bytes) <= MAX_PICKLE_BYTES ||
         fail(error, ERROR_INPUT, "the pickle is larger than the limit of 2 GB");
}

Pickle *pickle_read(GBytes *bytes, GError **error) {
  g_autoptr(GBytes) plain = unpack(bytes, error);
  if (plain == NULL || !check_contents(plain, error))
    return NULL;
  g_autoptr(Pickle) pickle = g_new0(Pickle, 1);
  pickle->bytes = g_steal_pointer(&plain);
  pickle->arena = arena_new();
  return load(pickle, error) ? g_steal_pointer(&pickle) : NULL;
}

void pickle_free(Pickle *pickle) {
  g_bytes_unref(pickle->bytes);
  arena_free(pickle->arena);
  g_free(pickle);
  /* It was many times the size of its trace, whose own blocks now lie among the free ones. */
  malloc_trim(0);
}

PyValue pickle_root(const Pickle *pickle) {
  return pickle->root;
}

gsize pickle_size(const Pickle *pickle) {
  return g_bytes_get_size(pickle->bytes);
}
