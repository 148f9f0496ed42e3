#include "core/smt/query.h"

#include <pthread.h>
#include <time.h>

/* An interrupt that comes before the check has begun is lost, so it is repeated. */
#define INTERRUPT_INTERVAL (20 * G_TIME_SPAN_MILLISECOND)

Z3_context query_context_new(void) {
  Z3_config config = Z3_mk_config();
  Z3_context z3 = Z3_mk_context(config);
  Z3_del_config(config);
  Z3_set_error_handler(z3, NULL);
  return z3;
}

static Z3_solver new_bit_solver(Z3_context z3) {
  Z3_tactic tactic = Z3_mk_tactic(z3, "qffpbv");
  Z3_tactic_inc_ref(z3, tactic);
  Z3_solver query = Z3_mk_solver_from_tactic(z3, tactic);
  Z3_solver_inc_ref(z3, query);
  Z3_tactic_dec_ref(z3, tactic);
  return query;
}

static Z3_solver new_solver(Z3_context z3, QueryKind kind, guint steps) {
  Z3_solver query = kind == QUERY_BITS ? new_bit_solver(z3) : Z3_mk_simple_solver(z3);
  if (kind != QUERY_BITS)
    Z3_solver_inc_ref(z3, query);
  Z3_params params = Z3_mk_params(z3);
  Z3_params_inc_ref(z3, params);
  Z3_params_set_uint(z3, params, Z3_mk_string_symbol(z3, "rlimit"), steps);
  if (kind == QUERY_LINEAR) {
    Z3_params_set_uint(z3, params, Z3_mk_string_symbol(z3, "arith.solver"), 2);
    Z3_params_set_bool(z3, params, Z3_mk_string_symbol(z3, "arith.nl"), FALSE);
  }
  Z3_solver_set_params(z3, query, params);
  Z3_params_dec_ref(z3, params);
  return query;
}

typedef struct {
  Z3_context z3;
  Z3_solver query;
  clockid_t clock; /* of the thread that asks */
  gint64 deadline;
  gboolean finished;
  GMutex lock;
  GCond changed;
} Watchdog;

static gint64 time_on(clockid_t clock) {
  struct timespec time;
  clock_gettime(clock, &time);
  return time.tv_sec * G_USEC_PER_SEC + time.tv_nsec / 1000;
}

gint64 query_time(void) {
  return time_on(CLOCK_THREAD_CPUTIME_ID);
}

static gpointer watch(gpointer data) {
  Watchdog *watchdog = data;
  g_mutex_lock(&watchdog->lock);
  while (!watchdog->finished) {
    gint64 left = watchdog->deadline - time_on(watchdog->clock);
    if (left <= 0)
      Z3_solver_interrupt(watchdog->z3, watchdog->query);
    g_cond_wait_until(&watchdog->changed, &watchdog->lock,
                      g_get_monotonic_time() + MAX(left, INTERRUPT_INTERVAL));
  }
  g_mutex_unlock(&watchdog->lock);
  return NULL;
}

static Z3_lbool check_in_time(Z3_context z3, Z3_solver query, guint milliseconds) {
  Watchdog watchdog = {z3, query,
                       .deadline = query_time() + milliseconds * G_TIME_SPAN_MILLISECOND};
  pthread_getcpuclockid(pthread_self(), &watchdog.clock);
  g_mutex_init(&watchdog.lock);
  g_cond_init(&watchdog.changed);
  GThread *thread = g_thread_new("solver-watchdog", watch, &watchdog);
  Z3_lbool answer = Z3_solver_check(z3, query);
  g_mutex_lock(&watchdog.lock);
  watchdog.finished = TRUE;
  g_cond_signal(&watchdog.changed);
  g_mutex_unlock(&watchdog.lock);
  g_thread_join(thread);
  g_cond_clear(&watchdog.changed);
  g_mutex_clear(&watchdog.lock);
  return answer;
}

Z3_lbool query_ask(Z3_context z3, QueryKind kind, Z3_ast claim, guint steps, guint milliseconds,
                   Z3_model *model) {
  Z3_solver query = new_solver(z3, kind, steps);
  Z3_solver_assert(z3, query, claim);
  Z3_lbool answer =
      Z3_get_error_code(z3) == Z3_OK ? check_in_time(z3, query, milliseconds) : Z3_L_UNDEF;
  if (answer == Z3_L_TRUE && model != NULL) {
    *model = Z3_solver_get_model(z3, query);
    if (*model != NULL)
      Z3_model_inc_ref(z3, *model);
    else
      answer = Z3_L_UNDEF;
  }
  Z3_solver_dec_ref(z3, query);
  return answer;
}
