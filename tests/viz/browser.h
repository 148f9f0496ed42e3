/* Chromium, without a window, worked over its debugging pipe as a user would work it. It has
 * tests/viz/page_driver.js in every page. An exception in the page fails the test. */
#pragma once

#include "tests/support/sandbox.h"

typedef struct Browser Browser;

typedef enum { SCREEN_DESKTOP, SCREEN_PHONE } Screen;

/* For the files of `sandbox`. NULL, having skipped the test, if Chromium is not installed. */
Browser *browser_new(const Sandbox *sandbox);
void browser_free(Browser *browser);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Browser, browser_free)

/* A file's name, perhaps with a fragment. The screen is 1280 by 800, or 390 by 844. */
void browser_open(Browser *browser, const char *name, Screen screen);
/* The value of a JavaScript expression, or of its promise, as text that lasts until the next. */
const char *browser_ask(Browser *browser, const char *format, ...) G_GNUC_PRINTF(2, 3);
#define assert_page(browser, expression, expected) \
  g_assert_cmpstr(browser_ask(browser, "%s", expression), ==, expected)

/* Keys by their names in JavaScript, with spaces between them. */
void browser_press(Browser *browser, const char *keys);
void browser_type(Browser *browser, const char *text);
/* The first element of that selector whose text has `text` in it. It must be on the screen. */
void browser_click(Browser *browser, const char *selector, const char *text);
/* Two fingers that move apart, about the middle of the first element of that selector. */
void browser_pinch(Browser *browser, const char *selector);
