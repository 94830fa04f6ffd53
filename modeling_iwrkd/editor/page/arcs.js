// Where arcs run. An arc leaves its head, and ends on the relation that stands above its dependent.

const PORT = 7; // between arcs that leave one word
const ROOM = 150; // the same for nearly every tree, so that a new guess does not move the words under the mouse

/** Each word's arc as {word, head, level}. An arc lies above all the shorter ones that it shares a stretch with. */
function levelled(heads) {
  const arcs = heads.map((head, place) => ({ word: place + 1, head })).filter((arc) => arc.head);
  const tallest = new Array(heads.length + 1).fill(0); // over the gap after each word
  for (const arc of arcs.sort((a, b) => Math.abs(a.word - a.head) - Math.abs(b.word - b.head))) {
    const [low, high] = [Math.min(arc.word, arc.head), Math.max(arc.word, arc.head)];
    arc.level = 1 + Math.max(...tallest.slice(low, high));
    tallest.fill(arc.level, low, high);
  }
  return arcs;
}

/** The arcs, the rise from one level to the next, and the height of all. A deep tree gets lower levels. */
export function layout(heads) {
  const arcs = levelled(heads);
  const levels = Math.max(1, ...arcs.map((arc) => arc.level));
  const rise = Math.max(8, Math.min(36, ROOM / levels));
  return { arcs, rise, height: Math.max(ROOM, Math.round(levels * rise)) + 30 };
}

/** Where an arc leaves its head. Of those that go one way, the highest starts nearest the middle, so none cross. */
export function startOf(arc, arcs, boxes) {
  const side = (other) => Math.sign(boxes[other.word - 1].middle - boxes[other.head - 1].middle);
  const fellows = arcs.filter((other) => other.head === arc.head && side(other) === side(arc));
  const { middle, width } = boxes[arc.head - 1];
  const spacing = Math.min(PORT, (width / 2 - 4) / fellows.length);
  return middle + side(arc) * (3 + spacing * (1 + fellows.filter((other) => other.level > arc.level).length));
}

/** A path from `from` up to `top`, across, and down to `to`. Both ends are at the height `base`. */
export function bridge(from, to, top, base) {
  const radius = Math.min(16, Math.abs(to - from) / 2, base - top - 7);
  const turn = Math.sign(to - from) * radius;
  const [up, down] = [`Q${from} ${top} ${from + turn} ${top}`, `Q${to} ${top} ${to} ${top + radius}`];
  return `M${from} ${base}V${top + radius}${up}H${to - turn}${down}V${base - 6}`;
}

export const arrowhead = (at, base) => `M${at} ${base}l-4.5 -8h9z`;
