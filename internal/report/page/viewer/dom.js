// @ts-check
"use strict";

/** @typedef {Node | string | false | 0 | null | undefined} Part */
/** @typedef {Part | Part[]} Child */

/**
 * Makes an element. Strings become text nodes, so no data is ever parsed as markup.
 * @param {string} spec a tag and its classes: "p.muted.small"
 * @param {Child[]} children those that are empty or false are left out
 */
function el(spec, ...children) {
  const [tag, ...classes] = spec.split(".");
  const element = document.createElement(tag);
  element.className = classes.join(" ");
  for (const child of children.flat()) if (child) element.append(child);
  return element;
}

/**
 * @template {Element} E
 * @param {E} element
 * @param {Record<string, string | number>} values
 */
function attrs(element, values) {
  for (const [name, value] of Object.entries(values)) element.setAttribute(name, String(value));
  return element;
}

/** @param {string} spec @param {string} href @param {Child[]} children */
function link(spec, href, ...children) {
  return attrs(el(spec, ...children), { href });
}

/** @param {string} tag @param {Record<string, string | number>} values */
function shape(tag, values) {
  return attrs(document.createElementNS("http://www.w3.org/2000/svg", tag), values);
}

/** @param {string} title @param {Child[]} children */
function part(title, ...children) {
  return el("section.part", el("h3", title), ...children);
}

/** @param {Child} title @param {boolean} open @param {Child[]} children */
function fold(title, open, ...children) {
  const details = el("details", el("summary", title), ...children);
  details.toggleAttribute("open", open);
  return details;
}
