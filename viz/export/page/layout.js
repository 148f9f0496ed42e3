// Lays boxes out in ranks, with the last box at the bottom and sources above their users.
//
// A wire that passes a rank takes a slot in it, which all users of that value share. Sweeps up and
// down then move each slot towards its neighbours in the rank before: they sort a rank by where its
// slots want to be, and put them as near to that as they can be without overlapping.
const SWEEPS = 7, MARGIN = 8;

const portOffset = (box, position) => box.width * ((position + 0.5) / box.inputs.length - 0.5);

// A box goes just above its highest user, or higher still if that rank is full.
function assignRanks(boxes, gap, mostWidth) {
  const used = [];
  for (const box of boxes) box.rank = 0;
  for (const box of [...boxes].reverse()) {
    while (used[box.rank] + box.width > mostWidth) box.rank++;
    used[box.rank] = (used[box.rank] ?? 0) + box.width + gap;
    for (const input of box.inputs) input.box.rank = Math.max(input.box.rank, box.rank + 1);
  }
}

// Returns the ranks, as lists of slots, and the links between slots of neighbouring ranks.
function makeSlots(boxes) {
  const ranks = [], links = [], chains = new Map();
  const addSlot = (rank, box) => {
    const slot = { rank, box, width: box?.width ?? 0, x: 0, above: [], below: [] };
    (ranks[rank] ??= []).push(slot);
    return slot;
  };
  const link = (source, user, offset, key) => {
    links.push({ source, user, offset, key });
    source.below.push({ slot: user, offset });
    user.above.push({ slot: source, offset: -offset });
  };
  const slotAbove = (source, rank) => {
    const chain = chains.get(source);
    while (chain.at(-1).rank > rank + 1) {
      chain.push(addSlot(chain.at(-1).rank - 1, null));
      link(chain.at(-2), chain.at(-1), 0, "");
    }
    return chain[source.rank - rank - 1];
  };
  for (const box of boxes) {
    const slot = addSlot(box.rank, box);
    chains.set(box, [slot]);
    box.inputs.forEach((input, i) => link(slotAbove(input.box, box.rank), slot, portOffset(box, i), input.key));
  }
  return { ranks, links };
}

// Slots that would overlap join in a block, which sits at the mean of what its members want.
function packRank(slots, gap) {
  const blocks = [];
  slots.forEach((slot, i) => {
    const last = slots[i - 1];
    slot.packed = last ? last.packed + (last.width + slot.width) / 2 + (last.box || slot.box ? gap : gap / 2) : 0;
    const block = { first: i, count: 1, shift: slot.wanted - slot.packed };
    while (blocks.length > 0 && blocks.at(-1).shift > block.shift) {
      const { first, count, shift } = blocks.pop();
      block.shift = (block.shift * block.count + shift * count) / (block.count + count);
      [block.first, block.count] = [first, block.count + count];
    }
    blocks.push(block);
  });
  for (const { first, count, shift } of blocks) {
    for (const slot of slots.slice(first, first + count)) slot.x = slot.packed + shift;
  }
}

function sweep(ranks, towards, gap) {
  for (const slots of ranks) {
    for (const slot of slots) {
      const others = slot[towards];
      slot.wanted = others.length ? others.reduce((sum, other) => sum + other.slot.x + other.offset, 0) / others.length : slot.x;
    }
    packRank(slots.sort((a, b) => a.wanted - b.wanted), gap);
  }
}

// Following their neighbours makes a long chain of ranks drift sideways, and the picture wide.
// This moves each rank back within the width of the widest.
function confine(ranks, gap) {
  const naturalWidth = (slots) => slots.at(-1).packed + (slots[0].width + slots.at(-1).width) / 2;
  const widest = ranks.reduce((most, slots) => (naturalWidth(slots) > naturalWidth(most) ? slots : most));
  const [middle, half] = [(widest[0].x + widest.at(-1).x) / 2, naturalWidth(widest) / 2 + gap];
  for (const slots of ranks) {
    const least = middle - half + slots[0].width / 2;
    const most = least + 2 * half - naturalWidth(slots);
    for (const slot of slots) slot.x = slot.packed + Math.max(least, Math.min(slot.x - slot.packed, most));
  }
}

// Sets `x` and `y` of each box. Gives the size of the whole, and the wires.
function layOut(boxes, gap, rise, mostWidth) {
  assignRanks(boxes, gap, mostWidth);
  const { ranks, links } = makeSlots(boxes);
  const downwards = [...ranks].reverse();
  for (let i = 0; i < SWEEPS; i++) sweep(i % 2 ? downwards : ranks, i % 2 ? "above" : "below", gap);
  confine(ranks, gap);
  const left = ranks.reduce((least, [slot]) => Math.min(least, slot.x - slot.width / 2), Infinity) - MARGIN;
  let [width, top] = [0, MARGIN];
  for (const slots of downwards) {
    const bottom = top + slots.reduce((most, slot) => Math.max(most, slot.box?.height ?? 0), 0);
    for (const slot of slots) {
      Object.assign(slot, { x: slot.x - left, top, bottom });
      if (slot.box) Object.assign(slot.box, { x: Math.round(slot.x - slot.width / 2), y: top });
      width = Math.max(width, slot.x + slot.width / 2 + MARGIN);
    }
    top = bottom + rise;
  }
  const wires = links.map(({ source, user, offset, key }) => ({
    key,
    from: { x: source.x, y: source.top + (source.box?.height ?? 0) },
    bend: source.bottom,
    to: { x: user.x + offset, y: user.top },
    isEnd: user.box !== null,
  }));
  return { width, height: top - rise + MARGIN, wires };
}
