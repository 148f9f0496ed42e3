// The controls, the pass list and the rule panel.
const LISTED_FIRINGS = 21, MAX_DIFF_LINES = 200;

const byId = (id) => document.getElementById(id);
let position = 0;

function element(kind, className, text) {
  return Object.assign(document.createElement(kind), { className, textContent: text });
}

// The pass list

function listButton(name, count, depth, target) {
  const button = element("button", "", "");
  button.append(element("span", "", name), element("span", "muted", count));
  button.style.setProperty("--depth", Math.min(depth, 6));
  button.title = name;
  button.disabled = target === undefined;
  button.addEventListener("click", () => show(target));
  return button;
}

if (trace.bookmarks.length > 0) byId("passes").append(element("h2", "", "Bookmarks"));
for (const [step, note] of trace.bookmarks) {
  byId("passes").append(listButton(note || "(no note)", step, 0, positionOfStep(step)));
}

// Nested passes that did nothing can outnumber all the rest, so they are left out.
const passButtons = trace.passes.map(([name, depth, group], pass) => {
  const positions = positionsOfPass[pass];
  if (group !== trace.passes[pass - 1]?.[2]) byId("passes").append(element("h2", "", trace.groups[group]));
  if (depth > 0 && positions.length === 0) return null;
  return byId("passes").appendChild(listButton(name, positions.length || "", depth, positions[0]));
});

function listNearbyFirings() {
  byId("firings")?.remove();
  document.querySelector("nav .open")?.classList.remove("open");
  if (position === 0) return;
  const pass = passAt(position);
  const positions = positionsOfPass[pass];
  const start = Math.max(0, Math.min(positions.indexOf(position) - (LISTED_FIRINGS >> 1), positions.length - LISTED_FIRINGS));
  const list = Object.assign(element("div", "", ""), { id: "firings" });
  for (const other of positions.slice(start, start + LISTED_FIRINGS)) {
    const button = list.appendChild(listButton(firingAt(other).rule.name, stepAt(other), trace.passes[pass][1] + 1, other));
    if (other === position) button.setAttribute("aria-current", "step");
  }
  passButtons[pass].classList.add("open");
  passButtons[pass].after(list);
  list.querySelector("[aria-current]").scrollIntoView({ block: "nearest" });
}

// One step

function showSide(id, heading, text, side) {
  byId(id).hidden = side === null;
  byId(id).querySelector("h2").textContent = heading;
  byId(id).querySelector("code").textContent = text;
  if (side !== null) drawSide(byId(id).querySelector(".picture"), side);
}

function diffLines(ids, sign, style) {
  const lines = ids.slice(-MAX_DIFF_LINES).map((id) => element("div", style, `${sign} ${lineOf(id)}`));
  const more = ids.length - lines.length;
  return more > 0 ? [element("div", "muted", `${sign} ${more} more nodes`), ...lines] : lines;
}

function showRule({ name, where = "", description = "", text = "" }) {
  byId("rule").textContent = name;
  byId("where").textContent = where;
  byId("description").textContent = description;
  byId("rule-text").textContent = text;
}

function showInput() {
  showRule({ name: "The input", description: lastPosition > 0 ? "Press Right for the first firing." : "No rule fired." });
  byId("diff").replaceChildren();
  showSide("before", "", "", null);
  showSide("after", "Input", "", trace.input === null ? null : { root: trace.input, changed: new Set(), mark: "", users: [] });
}

function showFiring(firing) {
  const { removed, added } = differenceOf(firing);
  const { users } = firing;
  showRule({ ...firing.rule, where: `${trace.passes[firing.pass][0]} · ${firing.rule.where}` });
  byId("diff").replaceChildren(...diffLines(removed, "-", "removed"), ...diffLines(added, "+", "added"));
  byId("before").hidden = false;
  showSide("after", "After", firing.afterText, { root: firing.after, changed: new Set(added), mark: "added", users });
  showSide("before", "Before", firing.beforeText, { root: firing.before, changed: new Set(removed), mark: "removed", users });
}

function show(target) {
  position = Math.max(0, Math.min(target, lastPosition));
  if (position === 0) showInput();
  else showFiring(firingAt(position));
  listNearbyFirings();
  byId("diff-heading").hidden = position === 0;
  byId("note").textContent = trace.bookmarks.find(([step]) => step === stepAt(position))?.[1] ?? "";
  byId("slider").value = position;
  byId("step").value = stepAt(position);
  document.title = `${trace.title} · step ${stepAt(position)}/${trace.steps}`;
  history.replaceState(null, "", `#step=${stepAt(position)}`);
}

// Moving

// The start of the next run of one pass's firings, or of this or the previous one.
function passBoundary(direction) {
  let target = direction > 0 ? position : position - 1;
  const pass = passAt(Math.max(target, 0));
  while (target + direction >= 0 && target + direction <= lastPosition && passAt(target + direction) === pass) target += direction;
  return direction > 0 ? target + 1 : target;
}

function findNext(text, direction) {
  const wanted = text.toLowerCase();
  for (let distance = 1; distance <= lastPosition; distance++) {
    const candidate = 1 + ((position - 1 + direction * distance + 2 * lastPosition) % lastPosition);
    const { rule, before, after } = firingAt(candidate);
    if ([rule.name, nodeOf(before).op, nodeOf(after).op].some((name) => name.toLowerCase().includes(wanted))) return candidate;
  }
  return null;
}

const KEYS = {
  ArrowRight: () => show(position + 1),
  ArrowLeft: () => show(position - 1),
  ArrowDown: () => show(passBoundary(1)),
  ArrowUp: () => show(passBoundary(-1)),
  Home: () => show(0),
  End: () => show(lastPosition),
  "/": () => byId("find").select(),
};

function onKey(event) {
  const isTyping = event.target === byId("find") || event.target === byId("step");
  if (isTyping && event.key === "Escape") event.target.blur();
  if (isTyping || event.ctrlKey || event.altKey || event.metaKey || !Object.hasOwn(KEYS, event.key)) return;
  event.preventDefault();
  KEYS[event.key]();
}

function onFindKey(event) {
  if (event.key !== "Enter") return;
  const found = findNext(event.target.value, event.shiftKey ? -1 : 1);
  event.target.classList.toggle("missing", found === null);
  if (found !== null) show(found);
}

function showLinkedStep() {
  show(positionOfStep(Number(/^#step=(\d+)$/.exec(location.hash)?.[1] ?? trace.step)));
}

byId("title").textContent = trace.title;
byId("notes").textContent = trace.notes;
byId("notes-heading").hidden = trace.notes === "";
byId("total").textContent = trace.steps;
byId("slider").max = lastPosition;
byId("failure").hidden = trace.failure === null;
byId("failure").textContent = trace.failure === null ? "" : `The compilation failed: ${trace.failure}`;
for (const [id, key] of [["first", "Home"], ["previous", "ArrowLeft"], ["next", "ArrowRight"], ["last", "End"]]) {
  byId(id).addEventListener("click", KEYS[key]);
}
byId("slider").addEventListener("input", (event) => show(Number(event.target.value)));
byId("step").addEventListener("change", (event) => show(positionOfStep(Number(event.target.value))));
byId("find").addEventListener("keydown", onFindKey);
addEventListener("keydown", onKey);
addEventListener("hashchange", showLinkedStep);
showLinkedStep();
