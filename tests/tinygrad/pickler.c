#include "tests/tinygrad/pickler.h"

#include <string.h>

#include "core/tinygrad/import/tinygrad.h"

enum { MEMO_SIZE = 64 };

typedef struct {
  const char *at;
  GString *out;
} Pickler;

static void put_value(Pickler *pickler);

static gboolean take(Pickler *pickler, char expected) {
  pickler->at += strspn(pickler->at, " \n,:");
  gboolean found = *pickler->at == expected;
  pickler->at += found;
  return found;
}

static void put(Pickler *pickler, guint opcode, gconstpointer operand, gsize size) {
  g_string_append_len(g_string_append_c(pickler->out, (char)opcode), operand, (gssize)size);
}

static void put_text(Pickler *pickler, gsize length) {
  put(pickler, 'X', &(guint32){GUINT32_TO_LE(length)}, 4);
  g_string_append_len(pickler->out, pickler->at, (gssize)length);
  pickler->at += length;
}

static void put_items(Pickler *pickler, char closer, char opcode) {
  put(pickler, '(', NULL, 0);
  while (!take(pickler, closer))
    put_value(pickler);
  put(pickler, opcode, NULL, 0);
}

static void put_number(Pickler *pickler) {
  char *end;
  gdouble real = g_ascii_strtod(pickler->at, &end);
  guint64 bits;
  memcpy(&bits, &real, sizeof bits);
  if (memchr(pickler->at, '.', (gsize)(end - pickler->at)) != NULL)
    put(pickler, 'G', &(guint64){GUINT64_TO_BE(bits)}, 8);
  else
    put(pickler, 'J', &(gint32){GINT32_TO_LE((gint32)real)}, 4);
  pickler->at = end;
}

static void put_shared(Pickler *pickler) {
  guint8 slot = (guint8)strtol(pickler->at, (char **)&pickler->at, 10);
  if (*pickler->at != '=') {
    put(pickler, 'h', &slot, 1);
  } else if (*++pickler->at == '[') {
    put(pickler, ']', NULL, 0);
    put(pickler, 'q', &slot, 1);
    pickler->at++;
    put_items(pickler, ']', 'e');
  } else {
    put_value(pickler);
    put(pickler, 'q', &slot, 1);
  }
}

static void put_object(Pickler *pickler, const char *name) {
  if (*pickler->at == '.') {
    g_string_append_printf(pickler->out, "cbuiltins\ngetattr\ncmodule\n%s\n", name);
    pickler->at++;
    put_text(pickler, strspn(pickler->at, G_CSET_A_2_Z G_CSET_DIGITS "_"));
    put(pickler, 0x86, "R", 1);
    return;
  }
  g_string_append_printf(pickler->out, "cmodule\n%s\n", name);
  if (take(pickler, '(')) {
    put_items(pickler, ')', 't');
    put(pickler, 'R', NULL, 0);
    return;
  }
  put(pickler, ')', "\x81", 1);
  put_value(pickler);
  put(pickler, 'b', NULL, 0);
}

static void put_word(Pickler *pickler) {
  g_autofree char *word = g_strndup(pickler->at, strspn(pickler->at, G_CSET_a_2_z G_CSET_A_2_Z));
  g_assert_cmpstr(word, !=, "");
  pickler->at += strlen(word);
  if (g_str_equal(word, "None"))
    put(pickler, 'N', NULL, 0);
  else if (g_str_equal(word, "True") || g_str_equal(word, "False"))
    put(pickler, *word == 'T' ? 0x88 : 0x89, NULL, 0);
  else
    put_object(pickler, word);
}

static void put_value(Pickler *pickler) {
  if (take(pickler, '(')) {
    put_items(pickler, ')', 't');
  } else if (take(pickler, '[')) {
    put(pickler, ']', NULL, 0);
    put_items(pickler, ']', 'e');
  } else if (take(pickler, '{')) {
    put(pickler, '}', NULL, 0);
    put_items(pickler, '}', 'u');
  } else if (take(pickler, '\'')) {
    put_text(pickler, strcspn(pickler->at, "'"));
    pickler->at++;
  } else if (take(pickler, '$')) {
    put_shared(pickler);
  } else if (*pickler->at == '-' || g_ascii_isdigit(*pickler->at)) {
    put_number(pickler);
  } else {
    put_word(pickler);
  }
}

GBytes *pickle_literal(const char *literal) {
  Pickler pickler = {literal, g_string_new("\x80\x04N")};
  for (guint i = 0; i < MEMO_SIZE; i++)
    put(&pickler, 0x94, NULL, 0);
  put(&pickler, '0', NULL, 0);
  put_value(&pickler);
  return g_string_free_to_bytes(g_string_append_c(pickler.out, '.'));
}

/* Traces */

struct Script {
  const char *const *numbering;
  GString *nodes, *matches;
  GPtrArray *types; /* each is named by its position, from FIRST_TYPE up */
  int n_nodes;
};

enum { FIRST_TYPE = 48 };

Script *script_new(const char *const *numbering) {
  Script *script = g_new(Script, 1);
  *script = (Script){numbering, g_string_new(NULL), g_string_new(NULL), g_ptr_array_new()};
  return script;
}

void script_free(Script *script) {
  g_string_free(script->nodes, TRUE);
  g_string_free(script->matches, TRUE);
  g_ptr_array_unref(script->types);
  g_free(script);
}

static void append_op(Script *script, const char *op) {
  guint position = 0;
  while (script->numbering != NULL && !g_str_equal(script->numbering[position], op))
    position++;
  if (script->numbering == NULL)
    g_string_append_printf(script->nodes, "Ops.%s,", op);
  else
    g_string_append_printf(script->nodes, "Ops(%u),", position + 1);
}

static void append_type(Script *script, const char *type) {
  guint position;
  if (g_ptr_array_find_with_equal_func(script->types, type, g_str_equal, &position)) {
    g_string_append_printf(script->nodes, "$%u,", FIRST_TYPE + position);
    return;
  }
  g_string_append_printf(script->nodes, "$%u=", FIRST_TYPE + script->types->len);
  g_ptr_array_add(script->types, (gpointer)type);
  if (g_str_equal(type, "ptr"))
    g_string_append(script->nodes,
                    "PtrDType(0,0,'int',None,1,None,DType(0,0,'int',None),AddrSpace.GLOBAL,1,64),");
  else
    g_string_append_printf(script->nodes, "DType(0,0,'%s',None),", type);
}

int script_node(Script *script, const char *op, const char *type, const char *arg, ...) {
  g_string_append_printf(script->nodes, "%d:(", script->n_nodes);
  append_op(script, op);
  append_type(script, type);
  g_string_append_c(script->nodes, '(');
  va_list sources;
  va_start(sources, arg);
  for (int source; (source = va_arg(sources, int)) >= 0;)
    g_string_append_printf(script->nodes, "%d,", source);
  va_end(sources);
  g_string_append_printf(script->nodes, "),%s,None),", arg != NULL ? arg : "None");
  return script->n_nodes++;
}

int script_constant(Script *script, const char *type, int number) {
  g_autofree char *arg = g_strdup_printf("%d", number);
  return script_node(script, "CONST", type, arg, -1);
}

void script_firing(Script *script, int before, int after, int line) {
  g_string_append_printf(script->matches, "(%d,%d,('/home/me/tinygrad/uop/symbolic.py',%d),0.001),",
                         before, after, line);
}

static GBytes *pickle_group(Script *script, int root, const char *key) {
  g_autofree char *literal = g_strdup_printf(
      "RewriteTrace{'keys':[TracingKey{%s}],"
      "'rewrites':[[Pass{'loc':('/home/me/tinygrad/codegen/a.py',1), 'sink':%d, 'matches':[%s],"
      "  'name':'symbolic', 'depth':0, 'bottom_up':False}]], 'uop_fields':{%s}}",
      key, root, script->matches->str, script->nodes->str);
  return pickle_literal(literal);
}

GBytes *script_pickle(Script *script, int root) {
  return pickle_group(script, root,
                      "'display_name':'E_\033[34m4\033[0m', 'keys':('E_4',UOp()),"
                      " 'ret':ProgramSpec{'src':'void E_4() {}'}");
}

GBytes *script_pickle_expression(Script *script, int root) {
  return pickle_group(script, root, "'display_name':'simplify', 'keys':(), 'ret':None");
}

Trace *script_trace(Script *script, int root, char **warning) {
  g_autoptr(GBytes) pickle = script_pickle(script, root);
  g_autoptr(GError) error = NULL;
  Trace *trace = tinygrad_read("t.pkl", pickle, NULL, warning, &error);
  g_assert_no_error(error);
  return trace;
}
