/* Random profiles, held against sums over the lists that they were built from. */
#include "core/trace/file.h"
#include "core/trace/profile_builder.h"
#include "tests/support/test.h"
#include "tests/trace/sample.h"

enum { N_SPANS = 60, N_BUFFERS = 12, N_KERNELS = 4, HORIZON = 200 };

static const char *const DEVICES[] = {"A", "B"};

typedef struct {
  ProfileSpan spans[N_SPANS]; /* `bytes` is each one's position plus 1, to know it again */
  ProfileBuffer buffers[N_BUFFERS];
} Lists;

/* Buffer n is used by every span whose position is n modulo their count. */
static Profile *random_profile(GRand *random, Lists *lists) {
  g_autoptr(ProfileBuilder) builder = profile_builder_new();
  profile_add_marker(builder, 0, "start");
  profile_add_track(builder, "unused", TRUE);
  for (guint i = 0; i < N_BUFFERS; i++) {
    gint64 start = g_rand_int_range(random, 0, HORIZON);
    lists->buffers[i] =
        (ProfileBuffer){"",     DEVICES[i % 2], "int",
                        1 << i, start,          i % 3 == 0 ? PROFILE_NEVER : start + (gint64)i * 9};
    profile_add_buffer(builder, &lists->buffers[i]);
  }
  for (guint i = 0; i < N_SPANS; i++) {
    gint64 start = g_rand_int_range(random, 0, HORIZON), length = g_rand_int_range(random, 1, 40);
    lists->spans[i] = (ProfileSpan){start,
                                    start + length,
                                    (guint64)length * 3,
                                    i + 1,
                                    "k",
                                    i % N_KERNELS,
                                    .kind = i % 5 == 0 ? SPAN_COPY : SPAN_KERNEL};
    guint32 track = profile_add_track(builder, DEVICES[g_rand_boolean(random)], FALSE);
    profile_add_use(builder, i % N_BUFFERS, profile_add_span(builder, track, &lists->spans[i]),
                    USE_READS);
  }
  return profile_builder_finish(builder);
}

static void check_row(const Profile *profile, const Lists *lists, guint32 track, guint32 depth) {
  const ProfileRow *row = &profile->tracks[track].rows[depth];
  g_assert_cmpuint(row->n_spans, >, 0);
  for (guint32 i = 0; i < row->n_spans; i++) {
    const ProfileSpan *span = &row->spans[i];
    g_assert_true(span->track == track && span->depth == depth);
    g_assert_cmpint(span->start, ==, lists->spans[span->bytes - 1].start);
    g_assert_true(i == 0 || span[-1].end <= span->start);
    g_assert_cmpuint(profile_row_find(row, span->end), ==, i);
    g_assert_cmpuint(profile_row_find(row, span->end + 1), ==, i + 1);
  }
}

static void check_totals(const Profile *profile, const Lists *lists, gint64 from, gint64 to) {
  gint64 expected[N_KERNELS] = {0};
  for (gint64 moment = from; moment < to; moment++)
    for (const ProfileSpan *span = lists->spans; span < lists->spans + N_SPANS; span++)
      expected[span->subject] +=
          span->kind == SPAN_KERNEL && span->start <= moment && moment < span->end;
  g_autoptr(GArray) all = profile_kernel_totals(profile, from, to);
  for (guint i = 0; i < all->len; i++) {
    const KernelTotals *totals = &g_array_index(all, KernelTotals, i);
    g_assert_cmpint(totals->nanoseconds, ==, expected[totals->kernel]);
    g_assert_cmpfloat_with_epsilon(totals->gflops, 3, 1e-9);
    g_assert_true(i == 0 || totals[-1].nanoseconds >= totals->nanoseconds);
    expected[totals->kernel] = 0;
  }
  for (guint kernel = 0; kernel < N_KERNELS; kernel++)
    g_assert_cmpint(expected[kernel], ==, 0);
}

static void check_memory(const Profile *profile, const Lists *lists, const char *device) {
  guint64 peak, most = 0, shown = 0;
  g_autoptr(GArray) curve = profile_memory_curve(profile, device, &peak);
  guint next = 0;
  for (gint64 moment = 0; moment <= profile->duration; moment++) {
    guint64 held = 0;
    for (const ProfileBuffer *buffer = lists->buffers; buffer < lists->buffers + N_BUFFERS;
         buffer++)
      if ((device == NULL || device == buffer->device) && buffer->allocated <= moment &&
          moment < buffer->freed)
        held += buffer->bytes;
    if (next < curve->len && g_array_index(curve, MemoryPoint, next).time == moment)
      shown = g_array_index(curve, MemoryPoint, next++).bytes;
    g_assert_cmpuint(shown, ==, held);
    most = MAX(most, held);
  }
  g_assert_cmpuint(peak, ==, most);
}

static void check_profile(const Profile *profile, const Lists *lists, GRand *random) {
  g_assert_cmpuint(profile->n_spans, ==, N_SPANS);
  g_assert_cmpuint(profile->n_tracks, ==, 2);
  for (guint32 track = 0; track < profile->n_tracks; track++)
    for (guint32 depth = 0; depth < profile->tracks[track].n_rows; depth++)
      check_row(profile, lists, track, depth);
  for (const ProfileBuffer *buffer = profile->buffers; buffer < profile->buffers + N_BUFFERS;
       buffer++) {
    g_assert_cmpuint(buffer->n_uses, ==, N_SPANS / N_BUFFERS);
    for (guint32 i = 0; i < buffer->n_uses; i++)
      g_assert_cmpuint(1U << (profile->spans[buffer->uses[i].span].bytes - 1) % N_BUFFERS, ==,
                       buffer->bytes);
  }
  gint64 from = g_rand_int_range(random, 0, HORIZON);
  check_totals(profile, lists, from, from + g_rand_int_range(random, 1, HORIZON));
  check_memory(profile, lists, NULL);
  check_memory(profile, lists, DEVICES[1]);
}

static Trace *trace_without_times(void) {
  Trace *trace = sample_new();
  trace_begin_pass(trace, "idle", "", ORDER_POST, sample_number(trace, 0));
  trace_finish(trace);
  return trace;
}

TEST("/trace/profile/agrees-with-its-lists-also-once-saved") {
  g_autoptr(GRand) random = test_random();
  for (guint round = 0; round < test_rounds(20); round++) {
    Lists lists;
    g_autoptr(Profile) profile = random_profile(random, &lists);
    check_profile(profile, &lists, random);
    g_autoptr(Trace) trace = trace_without_times();
    profile_attach(profile, trace);
    g_autoptr(GBytes) file = trace_file_encode(trace);
    g_autoptr(Trace) reopened = trace_file_decode("t", file, NULL, NULL);
    g_autoptr(Profile) kept = profile_of(reopened);
    g_assert_true(kept->is_measured);
    check_profile(kept, &lists, random);
  }
}

TEST("/trace/profile/passes-are-laid-out-from-their-times") {
  g_autoptr(Trace) trace = sample_varied(3);
  g_autoptr(Profile) profile = profile_of(trace);
  g_assert_false(profile->is_measured);
  g_assert_cmpuint(profile->tracks[0].n_rows, ==, 3);
  const ProfileSpan *inner = profile->tracks[0].rows[2].spans;
  g_assert_cmpstr(inner->name, ==, "inner");
  g_assert_true(inner->kind == SPAN_PASS && inner->subject == 2);
  g_assert_true(inner->start == 5 && inner->end == 75);
}

TEST("/trace/profile/damaged-bytes-give-a-sound-profile") {
  g_autoptr(GRand) random = test_random();
  Lists lists;
  g_autoptr(Profile) profile = random_profile(random, &lists);
  g_autoptr(GBytes) whole = profile_encode(profile);
  g_autoptr(Trace) trace = sample_varied(1);
  for (guint round = 0; round < test_rounds(300); round++) {
    gsize size = (gsize)g_rand_int_range(random, 1, (gint32)g_bytes_get_size(whole) + 1);
    guint8 *data = g_memdup2(g_bytes_get_data(whole, NULL), size);
    for (gsize at = (gsize)g_rand_int_range(random, 0, (gint32)size),
               end = MIN(at + round % 12, size);
         at < end; at++)
      data[at] = (guint8)g_rand_int(random) | (round % 2 == 0 ? 0x80 : 0);
    g_autoptr(GBytes) damaged = g_bytes_new_take(data, size);
    trace_set_attachment(trace, TRACE_PROFILE, damaged);
    g_autoptr(Profile) read = profile_of(trace);
    for (const ProfileSpan *span = read->spans; span < read->spans + read->n_spans; span++) {
      g_assert_true(span->start >= 0 && span->start <= span->end && span->end <= read->duration);
      g_assert_true(span->kind != SPAN_PASS || span->subject < trace_n_passes(trace));
    }
    for (guint32 i = 0; i < read->n_buffers; i++)
      for (guint32 j = 0; j < read->buffers[i].n_uses; j++)
        g_assert_cmpuint(read->buffers[i].uses[j].span, <, read->n_spans);
  }
}
