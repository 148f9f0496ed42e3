// Turns one side of a firing into boxes. Every changed node is a box or, if it has a name such as
// `4` or `R1`, a word in its user's box. What did not change is drawn only while there is room.
// A brief box has the op and those words alone, so that a large change still fits and can be read.
//
// A side has its `root`, the `changed` nodes with their `mark`, the `users` that lead away from the
// root, the `letters` of its summary, the `values` of a counterexample, and what the reader `opened`.
const CELL = 7.25, HEADER = 22, ROW = 16, PADDING = 7, PORT = 24;
const COLUMNS = 30, MAX_ARG_LINES = 3, MAX_PLAIN_OPERANDS = 8;
const MAX_BOXES = 400, BOXES_WITH_CONTEXT = 5, BOXES_OF_INPUT = 14;

const columnsOf = (text) => [...text].reduce((sum, c) => sum + (c >= "\u2e80" ? 2 : 1), 0);
const shorten = (text, most = COLUMNS) => ([...text].length > most ? `${[...text].slice(0, most - 1).join("")}…` : text);

// In `opened`, this stands for all of a node's operands.
const allOperandsOf = (id) => -1 - id;

// Choosing

function chooseNodes(side, isBrief) {
  const drawn = new Set([side.root]);
  const grow = (isWanted) => {
    for (const user of drawn) {
      for (const source of sourcesOf(user)) if (!drawn.has(source) && isWanted(source)) drawn.add(source);
    }
  };
  const isUnnamed = (id) => !nodeOf(id).name;
  const isOwed = (id) => side.changed.has(id) && (isUnnamed(id) || sourcesOf(id).some((source) => side.changed.has(source)));
  const room = side.mark ? BOXES_WITH_CONTEXT : BOXES_OF_INPUT;
  grow((id) => drawn.size < MAX_BOXES && isOwed(id));
  grow((id) => drawn.size < room && isUnnamed(id) && !side.letters.has(id) && !(isBrief && side.mark));
  grow((id) => side.opened.has(id));
  return drawn;
}

// Writing

function wrap(text, most) {
  const start = text.slice(0, 4 * COLUMNS * most).replace(/\s+/g, " ");
  const lines = start.match(new RegExp(`.{1,${COLUMNS}}(?: |$)|.{${COLUMNS}}`, "gu"))?.map((line) => line.trim()) ?? [];
  return lines.length > most ? [...lines.slice(0, most - 1), shorten(`${lines[most - 1]} …`)] : lines;
}

// Each source once, with the operands that it fills: "1", "0-3".
function operandsOf(node) {
  const positions = new Map(node.src.map((id) => [id, []]));
  node.src.forEach((id, position) => positions.get(id).push(position));
  return [...positions].map(([id, list]) => {
    const isRun = list.length > 1 && list.at(-1) - list[0] === list.length - 1;
    return { id, key: node.src.length === 1 ? "" : isRun ? `${list[0]}-${list.at(-1)}` : shorten(list.join(), 7) };
  });
}

function operandWord({ id, key }, side, isBrief) {
  const node = nodeOf(id);
  const style = side.changed.has(id) ? side.mark : "";
  const label = key && !isBrief ? `${key}: ` : "";
  const name = node.name ?? `⊞${side.letters.get(id) ?? (isBrief ? "" : `${node.op} %${id}`)}`;
  const value = side.values.get(id);
  const text = shorten(value ? `${shorten(name, 14)}=${value}` : name);
  if (!node.name) return { label, text, style: `stub ${style}`, opens: id };
  return { label, text, style: value ? `value ${style}` : style, node: id };
}

function operandWords(node, operands, side, isBrief) {
  let room = side.opened.has(allOperandsOf(node.id)) ? Infinity : MAX_PLAIN_OPERANDS;
  const shown = operands.filter(({ id }) => side.changed.has(id) || room-- > 0);
  const words = shown.map((operand, i) => ({ ...operandWord(operand, side, isBrief), hasComma: i + 1 < shown.length }));
  const hidden = operands.length - shown.length;
  return hidden > 0 ? [...words, { label: "", text: `⊞${hidden} more`, style: "stub", opens: allOperandsOf(node.id) }] : words;
}

// Sets each word's line and column, from the given ones on.
function flow(words, line, column) {
  const columns = Math.max(COLUMNS, 4 * Math.sqrt(words.length));
  return words.map((word) => {
    const width = columnsOf((word.label ?? "") + word.text);
    if (column > 0 && (word.isLine || column + width > columns)) [line, column] = [line + 1, 0];
    const placed = { ...word, line, column, end: column + width };
    column = word.isLine ? Infinity : placed.end + (word.hasComma ? 2 : 1);
    return placed;
  });
}

const linesOf = (text, style, most) => wrap(text ?? "", most).map((line) => ({ text: line, style, isLine: true }));

// Line 0 is the header.
function finishBox(box, words, isBrief) {
  const title = shorten(box.title);
  box.words = [{ text: title, style: "op", line: 0, column: 0, end: columnsOf(title) }];
  box.words = box.words.concat(isBrief ? flow(words, 0, columnsOf(title) + 1) : flow(words, 1, 0));
  box.details = isBrief ? "" : box.details;
  const header = columnsOf(`${title} ${box.details}`.trim());
  const columns = box.words.reduce((most, word) => Math.max(most, word.end + (word.hasComma ? 1 : 0)), header);
  box.header = isBrief ? ROW + 3 : HEADER;
  box.lines = box.words.at(-1).line;
  box.width = Math.ceil(2 * PADDING + Math.max(CELL * columns, (isBrief ? 4 : PORT) * box.inputs.length));
  box.height = box.header + (box.lines > 0 ? 4 + ROW * box.lines : 0);
  return box;
}

// Those that have no box. If that is all of a few, they are listed in order and need no numbers.
function foldedOperands(node, operands, boxes) {
  const folded = operands.filter((operand) => !boxes.has(operand.id));
  const isWholeList = folded.length === operands.length && node.src.length <= MAX_PLAIN_OPERANDS;
  return isWholeList ? node.src.map((id) => ({ id, key: "" })) : folded;
}

function makeBox(id, boxes, side, isBrief) {
  const node = nodeOf(id);
  const operands = operandsOf(node);
  const mark = side.changed.has(id) ? side.mark : "";
  const letter = side.letters.has(id) ? `${side.letters.get(id)} = ` : "";
  const sign = isBrief ? "" : { added: "+ ", removed: "− " }[mark] ?? "";
  const folded = foldedOperands(node, operands, boxes);
  const description = node.name && !node.arg?.includes(node.name) ? `${node.name}: ${node.arg ?? ""}` : node.arg;
  const words = [
    ...(isBrief ? (node.name ? [{ text: shorten(node.name, 14), style: "" }] : []) : linesOf(description, "", MAX_ARG_LINES)),
    ...operandWords(node, folded, side, isBrief),
    ...linesOf(side.values.has(id) ? `is ${side.values.get(id)}` : "", "value", 4),
  ];
  return finishBox({
    id, mark,
    family: node.family,
    title: sign + letter + node.op,
    details: `${shorten(node.type.replace(/^void ?/, ""), 34)} %${id}`.trim(),
    inputs: operands.filter((operand) => boxes.has(operand.id)).map(({ id: source, key }) => ({ key, box: boxes.get(source) })),
  }, words, isBrief);
}

// Sources first. `missing` counts the changed nodes that are beyond the picture.
function makeBoxes(side, isBrief) {
  const byNode = new Map();
  for (const id of sourcesFirst(chooseNodes(side, isBrief))) byNode.set(id, makeBox(id, byNode, side, isBrief));
  const boxes = [...byNode.values()];
  const shown = new Set([...byNode.keys(), ...boxes.flatMap((box) => box.words.map((word) => word.node))]);
  boxes.at(-1).halo = side.mark;
  for (const { op, family, type, operand } of side.users) {
    const inputs = [{ key: String(operand ?? ""), box: boxes.at(-1) }];
    boxes.push(finishBox({ mark: "", family, title: op, details: type === "void" ? "" : shorten(type), inputs }, [], isBrief));
  }
  return { boxes, missing: [...side.changed].filter((id) => !shown.has(id)).length };
}
