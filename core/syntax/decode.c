/* From the bytes of a file, as editors and pastes leave them, to clean text on the same lines. */
#include "core/base/error.h"
#include "core/syntax/source.h"

/* Encodings */

static const struct {
  const char *mark;
  gsize length;
  const char *encoding;
} BYTE_ORDER_MARKS[] = {
    {"\xff\xfe\0\0", 4, "UTF-32LE"},
    {"\0\0\xfe\xff", 4, "UTF-32BE"},
    {"\xff\xfe", 2, "UTF-16LE"},
    {"\xfe\xff", 2, "UTF-16BE"},
};

/* Mostly ASCII text in UTF-16 has a zero in every other byte. */
static const char *guess_unmarked_utf16(const char *data, gsize size) {
  gsize zeros[2] = {0, 0};
  for (gsize i = 0; i < size; i++)
    zeros[i % 2] += data[i] == '\0';
  if (size % 2 != 0 || MAX(zeros[0], zeros[1]) <= size / 4)
    return NULL;
  return zeros[1] > zeros[0] ? "UTF-16LE" : "UTF-16BE";
}

/* NULL for an encoding with ASCII as it is. */
static const char *find_wide_encoding(const char *data, gsize size) {
  for (gsize i = 0; i < G_N_ELEMENTS(BYTE_ORDER_MARKS); i++)
    if (size >= BYTE_ORDER_MARKS[i].length &&
        memcmp(data, BYTE_ORDER_MARKS[i].mark, BYTE_ORDER_MARKS[i].length) == 0)
      return BYTE_ORDER_MARKS[i].encoding;
  return guess_unmarked_utf16(data, size);
}

static gboolean is_binary(gunichar character) {
  return character < ' ' && (character == 0 || strchr("\t\n\r\f\v\033", (int)character) == NULL);
}

/* Reads UTF-8, and any byte that is not as Latin-1. NULL for binary data. */
static char *clean_characters(const char *data, gsize size) {
  const gunichar byte_order_mark = 0xfeff;
  const char dos_end_of_file = '\032';
  g_autoptr(GString) text = g_string_sized_new(size);
  const char *end = data + size - (size > 0 && data[size - 1] == dos_end_of_file);
  for (const char *at = data; at < end;) {
    gunichar character = g_utf8_get_char_validated(at, end - at);
    gboolean valid = g_unichar_validate(character);
    character = valid ? character : (guchar)*at;
    at = valid ? g_utf8_next_char(at) : at + 1;
    if (is_binary(character))
      return NULL;
    if (character == '\r' && (at == end || *at != '\n'))
      g_string_append_c(text, '\n');
    else if (character != '\r' && character != byte_order_mark)
      g_string_append_unichar(text, character);
  }
  return g_string_free(g_steal_pointer(&text), FALSE);
}

static char *decode_characters(const char *data, gsize size) {
  const char *encoding = find_wide_encoding(data, size);
  if (encoding == NULL)
    return clean_characters(data, size);
  gsize length = 0;
  g_autofree char *converted =
      g_convert(data, (gssize)size, "UTF-8", encoding, NULL, &length, NULL);
  return converted == NULL ? NULL : clean_characters(converted, length);
}

/* What surrounds pasted code. Lines are blanked with spaces, so that positions stay as they were.
 */

static char *next_line(char *line) {
  line += strcspn(line, "\n");
  return line + (*line == '\n');
}

static char *skip_indent(char *line) {
  return line + strspn(line, " \t");
}

static void blank_line(char *line) {
  memset(line, ' ', strcspn(line, "\n"));
}

static gboolean starts_with(const char *text, const char *prefix) {
  return strncmp(text, prefix, strlen(prefix)) == 0;
}

/* More backticks on the line make it a span of code within the prose. */
static gboolean is_fence(char *line) {
  char *mark = skip_indent(line);
  char *label = mark + strspn(mark, "`");
  return starts_with(mark, "~~~") || (label >= mark + 3 && label[strcspn(label, "`\n")] != '`');
}

/* NULL if there is none, or if it may be part of a docstring. */
static char *find_opening_fence(char *text) {
  for (char *line = text; *line != '\0'; line = next_line(line)) {
    if (is_fence(line))
      return line;
    gsize length = strcspn(line, "\n");
    if (memmem(line, length, "\"\"\"", 3) != NULL || memmem(line, length, "'''", 3) != NULL)
      return NULL;
  }
  return NULL;
}

static void blank_lines(char *line, const char *end) {
  for (; line < end; line = next_line(line))
    blank_line(line);
}

/* Keeps what was typed, if the lines up to `end` are a transcript of Python's prompt. */
static void strip_prompts(char *text, const char *end) {
  if (!starts_with(text + strspn(text, " \t\n"), ">>> "))
    return;
  for (char *line = text; line < end; line = next_line(line)) {
    char *prompt = skip_indent(line);
    if (starts_with(prompt, ">>> ") || starts_with(prompt, "... "))
      memset(prompt, ' ', 3);
    else
      blank_line(line);
  }
}

/* A report's fenced blocks hold its code, in pieces, and also what that printed. Output that is
 * taken for code gets an error at its line, whereas code that is taken for output would be lost in
 * silence. So a block is code unless it is clearly something else. */

typedef struct {
  char *label; /* the rest of the opening fence's line */
  char *body, *end;
} Block;

static Block block_at(char *fence) {
  char *label = skip_indent(fence);
  Block block = {skip_indent(label + strspn(label, "`~")), next_line(fence)};
  for (block.end = block.body; *block.end != '\0' && !is_fence(block.end);)
    block.end = next_line(block.end);
  return block;
}

typedef struct {
  GRegex *printed; /* how numbers, arrays, tensors and tracebacks start */
  GRegex *prose;   /* how a message or a command starts */
  GRegex *tensors; /* what only a script has */
} Signs;

static Signs signs_new(void) {
  const GRegexCompileFlags start = G_REGEX_RAW | G_REGEX_ANCHORED;
  return (Signs){
      g_regex_new(
          "\\s*+(Traceback |File \"|<|(array|tensor)\\(|\\[[\\[ ]*+(-?[\\d.]|-?inf|nan|True|False))",
          start, 0, NULL),
      g_regex_new("\\s*+(?!(import|from|assert|print|def|class|for|while|if|with|try|del)\\b)"
                  "([$*]|\\w++ ++[\\w\"']|[\\w.]++:[^=\\n]*+\\n)",
                  start, 0, NULL),
      g_regex_new("^\\s*+>>> |\\bTensor[.(]|\\.(numpy|tolist|item|realize|assign)\\(",
                  G_REGEX_RAW | G_REGEX_MULTILINE, 0, NULL)};
}

static void signs_clear(Signs *signs) {
  g_regex_unref(signs->printed);
  g_regex_unref(signs->prose);
  g_regex_unref(signs->tensors);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Signs, signs_clear)

static gboolean has_sign(const GRegex *sign, Block block) {
  return g_regex_match_full(sign, block.body, block.end - block.body, 0, 0, NULL, NULL);
}

static gboolean is_code(const Signs *signs, Block block) {
  gboolean is_python = g_ascii_strncasecmp(block.label, "py", 2) == 0 ||
                       g_ascii_strncasecmp(block.label, "ipy", 3) == 0 ||
                       starts_with(block.label, "uop") || starts_with(block.label, "rules");
  if (has_sign(signs->printed, block))
    return FALSE;
  if (is_python || has_sign(signs->tensors, block))
    return TRUE;
  return *block.label == '\n' && !has_sign(signs->prose, block);
}

static char *next_fence(char *line) {
  while (*line != '\0' && !is_fence(line))
    line = next_line(line);
  return line;
}

static gboolean has_code(const Signs *signs, char *fence) {
  for (; *fence != '\0'; fence = next_fence(next_line(block_at(fence).end)))
    if (is_code(signs, block_at(fence)))
      return TRUE;
  return FALSE;
}

/* Keeps the blocks of code of a Markdown text or, if none looks like code, the first block. */
static void strip_markdown(char *text) {
  char *first = find_opening_fence(text);
  if (first == NULL)
    return;
  char *body = next_line(first);
  if (body[strspn(body, " \t\n")] == '\0') {
    blank_line(first); /* only the closing fence was copied */
    return;
  }
  g_auto(Signs) signs = signs_new();
  gboolean keeps_first = !has_code(&signs, first);
  char *kept_until = text;
  for (char *fence = first; *fence != '\0';) {
    Block block = block_at(fence);
    if (is_code(&signs, block) || (keeps_first && fence == first)) {
      blank_lines(kept_until, block.body);
      strip_prompts(block.body, block.end);
      kept_until = block.end;
    }
    fence = next_fence(next_line(block.end));
  }
  blank_lines(kept_until, kept_until + strlen(kept_until));
}

Source *source_decode(const char *name, GBytes *bytes, GError **error) {
  gsize size = 0;
  const char *data = g_bytes_get_data(bytes, &size);
  if (size > MAX_SOURCE_BYTES) {
    fail(error, ERROR_INPUT, "%s: too large for a text file: the limit is %d MiB", name,
         MAX_SOURCE_BYTES >> 20);
    return NULL;
  }
  g_autofree char *text = decode_characters(size > 0 ? data : "", size);
  if (text == NULL) {
    fail(error, ERROR_INPUT, "%s: not a text file: it holds binary data", name);
    return NULL;
  }
  strip_markdown(text);
  strip_prompts(text, text + strlen(text));
  return source_new(name, text);
}
