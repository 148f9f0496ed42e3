// The list of kernels, passes and firings, as a tree that folds. The way to the present place is
// open, and closes again behind it; what the reader has opened stays open. Of a long list only the
// part around the place is shown.
const LISTED_GROUPS = 300, LISTED_PASSES = 80, LISTED_FIRINGS = 15, LISTED_ON_REQUEST = 100;

const outline = {
  path: [],            // to the place: a group, passes, and perhaps a step
  chosen: new Map(),   // whether the reader wants an item open
  extended: new Map(), // how many more of an item's children to list, before and after
};

// A pass's own firings, as steps, with the passes that ran inside it where they happened. Nested
// passes that did nothing can outnumber all the rest, so they are left out.
function childrenOf(item) {
  if (item === null) return groups;
  if (!item.group) return item.passes;
  const children = [];
  let step = item.firstStep;
  for (const inner of item.passes.filter((pass) => countSteps(pass) > 0 || outline.path.includes(pass))) {
    while (step < inner.firstStep) children.push(step++);
    children.push(inner);
    step = inner.endStep;
  }
  while (step < item.endStep) children.push(step++);
  return children;
}

const isOpen = (item) => outline.chosen.get(item) ?? outline.path.includes(item);

function makeRow(depth, key, ...children) {
  const row = element("div", "row", ...children);
  row.style.setProperty("--depth", Math.min(depth, 7));
  children.forEach((child, i) => { child.dataset.key = `${key} ${i}`; });
  return row;
}

function firingRow(step, depth) {
  const row = makeRow(depth, `step ${step}`, listButton(ruleAt(step).name, step, () => jump(placeAtStep(step))));
  row.classList.add("firing");
  return row;
}

function branchRow(item, depth, hasChildren) {
  const toggle = () => {
    outline.chosen.set(item, !isOpen(item));
    drawOutline();
  };
  const twisty = Object.assign(button("twisty", `Fold or unfold ${item.label}`, toggle), { disabled: !hasChildren });
  const label = listButton(item.label, countSteps(item) || "", () => jump(placeAtStart(item)));
  label.disabled = !item.group && item.passes.length === 0;
  twisty.setAttribute("aria-expanded", isOpen(item));
  const row = makeRow(depth, item.group ? `pass ${item.index}` : `group ${item.passes[0]?.index}`, twisty, label);
  row.classList.add(item.group ? "pass" : "group");
  row.classList.toggle("idle", countSteps(item) === 0);
  return row;
}

function moreRow(item, depth, count, end) {
  const extend = () => {
    const extended = outline.extended.get(item) ?? { before: 0, after: 0 };
    outline.extended.set(item, { ...extended, [end]: extended[end] + LISTED_ON_REQUEST });
    drawOutline();
  };
  const row = makeRow(depth, `${end} ${item?.index}`, listButton(`${count} ${end === "before" ? "earlier" : "more"}…`, "", extend));
  row.classList.add("more");
  return row;
}

function addItem(rows, item, depth) {
  const isStep = typeof item === "number";
  const hasChildren = !isStep && (item.group ? countSteps(item) > 0 || outline.path.slice(0, -1).includes(item) : item.passes.length > 0);
  const opens = hasChildren && isOpen(item);
  const row = isStep ? firingRow(item, depth) : branchRow(item, depth, hasChildren);
  const isOnPath = outline.path[depth] === item;
  row.classList.toggle("around", isOnPath);
  row.classList.toggle("wrong", wrongItems.has(item));
  if (isOnPath && (!opens || depth === outline.path.length - 1)) row.setAttribute("aria-current", "step");
  rows.push(row);
  if (opens) addChildren(rows, item, depth + 1);
}

function addChildren(rows, item, depth) {
  const children = childrenOf(item);
  const most = item === null ? LISTED_GROUPS : item.group ? LISTED_FIRINGS : LISTED_PASSES;
  const middle = Math.max(0, Math.min(children.indexOf(outline.path[depth]) - (most >> 1), children.length - most));
  const { before = 0, after = 0 } = outline.extended.get(item) ?? {};
  const [first, end] = [Math.max(middle - before, 0), Math.min(middle + most + after, children.length)];
  if (first > 0) rows.push(moreRow(item, depth, first, "before"));
  for (const child of children.slice(first, end)) addItem(rows, child, depth);
  if (end < children.length) rows.push(moreRow(item, depth, children.length - end, "after"));
}

function drawOutline() {
  const list = byId("outline");
  const focused = list.contains(document.activeElement) ? document.activeElement.dataset.key : null;
  const rows = [];
  addChildren(rows, null, 0);
  fill(list, rows);
  if (focused) list.querySelector(`[data-key="${focused}"]`)?.focus({ preventScroll: true });
}

function scrollOutlineToPlace() {
  const row = byId("outline").querySelector("[aria-current]");
  if (row) keepInView(byId("outline"), row);
}

// What the reader has folded stays so while they step inside it.
function showInOutline(place, isJump) {
  const path = [...pathTo(place.pass), ...(place.isFiring ? [place.step] : [])];
  for (const item of path) {
    if (outline.chosen.get(item) === false && (isJump || !outline.path.includes(item))) outline.chosen.delete(item);
  }
  outline.path = path;
  drawOutline();
  scrollOutlineToPlace();
}

function foldOutline() {
  outline.chosen = new Map(outline.path.map((item) => [item, false]));
  outline.extended.clear();
  clearSearch();
  drawOutline();
  scrollOutlineToPlace();
}

byId("fold").addEventListener("click", foldOutline);
