// Draws the two sides of a change, in detail if that can be read when it is fitted, and else briefly.
const READABLE_SCALE = 0.75;
// About the height of what is above a picture.
const HEADINGS = 70;

const panels = ["before", "after"].map((id) => {
  const section = byId(id);
  const viewport = new Viewport(section.querySelector(".picture"));
  section.querySelector(".bar").append(
    button("zoom", "Zoom out (−)", () => viewport.zoom(1 / ZOOM_STEP), "−"),
    button("zoom", "Zoom in (+)", () => viewport.zoom(ZOOM_STEP), "+"),
    button("", "Fit the picture (0)", () => viewport.fit(), "Fit"));
  return { section, viewport, side: null };
});

// Whether the pictures are brief, and whether the reader has asked for that at this step.
const detail = { isBrief: false, isChosen: false };

// Drawing

function drawWire(canvas, { from, bend, to, key, isEnd }, isBrief) {
  const arrow = isEnd ? (isBrief ? 4 : 7) : 0;
  const landing = to.y - (isEnd && !isBrief ? 11 : arrow);
  const middle = (bend + landing) / 2;
  shape(canvas, "path", { class: "wire", d: `M${from.x} ${from.y}V${bend}C${from.x} ${middle} ${to.x} ${middle} ${to.x} ${landing}V${to.y - arrow}` });
  if (isEnd) shape(canvas, "path", { class: "arrow", d: `M${to.x} ${to.y}l${-arrow / 2} ${-arrow}h${arrow}z` });
  if (key && !isBrief) shape(canvas, "text", { class: "muted key", x: to.x + 5, y: to.y - 7 }, key);
}

function drawWord(group, box, word, onOpen) {
  const x = PADDING + CELL * word.column;
  const y = word.line === 0 ? box.header / 2 + 0.5 : box.header + 2 + ROW * (word.line - 0.5);
  const width = CELL * (word.end - word.column);
  if (word.style.includes("value")) shape(group, "rect", { class: "lit", x: x - 2, y: y - ROW / 2, width: width + 4, height: ROW });
  const text = shape(group, "text", { class: word.style, x, y, textLength: width });
  if (word.label) shape(text, "tspan", { class: "muted" }, word.label);
  text.append(word.text);
  if (word.hasComma) shape(group, "text", { class: "muted", x: x + width, y }, ",");
  if (word.node !== undefined) text.dataset.node = word.node;
  if (word.opens !== undefined) {
    text.addEventListener("click", (event) => {
      event.stopPropagation();
      onOpen(word.opens);
    });
  }
}

function drawBox(canvas, box, onOpen) {
  const { width, height, header } = box;
  const group = shape(canvas, "g", { class: "box", transform: `translate(${box.x} ${box.y})` });
  const frame = { x: 0.5, y: 0.5, width, height, rx: 5 };
  if (box.halo) shape(group, "rect", { class: `halo ${box.halo}`, x: -4.5, y: -4.5, width: width + 10, height: height + 10, rx: 10 });
  shape(group, "rect", { ...frame, fill: `var(--family-${box.family})` });
  if (box.lines > 0) shape(group, "path", { class: "card", d: `M.5 ${header}h${width}V${height - 4.5}q0 5-5 5H5.5q-5 0-5-5z` });
  shape(group, "rect", { ...frame, class: `outline ${box.mark}` });
  if (box.details) shape(group, "text", { class: "muted", x: width - PADDING, y: header / 2 + 0.5, "text-anchor": "end" }, box.details);
  for (const word of box.words) drawWord(group, box, word, onOpen);
  if (box.id === undefined) return;
  group.dataset.node = box.id;
  shape(group, "title", {}, shorten(lineOf(box.id), 600));
}

function drawPanel(panel, drawing) {
  const { viewport, side, section } = panel;
  const open = (id) => {
    side.opened.add(id);
    drawPanels();
  };
  viewport.canvas.replaceChildren();
  viewport.canvas.parentNode.setAttribute("aria-label", shorten(lineOf(side.root), 200));
  for (const wire of drawing.wires) drawWire(viewport.canvas, wire, detail.isBrief);
  for (const box of drawing.boxes) drawBox(viewport.canvas, box, open);
  section.querySelector(".picture").dataset.notice = drawing.missing > 0 ? `${counted(drawing.missing, "more changed node")} beyond ⊞` : "";
}

// Fitting

function planDrawing(side, isBrief, mostWidth) {
  const { boxes, missing } = makeBoxes(side, isBrief);
  return { boxes, missing, ...(isBrief ? layOut(boxes, 8, 13, mostWidth) : layOut(boxes, 14, 28, mostWidth)) };
}

// Each has half of the room, unless one needs more and the other can spare it.
function shares(lengths, room) {
  if (lengths.length < 2) return [1];
  const share = Math.max(...lengths) > room / 2 ? Math.max(0.35, Math.min(lengths[0] / (lengths[0] + lengths[1]), 0.65)) : 0.5;
  return [share, 1 - share];
}

// Gives the scale at which both then fit. On a phone a frame is as high as its picture, up to most
// of the screen.
function sizeFrames(shown, drawings, areStacked) {
  const { clientWidth: width, clientHeight: height, classList } = byId("sides");
  const parts = areStacked ? shares(drawings.map((drawing) => drawing.height + HEADINGS), height) : shares(drawings.map((drawing) => drawing.width), width);
  classList.toggle("stacked", areStacked);
  shown.forEach(({ section, viewport }, i) => {
    section.style.setProperty("--share", parts[i]);
    section.style.setProperty("--height", `${Math.ceil(drawings[i].height * Math.min(1, width / drawings[i].width))}px`);
    viewport.size = drawings[i];
  });
  return Math.min(...shown.map(({ viewport }) => viewport.fittingScale()));
}

// Side by side, unless that is too small to read and one above the other is clearly better.
function arrange(shown, mostWidth = Infinity) {
  const drawings = shown.map((panel) => planDrawing(panel.side, detail.isBrief, mostWidth));
  const beside = sizeFrames(shown, drawings, false);
  const areStacked = beside < READABLE_SCALE && sizeFrames(shown, drawings, true) > 1.15 * beside;
  return { drawings, scale: sizeFrames(shown, drawings, areStacked) };
}

function drawPanels() {
  const shown = panels.filter((panel) => panel.side !== null);
  if (!detail.isChosen) detail.isBrief = false;
  let { drawings, scale } = arrange(shown);
  if (!detail.isChosen && scale < READABLE_SCALE) {
    detail.isBrief = true;
    ({ drawings, scale } = arrange(shown));
  }
  // Narrower ranks make wires longer, so they are the last resort.
  if (scale < READABLE_SCALE) {
    const narrow = 0.55 * Math.max(...drawings.map((drawing) => drawing.width));
    ({ drawings } = arrange(shown, arrange(shown, narrow).scale > 1.15 * scale ? narrow : Infinity));
  }
  shown.forEach((panel, i) => drawPanel(panel, drawings[i]));
  for (const { viewport } of shown) if (viewport.isFitted) viewport.fit();
  byId("details").setAttribute("aria-pressed", !detail.isBrief);
}

// Each of the two is null, or a side with the `heading` and `summary` to put above it.
function showSides(...sides) {
  panels.forEach((panel, i) => {
    panel.side = sides[i] && { ...sides[i], opened: new Set() };
    panel.section.hidden = panel.side === null;
    panel.section.querySelector("h2").textContent = panel.side?.heading ?? "";
    panel.section.querySelector("code").textContent = panel.side?.summary ?? "";
    panel.viewport.isFitted = true;
  });
  byId("node").textContent = "";
  detail.isChosen = false;
  drawPanels();
}

function toggleDetail() {
  Object.assign(detail, { isBrief: !detail.isBrief, isChosen: true });
  for (const { viewport } of panels) viewport.isFitted = true;
  drawPanels();
}

function showClickedNode(event) {
  if (!event.target.closest(".picture")) return;
  const id = event.target.closest("[data-node]")?.dataset.node;
  byId("node").textContent = id === undefined ? "" : lineOf(Number(id));
}

byId("details").addEventListener("click", toggleDetail);
byId("sides").addEventListener("click", showClickedNode);
// In the next frame, because drawing may itself change the size.
new ResizeObserver(() => requestAnimationFrame(drawPanels)).observe(byId("sides"));
