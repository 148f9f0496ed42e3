// Making parts of the document.
const byId = (id) => document.getElementById(id);
const counted = (count, noun) => `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;

// Strings among the children become text.
function element(kind, className, ...children) {
  const made = Object.assign(document.createElement(kind), { className });
  made.append(...children);
  return made;
}

function button(className, title, onClick, ...children) {
  const made = Object.assign(element("button", className, ...children), { title });
  made.addEventListener("click", onClick);
  return made;
}

// A line of a list: a name that may be cut short, and a remark on the right.
function listButton(name, remark, onClick) {
  return button("item", name, onClick, element("span", "name", name), element("span", "muted", remark));
}

// Unlike replaceChildren(), it takes any number.
function fill(parent, children) {
  parent.replaceChildren();
  for (const child of children) parent.append(child);
}

// Scrolls the list and nothing around it.
function keepInView(list, row) {
  const [outer, inner] = [list.getBoundingClientRect(), row.getBoundingClientRect()];
  const margin = Math.min(3 * inner.height, outer.height / 4);
  if (inner.bottom < outer.top || inner.top > outer.bottom) list.scrollTop += inner.top - outer.top - outer.height / 2;
  else list.scrollTop += Math.min(inner.top - outer.top - margin, 0) + Math.max(inner.bottom - outer.bottom + margin, 0);
}

function shape(parent, kind, attributes, text = "") {
  const made = document.createElementNS("http://www.w3.org/2000/svg", kind);
  for (const [name, value] of Object.entries(attributes)) made.setAttribute(name, value);
  made.textContent = text;
  return parent.appendChild(made);
}
