// @ts-check

/** @typedef {{boxes?: Quad[], strokes?: Quad[], changes?: Quad[]}} Drawing */

/** Screens in view whose picture the browser has not reached yet. @type {Set<HTMLElement>} */
const pendingFrames = new Set();

function showPendingFrames() {
  for (const holder of pendingFrames) {
    const source = document.getElementById(`frame-${holder.dataset.frame}`)?.getAttribute("value");
    if (!source && document.readyState === "loading") continue;
    pendingFrames.delete(holder);
    const missing = () => holder.replaceChildren(el("span.missing", "frame not kept"));
    if (!source) {
      missing();
      continue;
    }
    const image = attrs(el("img"), { alt: "The device's screen", src: source });
    image.addEventListener("error", missing);
    holder.prepend(image);
  }
}

/** @param {Iterable<Element>} holders */
function reveal(holders) {
  for (const holder of holders) {
    inView.unobserve(holder);
    if (holder instanceof HTMLElement && !holder.querySelector("img")) pendingFrames.add(holder);
  }
  showPendingFrames();
}

const inView = new IntersectionObserver((entries) => reveal(entries.filter((e) => e.isIntersecting).map((e) => e.target)), { rootMargin: "200px" });

const arriving = new MutationObserver(showPendingFrames);
arriving.observe(document.body, { childList: true, subtree: true });
document.addEventListener("DOMContentLoaded", () => {
  arriving.disconnect();
  showPendingFrames();
});

/** @param {FrameSize} size @param {Drawing} drawing */
function overlay(size, drawing) {
  const svg = shape("svg", { viewBox: `0 0 ${size.width} ${size.height}`, "aria-hidden": "true" });
  const unit = Math.min(size.width, size.height) / 100;
  /** @param {string} kind @param {number} marginX @param {number} marginY @returns {(box: Quad) => void} */
  const outline = (kind, marginX, marginY) => ([left, top, right, bottom]) => svg.append(shape("rect", {
    class: kind, x: left - marginX, y: top - marginY, rx: unit,
    width: right - left + 1 + 2 * marginX, height: bottom - top + 1 + 2 * marginY,
  }));
  // A wide margin keeps the outline off the letters beside one that changed.
  drawing.changes?.forEach(outline("change", 3 * unit, unit));
  drawing.boxes?.forEach(outline("target", 0, 0));
  for (const [x, y, toX, toY] of drawing.strokes ?? []) {
    if (x !== toX || y !== toY) {
      const turn = Math.atan2(toY - y, toX - x) * 180 / Math.PI;
      svg.append(
        shape("line", { class: "path", x1: x, y1: y, x2: toX, y2: toY }),
        shape("path", { class: "path", d: "M-4 -3L0 0L-4 3", transform: `translate(${toX} ${toY}) rotate(${turn}) scale(${unit})` }),
      );
    }
    svg.append(shape("circle", { class: "touch", cx: x, cy: y, r: 3 * unit }));
  }
  return svg;
}

/** A frame, decoded once it comes into view. @param {string | undefined} id @param {Drawing} [drawing] */
function picture(id, drawing) {
  const holder = el("div.screen");
  const size = run.sizes.get(id ?? "");
  if (!id || !size) {
    holder.classList.add("blank");
    holder.append(el("span.missing", id ? "frame not kept" : "no frame"));
    return holder;
  }
  holder.dataset.frame = id;
  holder.style.setProperty("--ratio", String(size.width / size.height));
  if (drawing) holder.append(overlay(size, drawing));
  inView.observe(holder);
  return holder;
}

/** @param {string} title @param {string} detail @param {string} id @param {Drawing} [drawing] */
function figure(title, detail, id, drawing) {
  const holder = picture(id, drawing);
  const whole = el("figure", el("figcaption", el("b", title), attrs(el("span", detail), { title: detail })), holder);
  whole.style.setProperty("--ratio", holder.style.getPropertyValue("--ratio") || "0.45");
  return whole;
}
