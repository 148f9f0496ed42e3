/* What each command finds. The window reads these structs, and --json prints them with the same
 * names as keys; app/document/record.h says how, and what null is. Users rely on those keys, so
 * one may be added but not renamed, unless it is INTERNAL. */
#pragma once

#include "app/document/search_result.h"

/* run */

typedef struct {
  guint32 kernel;
  const char *name, *options;
} RunKernel;
RECORD(RunKernel, FIELD(kernel), FIELD(name), FIELD(options))

typedef struct {
  Answer agrees; /* null if nothing could be compared */
  guint64 compared, total, mismatches;
  gdouble largest_error;
  const char *other_inputs, *summary;
} RunCheck;
RECORD(RunCheck, ANSWER(agrees), FIELD(compared), FIELD(total), FIELD(mismatches),
       FIELD(largest_error), FIELD(other_inputs), FIELD(summary))

typedef struct {
  const char *backend, *target;
  const char *error; /* why it did not run; the rest is then null */
  gdouble compile_ms, run_ms;
  Answer agrees;
} BackendRun;
RECORD(BackendRun, FIELD(backend), FIELD(target), FIELD(error), FIELD(compile_ms), FIELD(run_ms),
       ANSWER(agrees))

typedef struct {
  LIST_OF(BackendRun) backends; /* of "all"; the rest is then of the first that ran */
  const char *values;           /* of each instruction, if they were asked for */
  const char *result;           /* a preview */
  LIST_OF(RunKernel) kernels;
  const char *backend, *target;
  guint32 threads, repeats;
  gdouble rewrite_ms, compile_ms, run_ms, min_ms, max_ms, gflops, gbps;
  gint64 flops, bytes, traffic;
  const RunCheck *check;
  const char *note;       /* that the kernel came from another compiler's trace */
  SearchedKernels search; /* after --opt search */
} RunResult;
RECORD(RunResult, LIST(backends, BackendRun, OPTIONAL), FIELD(values, OPTIONAL), FIELD(result),
       LIST(kernels, RunKernel), FIELD(backend), FIELD(target), FIELD(threads), FIELD(rewrite_ms),
       FIELD(compile_ms), FIELD(run_ms), FIELD(min_ms), FIELD(max_ms), FIELD(repeats), FIELD(flops),
       FIELD(bytes), FIELD(traffic), FIELD(gflops), FIELD(gbps), OBJECT(check, RunCheck, OPTIONAL),
       FIELD(note, OPTIONAL), LIST(search, SearchedKernel, OPTIONAL))

/* emit */

typedef struct {
  guint32 kernel;
  const char *name, *text;
  LIST_OF(gint64) lines; /* each one's instruction among the LINEAR's sources, or -1 */
} EmittedKernel;
RECORD(EmittedKernel, FIELD(kernel), FIELD(name), FIELD(text), VALUES(lines, gint64))

typedef struct {
  LIST_OF(EmittedKernel) kernels;
  const char *target;
} EmitResult;
RECORD(EmitResult, LIST(kernels, EmittedKernel), FIELD(target))

/* uops and extract, simplify, compare and reduce */

typedef struct {
  const char *text;
} UopsResult;
RECORD(UopsResult, FIELD(text))

typedef struct {
  const char *kernel;
  guint32 operations;
} SimplifyResult;
RECORD(SimplifyResult, FIELD(kernel), FIELD(operations))

typedef struct {
  gboolean compiles; /* to its end */
  guint32 parts_at;  /* the first step that differs, if the report has `found` one */
} CompareResult;
RECORD(CompareResult, FIELD(compiles), FIELD(parts_at))

typedef struct {
  const char *failure, *kernel;
  guint32 nodes_before, nodes_after, attempts;
  gboolean complete;
} ReduceResult;
RECORD(ReduceResult, FIELD(failure), FIELD(nodes_before), FIELD(nodes_after), FIELD(attempts),
       FIELD(complete), FIELD(kernel))

/* bisect */

typedef struct {
  LIST_OF(NamedText) counterexample;
  const char *subject, *before_value, *after_value;
} Evidence;
RECORD(Evidence, MAP(counterexample), FIELD(subject), FIELD(before_value), FIELD(after_value))

typedef struct {
  const char *group, *pass;
  guint32 step;
  const char *rule, *where; /* null, like the two nodes, if no firing made the change */
  guint32 before, after;
  gboolean by_pass; /* `evidence` is of the whole graph, and not of the two nodes */
  const Evidence *evidence, *effect; /* the second is of the whole graph */
  LIST_OF(const char *) other_rules;
  guint32 count;    /* of the places where this rule is to blame */
  guint32 shown_at; /* its step, or else the first of its pass */
  const char *description;
} BisectFinding;
RECORD(BisectFinding, FIELD(group), FIELD(pass), FIELD(step), FIELD(by_pass), FIELD(rule),
       FIELD(where), FIELD(before), FIELD(after), INLINE(evidence, Evidence),
       VALUES(other_rules, const char *), OBJECT(effect, Evidence, OPTIONAL),
       FIELD(count, OPTIONAL), FIELD(shown_at, INTERNAL), FIELD(description, INTERNAL))
typedef LIST_OF(BisectFinding) BisectFindings;

typedef struct {
  const char *group, *pass, *reason;
  guint32 shown_at;
} BisectGap;
RECORD(BisectGap, FIELD(group), FIELD(pass), FIELD(reason), FIELD(shown_at, INTERNAL))

typedef struct {
  guint32 compared, sampled, layers;
  gint64 sampled_elements, their_elements;
} BisectCoverage;
RECORD(BisectCoverage, FIELD(compared), FIELD(sampled), FIELD(sampled_elements),
       FIELD(their_elements), FIELD(layers))

typedef struct {
  const BisectFinding *first; /* if the verdict is "wrong"; without its count */
  const Evidence *evidence;   /* if it is "backend" or "inconclusive" */
  const char *verdict;
  const char *meaning; /* of any other verdict than "wrong", as a sentence */
  guint32 checked, unchecked;
  BisectFindings findings, suspects;
  LIST_OF(BisectGap) unjudged;
  const BisectCoverage *schedules, *kernels;
} BisectResult;
RECORD(BisectResult, INLINE(first, BisectFinding), INLINE(evidence, Evidence), FIELD(verdict),
       FIELD(meaning, INTERNAL), FIELD(checked), FIELD(unchecked), LIST(findings, BisectFinding),
       LIST(unjudged, BisectGap), LIST(suspects, BisectFinding), OBJECT(schedules, BisectCoverage),
       OBJECT(kernels, BisectCoverage))

/* prove */

typedef struct {
  const char *before, *after, *inputs, *expected, *got;
} Refutation;
RECORD(Refutation, FIELD(before), FIELD(after), FIELD(inputs), FIELD(expected), FIELD(got))

typedef struct {
  const char *name, *where, *verdict;
  guint32 instances; /* how many firings were evaluated */
  const char *note;  /* why it is neither proved nor refuted */
  const Refutation *counterexample;
} JudgedRule;
RECORD(JudgedRule, FIELD(name), FIELD(where), FIELD(verdict), FIELD(instances), FIELD(note),
       OBJECT(counterexample, Refutation))

typedef struct {
  LIST_OF(JudgedRule) rules;
  guint32 proved, tested, skipped, vacuous, refuted;
} ProveResult;
RECORD(ProveResult, LIST(rules, JudgedRule), FIELD(proved), FIELD(tested), FIELD(skipped),
       FIELD(vacuous), FIELD(refuted))

/* why-not */

typedef struct {
  const char *outcome; /* missed, never_tried, not_in_pass, switched_off, outranked or fired */
  const char *description, *reason;
  const char *pass;   /* null if no pass met the node */
  guint32 step, node; /* the node is null if no step shows it */
  guint32 start, end; /* byte offsets into the rule's text */
  gint64 hash;
} RuleMiss;
RECORD(RuleMiss, FIELD(outcome), FIELD(description), FIELD(pass), FIELD(step), FIELD(reason),
       FIELD(start), FIELD(end), FIELD(node), FIELD(hash, INTERNAL))

typedef struct {
  const char *rule, *where, *text;
  guint32 firings;
  LIST_OF(RuleMiss) misses;
} WhyNotResult;
RECORD(WhyNotResult, FIELD(rule), FIELD(where), FIELD(text), FIELD(firings), LIST(misses, RuleMiss))

/* values */

typedef struct {
  const char *name;
  gint64 node, min, max, value; /* the node is -1 if the trace has none */
} FreeValue;
RECORD(FreeValue, FIELD(name), FIELD(node), FIELD(min), FIELD(max), FIELD(value))

typedef struct {
  guint32 node;
  const char *text;
} NodeValue;
RECORD(NodeValue, FIELD(node), FIELD(text))

typedef struct {
  LIST_OF(FreeValue) free;
  LIST_OF(NodeValue) values;
  const char *problem; /* if values are missing */
  const char *data;    /* "inputs" if the buffers hold the run's inputs, else "sample" */
} ValuesResult;
RECORD(ValuesResult, LIST(free, FreeValue), LIST(values, NodeValue), FIELD(problem, OPTIONAL),
       FIELD(data))

/* bindings and facts */

typedef struct {
  const char *name, *text;
  guint32 node;
} BoundName;
RECORD(BoundName, FIELD(name), FIELD(node), FIELD(text))

typedef struct {
  LIST_OF(BoundName) bindings; /* empty if the rule is not in our language */
} BindingsResult;
RECORD(BindingsResult, LIST(bindings, BoundName))

typedef struct {
  const char *summary, *shape, *min, *max; /* each is null unless it is known */
} FactsResult;
RECORD(FactsResult, FIELD(summary), FIELD(shape), FIELD(min), FIELD(max))

/* history */

typedef struct {
  guint32 node, line, column, length;
} WrittenAt;
RECORD(WrittenAt, FIELD(node), FIELD(line), FIELD(column), FIELD(length))

typedef struct {
  guint32 step, pass, node;
  const char *pass_name, *rule, *where, *how, *text;
} NodeEvent;
RECORD(NodeEvent, FIELD(step), FIELD(pass), FIELD(pass_name), FIELD(rule), FIELD(where), FIELD(how),
       FIELD(text), FIELD(node))
typedef LIST_OF(NodeEvent) NodeEvents;

typedef struct {
  guint32 node;
  const char *text;
  LIST_OF(WrittenAt) origins;
  NodeEvents made, becomes; /* oldest first */
  guint32 omitted;          /* how many events are left out */
} HistoryResult;
RECORD(HistoryResult, FIELD(node), FIELD(text), LIST(origins, WrittenAt), LIST(made, NodeEvent),
       LIST(becomes, NodeEvent), FIELD(omitted))

/* diff */

typedef struct {
  guint32 step, pass;
  const char *group_name, *pass_name;
  const char *rule, *where; /* null if this side has no firing to show */
  const char *before_text, *after_text, *diff;
} DiffSide;
RECORD(DiffSide, FIELD(step), FIELD(group_name), FIELD(pass), FIELD(pass_name), FIELD(rule),
       FIELD(where), FIELD(before_text), FIELD(after_text), FIELD(diff))

typedef struct {
  const char *group, *name;
  guint32 a_firings, b_firings; /* null if that trace lacks the pass */
  gboolean same_output;
} DiffPass;
RECORD(DiffPass, FIELD(group), FIELD(name), FIELD(a_firings), FIELD(b_firings), FIELD(same_output))

typedef struct {
  gboolean same;
  const char *reason;
  guint32 step; /* null, like the sides, if they are the same */
  const DiffSide *a, *b;
  LIST_OF(DiffPass) passes;
} DiffResult;
RECORD(DiffResult, FIELD(same), FIELD(reason), FIELD(step, OPTIONAL), OBJECT(a, DiffSide, OPTIONAL),
       OBJECT(b, DiffSide, OPTIONAL), LIST(passes, DiffPass))

/* stats */

typedef struct {
  const char *name;
  guint32 runs, firings;
  guint64 nanoseconds;
} PassTotals;
RECORD(PassTotals, FIELD(name), FIELD(runs), FIELD(firings), FIELD(nanoseconds))

typedef struct {
  const char *name, *where;
  guint64 attempts, nanoseconds; /* null if the trace does not say */
  guint32 firings, first_step;
} FiredRule;
RECORD(FiredRule, FIELD(name), FIELD(where), FIELD(attempts), FIELD(firings), FIELD(nanoseconds),
       FIELD(first_step))

typedef struct {
  const char *name, *where;
  guint64 attempts;
} IdleRule;
RECORD(IdleRule, FIELD(name), FIELD(where), FIELD(attempts))

typedef struct {
  guint32 steps, nodes;
  guint64 nanoseconds;
  LIST_OF(PassTotals) passes;
  LIST_OF(FiredRule) rules; /* the most firings first */
  LIST_OF(IdleRule) never_fired;
} StatsResult;
RECORD(StatsResult, FIELD(steps), FIELD(nodes), FIELD(nanoseconds), LIST(passes, PassTotals),
       LIST(rules, FiredRule), LIST(never_fired, IdleRule))

/* find */

typedef struct {
  guint32 step, before, after;
  const char *pass, *rule;
} FoundStep;
RECORD(FoundStep, FIELD(step), FIELD(pass), FIELD(rule), FIELD(before), FIELD(after))

typedef struct {
  LIST_OF(FoundStep) steps;
} FindResult;
RECORD(FindResult, LIST(steps, FoundStep))

/* list */

typedef struct {
  const char *name, *description;
  const char *where, *set; /* of a rule, like fast_math */
  Answer fast_math;
  const char *rule_sets, *stage; /* of a pass */
  const char *backend, *target;  /* of a target, and of a back end */
} Listed;
RECORD(Listed, FIELD(name), FIELD(description), FIELD(where, OPTIONAL), FIELD(set, OPTIONAL),
       ANSWER(fast_math, OPTIONAL), FIELD(rule_sets, OPTIONAL), FIELD(stage, OPTIONAL),
       FIELD(backend, OPTIONAL), FIELD(target, OPTIONAL))

typedef struct {
  LIST_OF(Listed) rules, passes, targets, backends, examples; /* only the one that was asked for */
} ListResult;
RECORD(ListResult, LIST(rules, Listed, OPTIONAL), LIST(passes, Listed, OPTIONAL),
       LIST(targets, Listed, OPTIONAL), LIST(backends, Listed, OPTIONAL),
       LIST(examples, Listed, OPTIONAL))
