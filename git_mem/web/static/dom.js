// Building and updating elements. A string is only ever a text node or an attribute's value.

export const byId = (id) => document.getElementById(id);

/** An HTML element. `on…` properties are listeners; empty attributes and children are left out. */
export function h(tag, properties, ...children) {
  return fill(document.createElement(tag), properties, children);
}

export function svg(tag, properties, ...children) {
  return fill(document.createElementNS("http://www.w3.org/2000/svg", tag), properties, children);
}

function fill(element, properties, children) {
  for (const [name, value] of Object.entries(properties)) {
    if (name.startsWith("on")) element.addEventListener(name.slice(2), value);
    else if (value !== false && value != null) element.setAttribute(name, value);
  }
  element.append(...present(children));
  return element;
}

const markups = new WeakMap();
const present = (children) => children.flat(Infinity).filter(Boolean);

/**
 * Give `parent` these children. One that was built the same before is left in place, and focus
 * stays on the same `data-key`, so a live update disturbs neither reading nor the keyboard.
 * A listener must therefore depend on nothing that its element's markup does not show.
 */
export function show(parent, ...children) {
  const focused = parent.contains(document.activeElement) && document.activeElement;
  const old = new Map([...parent.children].map((child) => [markups.get(child), child]));
  const wanted = present(children).map((child) => {
    const markup = child.outerHTML;
    const same = old.get(markup);
    old.delete(markup);
    markups.set(child, markup);
    return same ?? child;
  });
  const kept = new Set(wanted);
  for (const child of [...parent.children]) if (!kept.has(child)) child.remove();
  let next = parent.firstElementChild;
  for (const child of wanted) {
    if (child === next) next = next.nextElementSibling;
    else parent.insertBefore(child, next);
  }
  if (focused) successor(parent, focused)?.focus({ preventScroll: true });
}

/** Opposite buttons share a key, and both may be there. */
function successor(parent, { dataset, value }) {
  const keyed = [...parent.querySelectorAll("[data-key]")];
  const alike = keyed.filter((element) => element.dataset.key === dataset.key);
  return alike.find((element) => element.value === value) ?? alike[0];
}

/** The links and buttons of the visible list, through which `j` and `k` move. */
export const stops = () => [...document.querySelectorAll("main > section:not([hidden]) .stop")];

export function firstInSight() {
  const edge = byId("top").offsetHeight;
  return stops().find((stop) => stop.getBoundingClientRect().top >= edge);
}

export function emptyState(heading, ...advice) {
  return h("div", { class: "empty" }, h("h2", {}, heading), h("p", {}, advice));
}

export const code = (text) => h("code", {}, text);
