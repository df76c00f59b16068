// Builds elements. Whatever comes from the query goes in as a text node, and so stays text.

/**
 * @template {Element} E
 * @param {E} element
 * @param {Record<string, string | number>} attributes
 * @param {(Node | string)[]} children
 */
function filled(element, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, `${value}`);
  element.append(...children);
  return element;
}

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Record<string, string | number>} attributes
 * @param {(Node | string)[]} children
 */
export function html(tag, attributes = {}, ...children) {
  return filled(document.createElement(tag), attributes, children);
}

/**
 * @param {string} tag
 * @param {Record<string, string | number>} attributes
 * @param {(Node | string)[]} children
 */
export function svg(tag, attributes = {}, ...children) {
  return filled(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);
}

/** @param {string} id */
export function byId(id) {
  return /** @type {HTMLElement} */ (document.getElementById(id));
}

/**
 * A change of nothing would clear the reader's selection, and be read aloud again.
 * @param {Element} element
 * @param {string} text
 */
export function setText(element, text) {
  if (element.textContent !== text) element.textContent = text;
}

/**
 * The same for children.
 * @param {Element} element
 * @param {Element[]} children
 */
export function setChildren(element, children) {
  const old = [...element.children];
  if (old.length === children.length && old.every((each, i) => each.isEqualNode(children[i]))) return;
  element.replaceChildren(...children);
}

/**
 * Leaves out the figures that are empty.
 * @param {Element} list
 * @param {Record<string, string>} figures
 */
export function setFigures(list, figures) {
  const known = Object.entries(figures).filter(([, value]) => value !== "");
  setChildren(list, known.map(([name, value]) => html("div", {}, html("dt", {}, name), html("dd", {}, value))));
}
