// Finds kernels, passes, rules and ops as the reader types. The results take the list's place.
// Every word must be found. A pass also answers to its kernel, so "expander r_8" finds one of many.
const MAX_RESULTS_OF_A_KIND = 40;

const search = { index: null, results: [], chosen: 0 };

// The steps of each rule, and those that replace or make each op.
function indexFirings() {
  const [ofRule, ofOp] = [trace.rules.map(() => []), trace.ops.map(() => [])];
  trace.firings.forEach(([, rule, before, after], i) => {
    ofRule[rule].push(i + 1);
    for (const op of new Set([trace.nodes[before][0], trace.nodes[after][0]])) ofOp[op].push(i + 1);
  });
  return { ofRule, ofOp };
}

// A pass that ran many times in one kernel is one result, which goes to each in turn.
function indexPasses() {
  const found = new Map();
  for (const pass of passes) {
    const key = `${pass.group.passes[0].index} ${pass.label}`;
    if (!found.has(key)) found.set(key, { name: pass.label, remark: pass.group.label, context: pass.group.label, item: pass, steps: [] });
    if (countSteps(pass) > 0) found.get(key).steps.push(pass.firstStep);
  }
  return [...found.values()];
}

// Each entry has a `name`, and leads to the next of its `steps` or else to its `item`.
function makeIndex() {
  const { ofRule, ofOp } = indexFirings();
  const ofSteps = (name, steps, text = "") => ({ name, text, steps, remark: `${steps.length}×` });
  const hasSteps = (entry) => entry.steps.length > 0;
  return [
    ["Kernels", groups.filter((group) => group.passes.length > 0).map((group) => (
      { name: group.label, text: `${titleOfGroup(group)} ${group.origin ?? ""}`, remark: group.origin ?? "", item: group, steps: [] }))],
    ["Passes", indexPasses()],
    ["Rules", trace.rules.map((rule, i) => ofSteps(rule.name, ofRule[i], `${rule.where} ${rule.text}`)).filter(hasSteps)],
    ["Ops", trace.ops.map(([op], i) => ofSteps(op, ofOp[i])).filter(hasSteps)],
  ];
}

// Lower is better, and Infinity is no match.
function rankOf(entry, words, group) {
  const name = entry.name.toLowerCase();
  const own = `${name} ${entry.text ?? ""}`.toLowerCase();
  const all = `${own} ${entry.context ?? ""}`.toLowerCase();
  if (!words.every((word) => all.includes(word)) || !words.some((word) => own.includes(word))) return Infinity;
  const nameWords = name.split(/[\s#]+/);
  const closeness = words.every((word) => nameWords.includes(word.replace(/^#/, ""))) ? 0 : words.some((word) => name.includes(word)) ? 1 : 2;
  const isElsewhere = entry.item?.group !== undefined && entry.item.group !== group;
  return 4 * closeness + 2 * isElsewhere + (entry.item?.group !== undefined && entry.steps.length === 0);
}

function findMatches(query) {
  const words = query.toLowerCase().split(/\s+/);
  search.index ??= makeIndex();
  return search.index.map(([heading, entries]) => ({
    heading,
    matches: entries.map((entry) => ({ entry, rank: rankOf(entry, words, place.pass?.group) }))
      .filter(({ rank }) => rank < Infinity).sort((a, b) => a.rank - b.rank),
  })).filter(({ matches }) => matches.length > 0).sort((a, b) => (a.matches[0].rank >> 2) - (b.matches[0].rank >> 2));
}

// The next of its steps in that direction, going round at the ends.
function goToEntry({ steps, item }, direction) {
  if (steps.length === 0) jump(placeAtStart(item));
  else if (direction > 0) jump(placeAtStep(steps.find((step) => step > place.step) ?? steps[0]));
  else jump(placeAtStep(steps.findLast((step) => step < place.step) ?? steps.at(-1)));
}

function chooseResult(position) {
  search.results[search.chosen]?.row.removeAttribute("aria-current");
  search.chosen = Math.max(0, Math.min(position, search.results.length - 1));
  const row = search.results[search.chosen]?.row;
  row?.setAttribute("aria-current", "true");
  if (row) keepInView(byId("results"), row);
}

// A result with one place has done its work, and gives the list back.
function openResult(position, direction) {
  const { entry } = search.results[position];
  chooseResult(position);
  if (entry.steps.length <= 1) {
    clearSearch();
    byId("find").blur();
  }
  goToEntry(entry, direction);
}

function resultRows({ heading, matches }) {
  const rows = matches.slice(0, MAX_RESULTS_OF_A_KIND).map(({ entry }) => {
    const position = search.results.length;
    const row = element("div", "row", listButton(entry.name, entry.remark, () => openResult(position, 1)));
    search.results.push({ entry, row });
    return row;
  });
  const more = matches.length - rows.length;
  return [element("h2", "", heading), ...rows, element("p", "muted", more > 0 ? `${more} more; add a word` : "")];
}

function showResults() {
  const query = byId("find").value.trim();
  search.results = [];
  const rows = query === "" ? [] : findMatches(query).flatMap(resultRows);
  fill(byId("results"), rows.length > 0 ? rows : [element("p", "muted", "No kernel, pass, rule or op has that name.")]);
  byId("results").hidden = query === "";
  byId("outline").hidden = query !== "";
  chooseResult(0);
  scrollOutlineToPlace();
}

function clearSearch() {
  byId("find").value = "";
  showResults();
}

function onFindKey(event) {
  if (event.key === "Enter" && search.results.length > 0) openResult(search.chosen, event.shiftKey ? -1 : 1);
  else if (event.key === "ArrowDown") chooseResult(search.chosen + 1);
  else if (event.key === "ArrowUp") chooseResult(search.chosen - 1);
  else if (event.key === "Escape") clearSearch();
  else return;
  event.preventDefault();
}

byId("find").addEventListener("input", showResults);
byId("find").addEventListener("keydown", onFindKey);
