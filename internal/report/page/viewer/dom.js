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

/** Text to be read in a box, with a button that copies it. @param {string} spec @param {string} text */
function copyable(spec, text) {
  const box = el(spec, text), button = el("button.copy", "Copy");
  button.addEventListener("click", async () => {
    try {
      await navigator.clipboard.writeText(text);
      button.textContent = "Copied";
    } catch { // a page served over plain HTTP has no clipboard
      getSelection()?.selectAllChildren(box);
      button.textContent = "Selected: press Ctrl+C";
    }
  });
  return el("div.copyable", button, box);
}

/** @param {Child} title @param {boolean} open @param {Child[]} children */
function fold(title, open, ...children) {
  const details = el("details", el("summary", title), ...children);
  details.toggleAttribute("open", open);
  return details;
}
