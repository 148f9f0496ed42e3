#include "core/debug/history/courses.h"

#include "core/debug/dialects.h"

typedef struct {
  Trace *trace;
  Courses *courses;
  IdMap *kernel_of_group; /* to a position in `kernels` */
  IdMap *taken_groups;
} Survey;

static void course_free(gpointer data) {
  g_array_unref(((Course *)data)->passes);
  g_free(data);
}

static Course *add_course(GPtrArray *list, guint32 group) {
  Course *course = g_memdup2(&(Course){group, ids_new()}, sizeof(Course));
  g_ptr_array_add(list, course);
  return course;
}

static void add_pass(Survey *survey, Course *course, guint32 pass) {
  ids_add(course->passes, pass);
  course->group = trace_pass(survey->trace, pass)->group;
  g_hash_table_insert(survey->courses->by_pass, GUINT_TO_POINTER(pass), course);
  id_map_set(survey->taken_groups, course->group, TRUE);
}

const Course *courses_find(const Courses *courses, guint32 pass) {
  return g_hash_table_lookup(courses->by_pass, GUINT_TO_POINTER(pass));
}

TraceId course_first_graph(const Trace *trace, const Course *course) {
  return course->passes->len > 0 ? trace_pass(trace, ids_at(course->passes, 0))->input : TRACE_NONE;
}

TraceId course_last_graph(const Trace *trace, const Course *course) {
  guint count = course->passes->len;
  return count > 0 ? trace_pass(trace, ids_at(course->passes, count - 1))->output : TRACE_NONE;
}

static Course *course_for(Survey *survey, const Chain *chain) {
  const TracePass *first = trace_pass(survey->trace, chain_pass(chain, 0));
  GPtrArray *schedules = survey->courses->schedules;
  guint32 kernel = id_map_get(survey->kernel_of_group, first->group);
  Course *course = kernel != ID_NONE ? survey->courses->kernels->pdata[kernel] : NULL;
  if (chain->kind == CHAIN_KERNEL && course != NULL && course->passes->len == 0)
    return course;
  if (chain->is_part)
    return NULL;
  course = schedules->len > 0 ? schedules->pdata[schedules->len - 1] : NULL;
  return chain->kind == CHAIN_SCHEDULE && course != NULL &&
                 course_last_graph(survey->trace, course) == first->input
             ? course
             : add_course(schedules, first->group);
}

static void add_group(Survey *survey, guint32 index) {
  const TraceGroup *group = trace_group(survey->trace, index);
  guint32 kernel = id_map_get(survey->kernel_of_group, index);
  if (group->n_passes == 0 || id_map_has(survey->taken_groups, index))
    return;
  Course *course = kernel != ID_NONE ? survey->courses->kernels->pdata[kernel]
                                     : add_course(survey->courses->schedules, index);
  for (guint32 pass = group->first_pass; pass < group->first_pass + group->n_passes; pass++)
    if (trace_pass(survey->trace, pass)->depth == 0)
      add_pass(survey, course, pass);
}

/* A gap is a whole group, or else a kind of pass that holds what no chain does. */
static void fill_gap(Survey *survey, const Gap *gap) {
  if (gap->pass >= trace_n_passes(survey->trace))
    return;
  const TracePass *named = trace_pass(survey->trace, gap->pass);
  add_group(survey, named->group);
  if (courses_find(survey->courses, gap->pass) != NULL)
    return;
  for (guint32 i = 0; i < trace_n_passes(survey->trace); i++) {
    const TracePass *pass = trace_pass(survey->trace, i);
    if (pass->depth == 0 && g_str_equal(pass->name, named->name) &&
        courses_find(survey->courses, i) == NULL)
      add_pass(survey, add_course(survey->courses->schedules, pass->group), i);
  }
}

static gint compare_starts(gconstpointer one, gconstpointer other) {
  guint32 a = ids_at((*(Course *const *)one)->passes, 0),
          b = ids_at((*(Course *const *)other)->passes, 0);
  return (a > b) - (a < b);
}

Courses *courses_new(Trace *trace) {
  g_autoptr(ChainList) list = dialect_of(trace)->find_chains(trace);
  g_autoptr(IdMap) kernel_of_group = id_map_new();
  g_autoptr(IdMap) taken_groups = id_map_new();
  Courses *courses = g_new(Courses, 1);
  *courses = (Courses){g_ptr_array_new_with_free_func(course_free),
                       g_ptr_array_new_with_free_func(course_free), g_hash_table_new(NULL, NULL)};
  Survey survey = {trace, courses, kernel_of_group, taken_groups};
  for (guint32 i = 0; i < trace_n_groups(trace); i++) {
    if (trace_group(trace, i)->kernel != TRACE_NONE) {
      id_map_set(kernel_of_group, i, courses->kernels->len);
      add_course(courses->kernels, i);
    }
  }
  for (guint i = 0; i < list->chains->len; i++) {
    const Chain *chain = list->chains->pdata[i];
    Course *course = chain->passes->len > 0 ? course_for(&survey, chain) : NULL;
    if (course == NULL)
      continue;
    course->ends_by_substitution = chain->ends_by_substitution;
    for (guint p = 0; p < chain->passes->len; p++)
      add_pass(&survey, course, chain_pass(chain, p));
  }
  gboolean has_none = courses->schedules->len == 0;
  for (guint i = 0; i < list->gaps->len; i++)
    fill_gap(&survey, list->gaps->pdata[i]);
  for (guint32 i = 0; i < trace_n_groups(trace) && has_none; i++)
    add_group(&survey, i);
  g_ptr_array_sort(courses->schedules, compare_starts);
  return courses;
}

void courses_free(Courses *courses) {
  g_ptr_array_unref(courses->kernels);
  g_ptr_array_unref(courses->schedules);
  g_hash_table_unref(courses->by_pass);
  g_free(courses);
}
