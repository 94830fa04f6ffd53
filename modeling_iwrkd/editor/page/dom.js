// Making elements. Text only ever becomes text nodes, so nothing in a user's file is read as markup.

export const byId = (id) => document.getElementById(id);

function filled(node, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (typeof value === "function") node.addEventListener(name, value);
    else if (value !== null && value !== undefined) node.setAttribute(name, value);
  }
  return fill(node, children);
}

/** Replaces the children of `node`. Lists are flattened, and whatever is empty or false is left out. */
export function fill(node, ...children) {
  node.replaceChildren(...children.flat(Infinity).filter(Boolean));
  return node;
}

/** An attribute whose value is a function is a listener. */
export const html = (name, attributes = {}, ...children) => filled(document.createElement(name), attributes, children);

export const svg = (name, attributes = {}, ...children) =>
  filled(document.createElementNS("http://www.w3.org/2000/svg", name), attributes, children);

export const classes = (...names) => names.filter(Boolean).join(" ");

export const counted = (number, noun) => `${number.toLocaleString("en")} ${noun}${number === 1 ? "" : "s"}`;

/** Text that keeps its own direction inside an English sentence. */
export const isolated = (text) => `\u2068${text}\u2069`;

/** Runs `draw` only if `data` differs from last time, so that focus and a screen reader are left in peace. */
export function whenChanged(draw) {
  let last;
  return (data) => {
    if (last !== (last = JSON.stringify(data))) draw(data);
  };
}
