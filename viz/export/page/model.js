// The trace, as viz/export/html.c writes it. Its text only ever reaches the page as text nodes.
const trace = JSON.parse(document.getElementById("trace").textContent);

function nodeOf(id) {
  const [op, dtype, arg, name, ...src] = trace.nodes[id];
  const [opName, family] = trace.ops[op];
  const text = trace.strings;
  return { id, op: opName, family, dtype: text[dtype], arg: text[arg], name: text[name], src };
}

// Positions count the page's firings from 1; position 0 is the input.
function firingAt(position) {
  const [step, pass, rule, before, after, beforeText, afterText, ...users] =
    trace.firings[position - 1];
  return {
    step, pass, before, after,
    rule: trace.rules[rule],
    beforeText: trace.strings[beforeText],
    afterText: trace.strings[afterText],
    users: users.map(([op, dtype, operand]) => (
      { op: trace.ops[op][0], family: trace.ops[op][1], dtype: trace.strings[dtype], operand })),
  };
}

const lastPosition = trace.firings.length;
const stepAt = (position) => (position === 0 ? 0 : trace.firings[position - 1][0]);
const passAt = (position) => (position === 0 ? -1 : trace.firings[position - 1][1]);

// The first position at or after a step.
function positionOfStep(step) {
  let [low, high] = [0, lastPosition];
  while (low < high) {
    const middle = (low + high) >> 1;
    if (stepAt(middle) < step) low = middle + 1;
    else high = middle;
  }
  return low;
}

// For each pass, the positions of its own firings.
const positionsOfPass = trace.passes.map(() => []);
for (let position = 1; position <= lastPosition; position++) {
  positionsOfPass[passAt(position)].push(position);
}

function nodesUnder(root) {
  const found = new Set([root]);
  for (const id of found) {
    for (const source of trace.nodes[id].slice(4)) found.add(source);
  }
  return found;
}

// The nodes that only one side of a firing has, sources first.
function differenceOf(firing) {
  const [before, after] = [nodesUnder(firing.before), nodesUnder(firing.after)];
  const only = (these, those) => [...these].filter((id) => !those.has(id)).sort((a, b) => a - b);
  return { removed: only(before, after), added: only(after, before) };
}

function lineOf(id) {
  const node = nodeOf(id);
  const operands = node.src.length ? `(${node.src.map((source) => `%${source}`).join(", ")})` : "";
  return `%${id} = ${node.op}${operands} : ${node.dtype}${node.arg ? ` ${node.arg}` : ""}`;
}
