// Draws one side of a firing as a tree, with the node that the rule is about near the bottom.
// A node that is used twice is drawn once and named elsewhere, so no two wires cross.
const CELL = 7.25, HEADER = 22, ROW = 16, PADDING = 7, GAP = 14, RISE = 34, MARGIN = 10;
const MAX_BOXES = 12, MAX_BRANCHES = 3, MAX_ROWS = 6, COLUMNS = 30, MAX_ARG_LINES = 4;

const shorten = (text) => ([...text].length > COLUMNS ? `${[...text].slice(0, COLUMNS - 1).join("")}…` : text);
const widthOf = (text) => CELL * [...text].reduce((sum, c) => sum + (c >= "\u2e80" ? 2 : 1), 0);

// Choosing

// Maps each node to draw to the user that it hangs from: those that changed, then what is near.
function chooseNodes(root, changed, opened) {
  const parents = new Map([[root, null]]);
  const branches = new Map();
  const grow = (isWanted) => {
    for (const id of parents.keys()) {
      for (const source of nodeOf(id).src) {
        if (parents.has(source) || !isWanted(source, id)) continue;
        parents.set(source, id);
        branches.set(id, (branches.get(id) ?? 0) + 1);
      }
    }
  };
  const hasRoom = (id, most) => parents.size < most && (branches.get(id) ?? 0) < MAX_BRANCHES;
  const isUnnamed = (id) => !nodeOf(id).name;
  grow((source, user) => hasRoom(user, MAX_BOXES) && changed.has(source) && isUnnamed(source));
  grow((source, user) => hasRoom(user, MAX_BOXES / 2) && isUnnamed(source));
  grow((source, user) => opened.has(source) || (opened.has(-1 - user) && isUnnamed(source)));
  return parents;
}

function argumentRows(arg) {
  const lines = (arg ?? "").replace(/\s+/g, " ").match(new RegExp(`.{1,${COLUMNS}}(?: |$)|.{${COLUMNS}}`, "gu")) ?? [];
  const kept = lines.slice(0, MAX_ARG_LINES).map((line) => ({ text: line.trim() }));
  return lines.length > MAX_ARG_LINES ? [...kept, { text: "…" }] : kept;
}

function operandRow(key, source, view) {
  const node = nodeOf(source);
  const style = view.changed.has(source) ? view.mark : "";
  const label = key && `${key}: `;
  if (node.name) return { text: shorten(label + node.name), style };
  if (view.parents.has(source)) return { text: `${label}%${source}`, style };
  return { text: shorten(`⊞ ${label}${node.op} %${source}`), style: "stub", opens: source };
}

// Which operands a run of one source fills.
function keyOfRun(sources, first) {
  let last = first;
  while (sources[last + 1] === sources[first]) last++;
  if (sources.length === 1) return "";
  return last > first ? `${first}-${last}` : String(first);
}

function makeBox(id, view) {
  const node = nodeOf(id);
  const mark = view.changed.has(id) ? view.mark : "";
  const box = { ...node, mark, details: `${node.dtype} %${id}`, rows: argumentRows(node.arg), branches: [] };
  const rows = [];
  node.src.forEach((source, position) => {
    if (source === node.src[position - 1]) return;
    const key = keyOfRun(node.src, position);
    if (view.parents.get(source) === id && node.src.indexOf(source) === position) {
      box.branches.push({ key, box: makeBox(source, view) });
    } else {
      rows.push(operandRow(key, source, view));
    }
  });
  // A negative number in `opened` stands for all of a node's operands.
  if (rows.length > MAX_ROWS && !view.opened.has(-1 - id)) {
    rows.splice(MAX_ROWS - 1, rows.length, { text: `⊞ ${rows.length - MAX_ROWS + 1} more`, style: "stub", opens: -1 - id });
  }
  box.rows = box.rows.concat(rows);
  return box;
}

// Placing

const titleOf = (box) => ({ added: "+ ", removed: "− " }[box.mark] ?? "") + shorten(box.op);

// Sizes each box and its subtree, and finds the height of each level.
function measure(box, level, heights) {
  const header = widthOf(`${titleOf(box)} ${shorten(box.details)}`);
  box.width = 2 * PADDING + box.rows.reduce((most, row) => Math.max(most, widthOf(row.text)),
    Math.max(header, 48 * box.branches.length));
  box.height = HEADER + (box.rows.length ? 5 + ROW * box.rows.length : 0);
  heights[level] = Math.max(heights[level] ?? 0, box.height);
  box.branches.forEach((branch) => measure(branch.box, level + 1, heights));
  box.branchSpan = box.branches.reduce((sum, branch) => sum + branch.box.span + GAP, -GAP);
  box.span = Math.max(box.width, box.branchSpan);
}

function place(box, left, bottom, level, heights) {
  box.x = Math.round(left + (box.span - box.width) / 2);
  box.y = bottom - box.height;
  box.levelTop = bottom - heights[level];
  let next = left + (box.span - box.branchSpan) / 2;
  for (const branch of box.branches) {
    place(branch.box, next, box.levelTop - RISE, level + 1, heights);
    next += branch.box.span + GAP;
  }
}

// Drawing

function shape(parent, kind, attributes, text) {
  const element = document.createElementNS("http://www.w3.org/2000/svg", kind);
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, value);
  element.textContent = text ?? "";
  return parent.appendChild(element);
}

function drawWires(svg, box) {
  box.branches.forEach(({ key, box: source }, i) => {
    const [x0, y0] = [source.x + source.width / 2, source.y + source.height];
    const [x1, y1] = [box.x + (box.width * (i + 0.5)) / box.branches.length, box.levelTop - 12];
    const middle = (y0 + y1) / 2;
    shape(svg, "path", { class: "wire", d: `M${x0} ${y0}C${x0} ${middle} ${x1} ${middle} ${x1} ${y1}V${box.y - 6}` });
    shape(svg, "path", { class: "arrow", d: `M${x1} ${box.y}l-3.5 -7h7z` });
    shape(svg, "text", { class: "muted", x: x1 + 6, y: box.y - 8 }, key);
  });
}

function drawBox(svg, box, onOpen) {
  const { x, y, width, height } = box;
  const frame = { x: x + 0.5, y: y + 0.5, width, height, rx: 5 };
  if (box.halo) {
    shape(svg, "rect", { class: `halo ${box.halo}`, x: x - 4.5, y: y - 4.5, width: width + 10, height: height + 10, rx: 10 });
  }
  shape(svg, "rect", { ...frame, fill: `var(--family-${box.family})` });
  if (box.rows.length) shape(svg, "rect", { ...frame, class: "card", y: y + HEADER, height: height - HEADER, rx: 0 });
  shape(svg, "rect", { ...frame, class: `outline ${box.mark}` });
  shape(svg, "text", { class: "op", x: x + PADDING, y: y + HEADER / 2 }, titleOf(box));
  shape(svg, "text", { class: "muted", x: x + width - PADDING, y: y + HEADER / 2, "text-anchor": "end" }, shorten(box.details));
  box.rows.forEach((row, i) => {
    const text = shape(svg, "text", { class: row.style ?? "", x: x + PADDING, y: y + HEADER + 2 + ROW * (i + 0.5) }, row.text);
    if (row.opens !== undefined) text.addEventListener("click", () => onOpen(row.opens));
  });
  drawWires(svg, box);
  box.branches.forEach((branch) => drawBox(svg, branch.box, onOpen));
}

// `side` has the root, the set of changed nodes, their mark, and the users that lead away from it.
function drawSide(container, side, opened = new Set()) {
  const view = { ...side, opened, parents: chooseNodes(side.root, side.changed, opened) };
  const subject = { ...makeBox(side.root, view), halo: side.mark };
  const tree = side.users.reduce((box, user) => (
    { ...user, mark: "", details: user.dtype, rows: [], branches: [{ key: String(user.operand ?? ""), box }] }), subject);
  const heights = [];
  measure(tree, 0, heights);
  const height = heights.reduce((sum, level) => sum + level + RISE, 2 * MARGIN - RISE);
  place(tree, MARGIN, height - MARGIN, 0, heights);
  container.replaceChildren();
  const svg = shape(container, "svg", { width: tree.span + 2 * MARGIN, height, role: "img", "aria-label": lineOf(side.root) });
  drawBox(svg, tree, (id) => drawSide(container, side, opened.add(id)));
  if (opened.size === 0) {
    container.scrollTo(subject.x + (subject.width - container.clientWidth) / 2, subject.y - container.clientHeight * 0.6);
  }
}
