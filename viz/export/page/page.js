// The place, the ways of moving it, and the panel on its rule.
const MAX_DIFF_LINES = 200, ADDRESS_DELAY_MS = 200;

const phone = matchMedia("(max-width: 760px), (max-height: 480px)");
let place = placeAtStep(0);

// Showing a place

function diffLines(ids, sign, style) {
  const lines = ids.slice(-MAX_DIFF_LINES).map((id) => element("div", style, `${sign} ${shorten(lineOf(id), 300)}`));
  const more = ids.length - lines.length;
  return more > 0 ? [element("div", "muted", `${sign} ${counted(more, "more node")}`), ...lines] : lines;
}

function showRule({ name, where = "", description = "", text = "" }) {
  byId("rule").textContent = name;
  byId("where").textContent = where === name ? "" : where;
  byId("description").textContent = description;
  byId("rule-text").textContent = text;
}

function showInput({ pass }) {
  const isIdle = pass !== undefined && countSteps(pass) === 0;
  const next = place.step < lastStep ? "Press Right for the next firing." : "";
  const description = `${isIdle ? `No rule fired in ${pass.label}. ` : ""}${next}`;
  showRule(pass === passes[0] ? { name: "The input", description, text: trace.files[0]?.text } : { name: pass.label, description });
  showSides(null, pass === undefined ? null : {
    heading: `Input of ${pass.label}`, summary: "", root: pass.input,
    changed: new Set(), mark: "", users: [], letters: new Map(), values: new Map(),
  });
}

function showFiring({ step }) {
  const firing = firingAt(step);
  const { removed, added } = differenceOf(firing);
  const values = new Map(entryAt(place)?.values);
  const common = { users: firing.users, letters: firing.letters, values };
  showRule(firing.rule);
  byId("changes").querySelector("summary").textContent = `${counted(removed.length, "node")} removed, ${added.length} added`;
  fill(byId("diff"), [...diffLines(removed, "-", "removed"), ...diffLines(added, "+", "added")]);
  showSides(
    { ...common, heading: "Before", summary: firing.beforeText, root: firing.before, changed: new Set(removed), mark: "removed" },
    { ...common, heading: "After", summary: firing.afterText, root: firing.after, changed: new Set(added), mark: "added" });
}

function showCrumbs() {
  const crumbs = pathTo(place.pass).map((item) => {
    const label = item.group ? item.label : titleOfGroup(item);
    return button(!item.group ? "crumb group" : item === place.pass ? "crumb inner" : "crumb outer", label, () => jump(placeAtStart(item)), label);
  });
  const origin = place.pass?.group.origin;
  const rule = place.isFiring ? [element("span", "crumb rule", ruleAt(place.step).name)] : [];
  fill(byId("place"), [...crumbs, ...rule, ...(origin ? [element("span", "origin muted", `made by ${origin}`)] : [])]);
}

function show(target, isJump) {
  place = target;
  showCrumbs();
  showInReport(place);
  showTexts();
  byId("changes").hidden = !place.isFiring;
  (place.isFiring ? showFiring : showInput)(place);
  showInOutline(place, isJump);
  byId("slider").value = byId("step").value = place.step;
  byId("first").disabled = byId("previous").disabled = isSamePlace(place, placeAtStep(0));
  byId("next").disabled = byId("last").disabled = place.step === lastStep;
  document.title = `${trace.title} · step ${place.step}/${lastStep}`;
}

// The address. A jump is an entry in the browser's history, and a step only amends the entry.
// Browsers limit how often that may be done, so it waits until the steps pause.

const addressOf = ({ step, pass, isFiring }) => (isFiring || pass === passes[0] ? `#step=${step}` : `#pass=${pass.index}`);
let addressTimer = 0;

function amendAddress() {
  clearTimeout(addressTimer);
  history.replaceState(null, "", addressOf(place));
}

function showAddress() {
  const [, kind, number] = /^#(step|pass)=(\d+)$/.exec(location.hash) ?? [];
  clearTimeout(addressTimer);
  show(placeOf(kind ? { step: 0, pass: 0, [kind]: Number(number) } : trace.start), true);
}

function move(target) {
  show(target, false);
  clearTimeout(addressTimer);
  addressTimer = setTimeout(amendAddress, ADDRESS_DELAY_MS);
}

function jump(target) {
  const isElsewhere = !isSamePlace(place, target);
  if (isElsewhere) amendAddress();
  show(target, true);
  if (phone.matches) showList(false);
  if (isElsewhere) history.pushState(null, "", addressOf(place));
}

// Moving

// The start of the next run of firings that have one `owner`, or of this or the previous one.
function boundary(direction, owner) {
  const ownerAt = (step) => (step >= 1 && step <= lastStep ? owner(passAt(step)) : null);
  if (direction > 0 && !place.isFiring) return placeAtStep(place.step + 1);
  let step = direction > 0 || !place.isFiring ? place.step : place.step - 1;
  const first = ownerAt(step);
  while (first !== null && ownerAt(step + direction) === first) step += direction;
  return placeAtStep(direction > 0 ? step + 1 : step);
}

function showList(isShown) {
  byId("list").hidden = !isShown;
  byId("list-toggle").setAttribute("aria-expanded", isShown);
  scrollOutlineToPlace();
}

function startFinding() {
  showList(true);
  byId("find").focus();
  byId("find").select();
}

const zoomPictures = (factor) => panels.forEach(({ viewport }) => viewport.zoom(factor));

const KEYS = {
  ArrowRight: () => move(placeAtStep(place.step + 1)),
  ArrowLeft: () => move(placeAtStep(place.isFiring ? place.step - 1 : place.step)),
  ArrowDown: () => move(boundary(1, (pass) => pass)),
  ArrowUp: () => move(boundary(-1, (pass) => pass)),
  PageDown: () => move(boundary(1, (pass) => pass.group)),
  PageUp: () => move(boundary(-1, (pass) => pass.group)),
  Home: () => jump(placeAtStep(0)),
  End: () => jump(placeAtStep(lastStep)),
  "/": startFinding,
  "+": () => zoomPictures(ZOOM_STEP),
  "=": () => zoomPictures(ZOOM_STEP),
  "-": () => zoomPictures(1 / ZOOM_STEP),
  0: () => panels.forEach(({ viewport }) => viewport.fit()),
  d: toggleDetail,
};

// A field or a text that has the focus keeps the keys, until Escape.
function onKey(event) {
  const hasOwnKeys = event.target.matches?.("#find, #step, #texts pre");
  if (hasOwnKeys && event.key === "Escape") event.target.blur();
  if (hasOwnKeys || event.ctrlKey || event.altKey || event.metaKey || !Object.hasOwn(KEYS, event.key)) return;
  event.preventDefault();
  KEYS[event.key]();
}

byId("title").textContent = trace.title;
byId("total").textContent = byId("slider").max = byId("step").max = lastStep;
byId("step").style.width = `${String(lastStep).length + 0.5}ch`;
byId("failure").hidden = trace.failure === null;
byId("failure").textContent = trace.failure === null ? "" : `The compilation failed: ${trace.failure}`;
for (const [id, key] of [["first", "Home"], ["previous", "ArrowLeft"], ["next", "ArrowRight"], ["last", "End"]]) {
  byId(id).addEventListener("click", KEYS[key]);
}
byId("slider").addEventListener("input", (event) => move(placeAtStep(Number(event.target.value))));
byId("step").addEventListener("change", (event) => jump(placeAtStep(Number(event.target.value))));
byId("list-toggle").addEventListener("click", () => showList(byId("list").hidden));
phone.addEventListener("change", () => showList(!phone.matches));
addEventListener("keydown", onKey);
addEventListener("popstate", showAddress);
showList(!phone.matches);
showAddress();
