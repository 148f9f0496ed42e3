/* Small programs written as IR text, for the evaluator's tests. */
#pragma once

#include "core/eval/eval.h"
#include "tests/support/test.h"

enum { N_SLOTS = 3, SLOT_SIZE = 64 };

/* Three buffers of one type. Slot 0 is the output and holds -1; the others hold 1, 2, 3… */
typedef struct {
  Program *program;
  Memory *memory;
} Bench;

Bench bench_new(ScalarType type);
void bench_clear(Bench *bench);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Bench, bench_clear)

Node *parse_graph(Store *store, const char *text);
/* Runs the graph on int32 buffers and compares the start of the output with "1 2 3". */
void assert_output(const char *text, const char *expected);
void assert_run_fails(const char *text, const char *message);
