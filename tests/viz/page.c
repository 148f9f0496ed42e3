/* The HTML page, as the command line writes it and a browser shows it. */
#include "core/trace/file.h"
#include "core/trace/walk.h"
#include "tests/viz/browser.h"
#include "tests/viz/fixtures.h"
#include "viz/scene/escape.h"

#define MARKUP "<b id=\"x\">&amp;</script><!--"
#define WRONG_KERNEL "x = Variable(\"x\", -8, 7)\nout = cmod(x * 3 + 1, 8)\n"
#define WRONG_RULE "mask: cmod((x:index), 8) => x & 7\n"

static Trace *read_trace(const Sandbox *sandbox, const char *name) {
  g_autoptr(GBytes) bytes = sandbox_read(sandbox, name);
  g_autofree char *warning = NULL;
  return trace_file_decode(name, bytes, &warning, NULL);
}

/* Writes t.html of what `arguments` open, and gives its trace. */
static Trace *make_page(Sandbox *sandbox, const char *arguments) {
  sandbox_run(sandbox, 0, "uopviz --trace %s -o t.uoptrace && uopviz --trace t.uoptrace -o t.html",
              arguments);
  return read_trace(sandbox, "t.uoptrace");
}

/* `view` is the text of that attachment. */
static void write_trace(const Sandbox *sandbox, const char *name, Trace *trace, const char *view) {
  g_autoptr(GVariant) fields = g_variant_parse(G_VARIANT_TYPE_VARDICT, view, NULL, NULL, NULL);
  g_autoptr(GBytes) attachment = g_variant_get_data_as_bytes(fields);
  trace_set_attachment(trace, "view", attachment);
  g_autoptr(GBytes) bytes = trace_file_encode(trace);
  sandbox_write_bytes(sandbox, name, bytes);
}

static guint32 ask_number(Browser *browser, const char *expression) {
  return (guint32)g_ascii_strtoull(browser_ask(browser, "%s", expression), NULL, 10);
}

static guint32 step_of(Browser *browser) {
  return ask_number(browser, "driver.step()");
}

#define assert_shows(browser, selector, text) \
  assert_page(browser, "driver.shows('" selector "', '" text "')", "true")

/* Fitting */

/* As a JSON list. Returns how many there are. */
static guint append_nodes_only_under(GString *json, const Trace *trace, TraceId root,
                                     TraceId other) {
  g_autoptr(GArray) these = trace_toposort(trace, root);
  g_autoptr(IdMap) those = id_map_of_graph(trace, other);
  guint count = 0;
  g_string_append_c(json, '[');
  for (guint i = 0; i < these->len; i++)
    if (!id_map_has(those, ids_at(these, i)))
      g_string_append_printf(json, "%s%u", count++ > 0 ? "," : "", ids_at(these, i));
  g_string_append(json, "],");
  return count;
}

TEST("/viz/page/no-changed-node-is-out-of-view") {
  g_autoptr(Sandbox) sandbox = sandbox_new();
  g_autoptr(Browser) browser = browser_new(sandbox);
  const char *const examples[] = {"example:conv", "example:attention"};
  for (guint i = 0; browser != NULL && i < G_N_ELEMENTS(examples); i++) {
    g_autoptr(Trace) trace = make_page(sandbox, examples[i]);
    g_autoptr(GString) changes = g_string_new("driver.countNodesInView([");
    guint changed = 0;
    for (guint32 step = 1; step <= trace_n_steps(trace); step++) {
      const TraceFiring *firing = trace_firing(trace, step);
      g_string_append_c(changes, '[');
      changed += append_nodes_only_under(changes, trace, firing->before, firing->after);
      changed += append_nodes_only_under(changes, trace, firing->after, firing->before);
      g_string_append(changes, "],");
    }
    g_string_append(changes, "])");
    browser_open(browser, "t.html", SCREEN_DESKTOP);
    g_assert_cmpuint(changed, >, 500);
    g_assert_cmpuint(ask_number(browser, changes->str), ==, changed);
    g_test_message("%s: %u changed nodes in %u steps", examples[i], changed, trace_n_steps(trace));
  }
}

/* A wrong rule */

static void write_report(Sandbox *sandbox) {
  sandbox_write(sandbox, "k.uop", WRONG_KERNEL);
  sandbox_write(sandbox, "r.rules", WRONG_RULE);
  sandbox_run(sandbox, 1, "uopviz --bisect k.uop --rules r.rules -o t.uoptrace");
  g_autoptr(Trace) trace = read_trace(sandbox, "t.uoptrace");
  write_trace(sandbox, "t.uoptrace", trace,
              "{'step': <uint32 3>, 'notes': <'Since Tuesday.\\nOnly below zero.'>}");
  sandbox_run(sandbox, 0, "uopviz --trace t.uoptrace -o t.html");
}

/* The values on the graph are those of C's own % and &, at the x that the page gives. */
static void assert_opens_on_finding(Browser *browser) {
  g_assert_cmpuint(step_of(browser), ==, 1);
  assert_shows(browser, "#verdict h2", "mask changed a value at step 1");
  assert_shows(browser, "#evidence pre", "with x = -");
  assert_shows(browser, "#notes p", "Only below zero.");
  gint64 x =
      g_ascii_strtoll(strchr(browser_ask(browser, "driver.text('#evidence pre')"), '-'), NULL, 10);
  int sum = (int)x * 3 + 1;
  g_autofree char *values =
      g_strdup_printf("x=%d|is %d|is %d|is %d, not %d", (int)x, sum - 1, sum, sum & 7, sum % 8);
  assert_page(browser, "driver.text('#after text.value')", values);
  assert_page(browser, "driver.text('#source pre')", WRONG_KERNEL);
  assert_contains(browser_ask(browser, "driver.text('#code pre')"), "define void");
}

static void check_zooming(Browser *browser) {
  guint32 fitted = ask_number(browser, "driver.widthOf('#after .box')");
  browser_press(browser, "+ +");
  g_assert_cmpuint(ask_number(browser, "driver.widthOf('#after .box')"), >, fitted * 3 / 2);
  browser_click(browser, "#after button", "Fit");
  g_assert_cmpuint(ask_number(browser, "driver.widthOf('#after .box')"), ==, fitted);
  browser_click(browser, "#after .box", "AND");
  assert_shows(browser, "#node", "= AND(%");
}

TEST("/viz/page/a-wrong-rule") {
  g_autoptr(Sandbox) sandbox = sandbox_new();
  g_autoptr(Browser) browser = browser_new(sandbox);
  if (browser == NULL)
    return;
  write_report(sandbox);
  browser_open(browser, "t.html", SCREEN_DESKTOP);
  assert_opens_on_finding(browser);
  assert_shows(browser, "#source .line", "out = cmod");
  check_zooming(browser);
  browser_click(browser, "#source button", "r.rules");
  assert_page(browser, "driver.text('#source pre')", WRONG_RULE);
  browser_press(browser, "ArrowRight");
  assert_page(browser, "driver.count('text.value')", "0");
  browser_click(browser, "#go-to-finding", "");
  g_assert_cmpuint(step_of(browser), ==, 1);

  browser_open(browser, "t.html", SCREEN_PHONE);
  assert_opens_on_finding(browser);
  assert_page(browser, "driver.pageWidth()", "390");
  guint32 fitted = ask_number(browser, "driver.widthOf('#after .box')");
  browser_pinch(browser, "#after .picture");
  g_assert_cmpuint(ask_number(browser, "driver.widthOf('#after .box')"), >, fitted * 3 / 2);
  browser_click(browser, "#next", "");
  g_assert_cmpuint(step_of(browser), ==, 2);

  sandbox_run(
      sandbox, 0,
      "uopviz --trace t.uoptrace --step 2 -o chosen.uoptrace && uopviz --trace chosen.uoptrace -o chosen.html");
  browser_open(browser, "chosen.html", SCREEN_DESKTOP);
  g_assert_cmpuint(step_of(browser), ==, 2);
}

/* A trace of tinygrad's */

static const TracePass *pass_named(const Trace *trace, const char *name) {
  guint32 i = 0;
  while (!g_str_equal(trace_pass(trace, i)->name, name))
    i++;
  return trace_pass(trace, i);
}

static char *label_of(const TraceGroup *group) {
  return group->kernel != TRACE_NONE ? g_strdup_printf("#%u %s", group->kernel, group->name)
                                     : g_strdup(group->name);
}

/* "group|pass|nested pass|rule" */
static void append_way_to(GString *json, const Trace *trace, const TraceFiring *firing) {
  g_autoptr(GString) way = g_string_new(trace_rule(trace, firing->rule)->name);
  for (guint32 pass = firing->pass; pass != TRACE_NONE; pass = trace_pass(trace, pass)->parent)
    g_string_prepend(g_string_prepend_c(way, '|'), trace_pass(trace, pass)->name);
  g_autofree char *group = label_of(trace_group(trace, trace_pass(trace, firing->pass)->group));
  append_json_string(json, g_string_prepend(g_string_prepend_c(way, '|'), group)->str);
}

static void check_nesting(Browser *browser, const Trace *trace) {
  g_autoptr(GString) ways = g_string_new(NULL);
  for (guint32 step = 1; step <= MIN(trace_n_steps(trace), 100); step++) {
    append_way_to(ways, trace, trace_firing(trace, step));
    g_string_append_c(ways, ',');
  }
  g_assert_cmpstr(
      browser_ask(browser,
                  "driver.walk([%s], (way) => way === driver.rowsAround() ? '' : way).join('')",
                  ways->str),
      ==, "");
}

static void check_finding(Browser *browser, const Trace *trace) {
  const TracePass *outer = pass_named(trace, "get_kernel_graph");
  g_assert_cmpuint(outer->n_firings, ==, 0);
  browser_press(browser, "/");
  browser_type(browser, "kernel_graph");
  browser_press(browser, "Enter");
  g_assert_cmpuint(step_of(browser), ==, outer->first_step);

  const TracePass *last = pass_named(trace, "linearize/render");
  const TraceGroup *kernel = trace_group(trace, last->group);
  browser_press(browser, "/");
  browser_type(browser, kernel->name);
  browser_click(browser, "#results button", kernel->name);
  g_assert_cmpuint(step_of(browser), ==, trace_pass(trace, kernel->first_pass)->first_step);
  g_assert_cmpstr(browser_ask(browser, "driver.shows('#place *', 'Kernel #%u %s')", kernel->kernel,
                              kernel->name),
                  ==, "true");
  browser_ask(browser, "driver.travel(-1)");
  g_assert_cmpuint(step_of(browser), ==, outer->first_step);
  browser_ask(browser, "driver.travel(1)");
  g_assert_cmpuint(step_of(browser), ==, trace_pass(trace, kernel->first_pass)->first_step);
}

TEST("/viz/page/a-tinygrad-trace") {
  g_autoptr(Sandbox) sandbox = sandbox_new();
  g_autoptr(Browser) browser = browser_new(sandbox);
  if (browser == NULL)
    return;
  g_autofree char *path = test_source_path("tests/tinygrad/traces/stack-2026-08.pkl.gz");
  g_autofree char *argument = g_shell_quote(path);
  g_autoptr(Trace) trace = make_page(sandbox, argument);
  browser_open(browser, "t.html", SCREEN_DESKTOP);
  assert_contains(browser_ask(browser, "driver.text('#after svg text')"), "float32 (3, 4)");
  check_nesting(browser, trace);
  check_finding(browser, trace);
  browser_click(browser, "#outline .item", "load collapse");
  assert_shows(browser, "#after h2", "Input of load collapse");
  browser_click(browser, "#texts summary", "");
  sandbox_run(sandbox, 0, "uopviz --emit loops t.uoptrace --kernel 0 --step 0");
  assert_page(browser, "driver.text('#source pre')", sandbox->out);
  browser_click(browser, "#fold", "");
  g_assert_cmpuint(ask_number(browser, "driver.count('#outline .row')"), ==, trace_n_groups(trace));
  browser_click(browser, "#outline .twisty", "");
  assert_shows(browser, "#outline .row", "number the uops");

  browser_open(browser, "t.html#step=30", SCREEN_PHONE);
  g_assert_cmpuint(step_of(browser), ==, 30);
  assert_page(browser, "driver.pageWidth()", "390");
  browser_click(browser, "#list-toggle", "");
  assert_shows(browser, "#outline [aria-current]", "30");
  check_finding(browser, trace);
  assert_shows(browser, "#before h2", "Before");
  browser_click(browser, "#before .box", "");
}

/* Text */

/* In the second kernel, a nested pass fires between two firings of its parent. */
static Trace *trace_with_text(const char *text, const char *file) {
  Trace *trace = trace_new("uopviz");
  TraceId chain = make_chain(trace, 0, 6), one = make_constant_node(trace, 1);
  TraceId x = NODE(trace, "CUSTOM", "index", text, chain);
  TraceId product = NODE(trace, "MUL", "index", NULL, x, one);
  TraceId input = NODE(trace, "SINK", "void", NULL, product);
  guint32 rule = trace_add_rule(trace, &(TraceRule){"mul_one", file, 3, "x * 1 => x", text});
  trace_begin_group(trace, text, 0);
  trace_begin_pass(trace, "idle", "", ORDER_POST, input);
  trace_end_pass(trace, input, 0);
  trace_begin_group(trace, "second", 1);
  trace_begin_pass(trace, text, "", ORDER_POST, input);
  trace_add_firing(trace, rule, product, x);
  trace_begin_pass(trace, "inner", "", ORDER_POST, product);
  trace_add_firing(trace, rule, product, x);
  trace_end_pass(trace, x, 0);
  trace_add_firing(trace, rule, x, one);
  trace_end_pass(trace, TRACE_NONE, 0);
  trace_set_failure(trace, text);
  trace_finish(trace);
  g_autoptr(GBytes) bytes = g_bytes_new(text, strlen(text));
  trace_set_attachment(trace, "code/1", bytes);
  return trace;
}

TEST("/viz/page/stepping-and-users-text") {
  g_autoptr(Sandbox) sandbox = sandbox_new();
  g_autoptr(Browser) browser = browser_new(sandbox);
  if (browser == NULL)
    return;
  g_autoptr(Trace) trace = trace_with_text(MARKUP, "a.rules");
  write_trace(sandbox, "t.uoptrace", trace,
              "{'step': <uint32 2>, 'notes': <'" MARKUP "'>, 'bookmarks': <[(uint32 3, '" MARKUP
              "')]>}");
  sandbox_run(sandbox, 3, "uopviz --trace t.uoptrace -o t.html");
  browser_open(browser, "t.html", SCREEN_DESKTOP);
  assert_page(browser, "[driver.step(), driver.text('#rule, #where, #rule-text, #sides code')]",
              "2,α * 1|α|mul_one|a.rules:3|x * 1 => x");
  browser_click(browser, "#before .stub", "α");
  assert_shows(browser, "#before .op", "α = CUSTOM");
  const char *const moves[][2] = {{"ArrowRight ArrowRight", "3"},
                                  {"Home", "0"},
                                  {"ArrowDown", "1"},
                                  {"ArrowDown", "2"},
                                  {"ArrowUp", "1"},
                                  {"End ArrowLeft", "2"}};
  for (guint i = 0; i < G_N_ELEMENTS(moves); i++) {
    browser_press(browser, moves[i][0]);
    assert_page(browser, "driver.step()", moves[i][1]);
  }
  browser_click(browser, "#notes button", "step 3");
  browser_click(browser, "#texts summary", "");
  assert_page(browser, "driver.step()", "3");
  assert_page(browser, "driver.text('#failure, #notes p, #description')",
              "The compilation failed: " MARKUP "|" MARKUP "|" MARKUP "|" MARKUP);
  browser_press(browser, "/");
  browser_type(browser, "<b id");
  assert_shows(browser, "#results .name", MARKUP);
  assert_page(browser, "driver.text('#code pre')", MARKUP "\n");
  assert_page(browser, "driver.count('b')", "0");
}

static void assert_page_has(const Sandbox *sandbox, const char *part, const char *folder) {
  g_autoptr(GBytes) page = sandbox_read(sandbox, "t.html");
  assert_contains(g_bytes_get_data(page, NULL), part);
  g_assert_null(strstr(g_bytes_get_data(page, NULL), folder));
}

TEST("/viz/page/holds-no-folder-of-the-sender") {
  g_autoptr(Sandbox) sandbox = sandbox_new();
  sandbox_run(sandbox, 0, "mkdir 'my secret'");
  sandbox_write(sandbox, "my secret/k.uop", WRONG_KERNEL "half = Tensor.empty(2) /2/ 1\n");
  sandbox_write(sandbox, "my secret/r.rules", WRONG_RULE);
  sandbox_run(sandbox, 1,
              "uopviz --bisect \"$PWD/my secret/k.uop\" --rules 'my secret/r.rules' -o t.html");
  assert_page_has(sandbox, "\"r.rules:1\"", "secret");
  assert_page_has(sandbox, "Tensor.empty(2) /2/ 1", sandbox->folder);

  const char *const texts[][2] = {
      {"DISK:/home/secret/w.safetensors", "DISK:w.safetensors"},
      {"File \"/home/my secret/my app.py\", line 3", "File \\\"my app.py\\\", line 3"},
      {"(at /home/secret; see ~/secret/a.txt)", "(at …; see a.txt)"},
      {"C:\\Users\\secret\\t.py:7", "\"t.py:7\""},
      {"in secret/a.rules:3", "in a.rules:3"},
      {"(a/b)/c/d /* e/f */ https://g.org/h/i", "(a/b)/c/d /* e/f */ https://g.org/h/i"},
  };
  for (guint i = 0; i < G_N_ELEMENTS(texts); i++) {
    g_autoptr(Trace) trace = trace_with_text(texts[i][0], "secret/a.rules");
    g_autoptr(GBytes) origin = g_bytes_new_static("/secret/train.py:9", 18);
    trace_set_attachment(trace, TRACE_GROUP_ORIGIN "0", origin);
    write_trace(sandbox, "my secret/t.uoptrace", trace, "{}");
    sandbox_run(sandbox, 3, "uopviz --trace 'my secret/t.uoptrace' -o t.html");
    assert_page_has(sandbox, texts[i][1], "secret");
    assert_page_has(sandbox, "\"train.py:9\"", "home/");
  }
}
