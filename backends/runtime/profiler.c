/* Each thread has a timer of its own on the monotonic clock, since the clocks of processor time
 * tick only a few hundred times a second. Its signal's handler reads where the thread was.
 *
 * An interrupt waits for the instruction in progress, so the address is that of the next one, and
 * the sample goes to the one before. Where a jump may have led here, that one is not known, and the
 * sample stays. In a function of the C library, it goes to the kernel's call, whose return address
 * is the first word on the stack that points into the kernel. */
#include "backends/runtime/profiler.h"

#include <signal.h>
#include <stdatomic.h>
#include <time.h>
#include <unistd.h>

/* The threads all run the same code, so a few of them speak for any number. */
enum { MAX_SAMPLED_THREADS = 16, INTERVAL_NS = 137000, MAX_STACK_WORDS = 1024 };

typedef struct {
  const SampleSite *sites;
  guint count;
  Heat *heat;
} Watched;

typedef struct {
  _Alignas(64) const Watched *volatile running;
  const guintptr *volatile frame;
  Profiler *profiler; /* NULL until the thread first enters */
  timer_t timer;
  gboolean has_timer;
} SampledThread;

struct Profiler {
  SampledThread threads[MAX_SAMPLED_THREADS];
  Watched *kernels;
  atomic_uint count;
  struct sigaction earlier;
};

typedef struct {
  guintptr address, link;
  const guintptr *stack;
} Interruption;

static Interruption interruption_of(const mcontext_t *machine) {
#if defined(__x86_64__)
  return (Interruption){(guintptr)machine->gregs[REG_RIP], 0,
                        (const guintptr *)machine->gregs[REG_RSP]};
#elif defined(__aarch64__)
  return (Interruption){machine->pc, machine->regs[30], (const guintptr *)machine->sp};
#else
  return (Interruption){0};
#endif
}

/* NULL if the address is not in the kernel. */
static const SampleSite *site_at(const Watched *kernel, guintptr address) {
  guint low = 0, high = kernel->count;
  if (address < kernel->sites[low].address || address >= kernel->sites[high].address)
    return NULL;
  while (high - low > 1) {
    guint middle = low + (high - low) / 2;
    *(kernel->sites[middle].address <= address ? &low : &high) = middle;
  }
  return &kernel->sites[low];
}

/* It reads the frames of other functions, with their padding. */
__attribute__((no_sanitize_address)) static const SampleSite *
calling_site(const Watched *kernel, Interruption at, const guintptr *frame) {
  const SampleSite *site = site_at(kernel, at.link - 1);
  for (guint i = 0; site == NULL && at.stack != NULL && i < MAX_STACK_WORDS && at.stack + i < frame;
       i++)
    site = site_at(kernel, at.stack[i] - 1);
  return site;
}

static void on_tick(int number, siginfo_t *info, void *context) {
  SampledThread *thread = info->si_code == SI_TIMER ? info->si_value.sival_ptr : NULL;
  const Watched *kernel = thread != NULL ? thread->running : NULL;
  if (kernel == NULL)
    return;
  Interruption at = interruption_of(&((ucontext_t *)context)->uc_mcontext);
  const SampleSite *site = site_at(kernel, at.address);
  if (site == NULL)
    site = calling_site(kernel, at, thread->frame);
  else if (site->address == at.address && !site->starts_block && site > kernel->sites)
    site--;
  if (site == NULL)
    return;
  g_atomic_int_inc(&heat_line(kernel->heat, (guint)site->line)->samples);
  thread->profiler->count++;
}

Profiler *profiler_new(guint n_kernels) {
  Profiler *profiler = g_aligned_alloc0(1, sizeof(Profiler), _Alignof(Profiler));
  profiler->kernels = g_new0(Watched, n_kernels);
  struct sigaction action = {.sa_sigaction = on_tick, .sa_flags = SA_SIGINFO | SA_RESTART};
  sigaction(SIGPROF, &action, &profiler->earlier);
  return profiler;
}

void profiler_free(Profiler *profiler) {
  for (guint i = 0; i < MAX_SAMPLED_THREADS; i++)
    if (profiler->threads[i].has_timer)
      timer_delete(profiler->threads[i].timer);
  /* This discards a tick that is still on its way. */
  sigaction(SIGPROF, &(struct sigaction){.sa_handler = SIG_IGN}, NULL);
  sigaction(SIGPROF, &profiler->earlier, NULL);
  g_free(profiler->kernels);
  g_aligned_free(profiler);
}

void profiler_watch(Profiler *profiler, guint kernel, const SampleSite *sites, guint count,
                    Heat *heat) {
  profiler->kernels[kernel] = (Watched){sites, count, heat};
}

static void start_timer(SampledThread *thread) {
  struct sigevent event = {
      .sigev_notify = SIGEV_THREAD_ID, .sigev_signo = SIGPROF, .sigev_value.sival_ptr = thread};
  event._sigev_un._tid = gettid();
  thread->has_timer = timer_create(CLOCK_MONOTONIC, &event, &thread->timer) == 0;
  if (thread->has_timer)
    timer_settime(thread->timer, 0, &(struct itimerspec){{0, INTERVAL_NS}, {0, INTERVAL_NS}}, NULL);
}

void profiler_enter(Profiler *profiler, guint worker, guint kernel, gconstpointer frame) {
  if (worker >= MAX_SAMPLED_THREADS)
    return;
  SampledThread *thread = &profiler->threads[worker];
  if (thread->profiler == NULL) {
    thread->profiler = profiler;
    start_timer(thread);
  }
  thread->frame = frame;
  thread->running = &profiler->kernels[kernel];
}

void profiler_leave(Profiler *profiler, guint worker) {
  if (worker < MAX_SAMPLED_THREADS)
    profiler->threads[worker].running = NULL;
}

guint profiler_count(const Profiler *profiler) {
  return profiler->count;
}
