// The trace, as viz/export/page_data.c writes it. Its text only ever reaches the page as text nodes.
const trace = JSON.parse(document.getElementById("trace").textContent);
const lastStep = trace.firings.length;

// Nodes

const sourcesOf = (id) => trace.nodes[id].slice(5);

function nodeOf(id) {
  const [op, dtype, arg, name, shape] = trace.nodes[id];
  const [opName, family] = trace.ops[op];
  const text = trace.strings;
  const type = shape === null ? text[dtype] : `${text[dtype]} ${text[shape]}`;
  return { id, op: opName, family, type, arg: text[arg], name: text[name], src: sourcesOf(id) };
}

function nodesUnder(root) {
  const found = new Set([root]);
  for (const id of found) {
    for (const source of sourcesOf(id)) found.add(source);
  }
  return found;
}

const sourcesFirst = (ids) => [...ids].sort((a, b) => a - b);

function lineOf(id) {
  const node = nodeOf(id);
  const operands = node.src.length ? `(${node.src.map((source) => `%${source}`).join(", ")})` : "";
  return `%${id} = ${node.op}${operands} : ${node.type}${node.arg ? ` ${node.arg}` : ""}`;
}

// Groups and passes. Each holds the steps from `firstStep` up to `endStep`, nested ones included.

const groups = trace.groups.map((group) => ({
  ...group,
  label: group.kernel === null ? group.name : `#${group.kernel} ${group.name}`,
  parent: null, passes: [], firstStep: 1, endStep: 1,
}));

const passes = [];
for (const [name, groupIndex, parentIndex, input, firstStep, endStep] of trace.passes) {
  const group = groups[groupIndex];
  const parent = passes[parentIndex] ?? group;
  const pass = { index: passes.length, label: trace.strings[name], group, parent, input, firstStep, endStep, passes: [] };
  if (group.passes.length === 0) group.firstStep = firstStep;
  group.endStep = Math.max(group.endStep, endStep);
  parent.passes.push(pass);
  passes.push(pass);
}

const countSteps = (item) => item.endStep - item.firstStep;
const titleOfGroup = (group) => (group.kernel === null ? group.name : `Kernel ${group.label}`);

// Its group, the passes around it, and itself.
function pathTo(pass) {
  const path = [];
  for (let item = pass; item; item = item.parent) path.unshift(item);
  return path;
}

// Firings

// As core/dialect/infix_change.c hands them out.
const LETTERS = "αβγδεζηθκλμξ";

const passAt = (step) => passes[trace.firings[step - 1][0]];
const ruleAt = (step) => trace.rules[trace.firings[step - 1][1]];

function firingAt(step) {
  const [, , before, after, beforeText, afterText, elided, ...users] = trace.firings[step - 1];
  return {
    before, after,
    rule: ruleAt(step),
    beforeText: trace.strings[beforeText],
    afterText: trace.strings[afterText],
    letters: new Map(elided.map((id, i) => [id, LETTERS[i]])),
    users: users.map(([op, dtype, operand]) => (
      { op: trace.ops[op][0], family: trace.ops[op][1], type: trace.strings[dtype], operand })),
  };
}

// The nodes that only one side of a firing has.
function differenceOf(firing) {
  const [before, after] = [nodesUnder(firing.before), nodesUnder(firing.after)];
  const only = (these, those) => sourcesFirst([...these].filter((id) => !those.has(id)));
  return { removed: only(before, after), added: only(after, before) };
}

// Places: a firing, or the input of a pass. `step` is that of the latest firing.

const placeAtInput = (pass) => ({ step: pass ? pass.firstStep - 1 : 0, pass, isFiring: false });

function placeAtStep(wanted) {
  const step = Math.max(0, Math.min(Math.floor(wanted) || 0, lastStep));
  return step === 0 ? placeAtInput(passes[0]) : { step, pass: passAt(step), isFiring: true };
}

// The first firing of a group or a pass, however deeply it is nested; without one, its input.
function placeAtStart(item) {
  if (countSteps(item) > 0) return placeAtStep(item.firstStep);
  return placeAtInput(item.group ? item : item.passes[0]);
}

// What the data calls a place: a step, or else a pass.
const placeOf = ({ step, pass }) => (step > 0 ? placeAtStep(step) : placeAtInput(passes[pass] ?? passes[0]));
const isSamePlace = (a, b) => a.step === b.step && a.pass === b.pass && a.isFiring === b.isFiring;
