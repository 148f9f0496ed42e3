#include "core/syntax/source.h"

#include "tests/support/test.h"

static Source *decode(const char *data, gsize size, GError **error) {
  g_autoptr(GBytes) bytes = g_bytes_new(data, size);
  return source_decode("k", bytes, error);
}

static void assert_decodes(const char *data, gsize size, const char *expected) {
  g_autoptr(GError) error = NULL;
  g_autoptr(Source) source = decode(data, size, &error);
  g_assert_no_error(error);
  g_assert_cmpstr(source->text, ==, expected);
}

TEST("/syntax/source/UTF-8 may have a byte-order mark and any line ends") {
  const char *text = "\ufeffé = 1\r\nb\rc\r\n\032";
  assert_decodes(text, strlen(text), "é = 1\nb\nc\n");
  assert_decodes("", 0, "");
}

TEST("/syntax/source/UTF-16 is refused with the way to convert it") {
  static const char *const ENCODINGS[] = {"UTF-16", "UTF-16LE", "UTF-16BE"};
  for (gsize i = 0; i < G_N_ELEMENTS(ENCODINGS); i++) {
    gsize size = 0;
    g_autofree char *data = g_convert("é = 1", -1, ENCODINGS[i], "UTF-8", NULL, &size, NULL);
    g_autoptr(GError) error = NULL;
    g_assert_null(decode(data, size, &error));
    assert_contains(error->message, "iconv -f UTF-16 -t UTF-8");
  }
}

TEST("/syntax/source/pastes") {
  static const char *const CASES[][2] = {
      {"# gr\xf6\xdf"
       "e\ra\r",
       "# gr\ufffd\ufffde\na\n"},
      {"See:\n```py\na\n```\nok", "    \n     \na\n   \n  "},
      {"```sh\npip\n```\n```py\na\n```\nso\n```\n>>> b\n1\n```",
       "     \n   \n   \n     \na\n   \n  \n   \n    b\n \n   "},
      {"```\na\n```\n```\n[1. 2.]\n```\n```\nError: no\n```\n```\n2 * a\n```",
       "   \na\n   \n   \n       \n   \n   \n         \n   \n   \n2 * a\n   "},
      {"```\na\n```\n```c``` or\n```\nb\n```", "   \na\n   \n          \n   \nb\n   "},
      {"```\na\n```\n```\n[1]\nb.item()\n```", "   \na\n   \n   \n[1]\nb.item()\n   "},
      {"a\n```\n", "a\n   \n"},
      {"'''\n```\n'''\na", "'''\n```\n'''\na"},
      {"In [9]: a\nOut[9]: 1\nIn [10]: b", "        a\n         \n         b"},
      {"In [9]: if a:\n   ...:   b\n   ...:\n1\nIn [10]: c", "if a:\n  b\n\n \nc"},
      {"In [1]:\na\nOut[1]:\n2", "       \na\n       \n "},
      {"$ python3\nPython 3.11\n>>> a", "         \n           \n    a"},
      {"```\nif a:\n    b\n```\n```\n>>> c\n```", "   \nif a:\n    b\n   \n   \nc\n   "},
      {"  ```py\n  if a:\n   b\n  ```", "       \nif a:\n b\n     "},
      {"me@pc:~$ python3 -c 'a' | cat\n1", "                     a       \n "},
      {"$ A=1 python -c \"f(\\\"x\\\")\"", "%env A=1        ;f(\"x\") "},
      {"$ export A=1\n$ python -c \"\nif a:\n b\n\"", "%env A=1   ;\n\nif a:\n b\n "},
      {"env A=1 uv run python -c 'a'", "%env A=1                 ;a "},
      {"# python -c 'a'\nb", "# python -c 'a'\nb"},
      {">>> f(\n... a)\n[1]\n", "    f(\n    a)\n   \n"},
  };
  for (gsize i = 0; i < G_N_ELEMENTS(CASES); i++)
    assert_decodes(CASES[i][0], strlen(CASES[i][0]), CASES[i][1]);
}

TEST("/syntax/source/notebook") {
  const char *text =
      "{\"cells\": [{\"cell_type\": \"markdown\", \"source\": [\"It's [wrong\"]},"
      "{\"cell_type\": \"code\", \"source\": [\"a = \\\"x\\\"\\n\", \"b\"], \"outputs\": [1]},"
      "3, {\"cell_type\": \"code\", \"source\": \"c\"}], \"nbformat\": 4}";
  assert_decodes(text, strlen(text), "a = \"x\"\nb\nc\n");
  g_autofree char *brackets = g_strnfill(1000000, '[');
  g_autofree char *deep = g_strconcat("{\"cells\": ", brackets, NULL);
  assert_decodes(deep, strlen(deep), deep);
}

TEST("/syntax/source/binary") {
  g_autoptr(GError) error = NULL;
  g_assert_null(decode("\x7f"
                       "ELF\2\1\0",
                       7, &error));
  assert_contains(error->message, "k: not a text file");
}

TEST("/syntax/source/caret") {
  g_autoptr(Source) source = source_new("k", "first\n大 = wrong + 1\n");
  g_autoptr(GError) error = NULL;
  source_fail(source, (Span){12, 17}, &error, "no");
  g_assert_cmpstr(error->message, ==, "k:2:5: no\n  大 = wrong + 1\n       ^~~~~");
}
