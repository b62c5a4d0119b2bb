// A pane for each solver, and the words about it.

/** @type {(tag: string, className: string, ...content: (Node | string)[]) => HTMLElement} */
function made(tag, className, ...content) {
  const element = Object.assign(document.createElement(tag), { className });
  element.append(...content);
  return element;
}

/**
 * Keeps each number on one line with its unit.
 * @type {(words: string) => string}
 */
const unbroken = (words) => words.replace(/(?<=\d) /g, "\u00a0");

/** @type {(track: Track) => HTMLElement} */
function nameOf(track) {
  const name = made("b", "", track.solver);
  name.style.color = track.colour;
  return name;
}

/** @type {(track: Track) => HTMLElement} */
function paneOf(track) {
  const verdict = track.verdict ? [" ", made("span", `verdict ${track.tone}`, track.verdict)] : [];
  const figures = made("small", "", ...track.figures.map((figure) => made("span", "", figure)));
  const words = [made("em", "", track.method), figures, made("p", "reason", unbroken(track.reason))];
  return made("div", track.tone, nameOf(track), ...verdict, ...words);
}

/**
 * What a solver is and why it missed, for when its pane is too small to say.
 * @type {(track: Track) => HTMLElement[]}
 */
function entryOf(track) {
  return [made("dt", "", nameOf(track)), made("dd", "", track.method, made("span", `reason ${track.tone}`, unbroken(track.reason)))];
}

/**
 * Lays the panes out in as many columns as make them largest.
 * @param {HTMLElement} panes
 */
function arrange(panes) {
  const [count, { width, height }] = [panes.children.length, panes.getBoundingClientRect()];
  /** @type {(columns: number) => number} The height of a picture that is a little wider than high. */
  const size = (columns) => Math.min(width / columns / 1.1, height / Math.ceil(count / columns));
  const columns = Array.from({ length: count }, (_, i) => i + 1).reduce((best, own) => (size(own) > size(best) ? own : best), 1);
  panes.style.setProperty("--columns", `${columns}`);
  panes.closest("#replay")?.classList.toggle("cramped", size(columns) < 200);
}

/**
 * The shares of a pane's height that words cover, at its top and at its bottom. Each is the most in any pane, so that
 * all have the same camera.
 * @type {(panes: HTMLElement) => number[]}
 */
function coveredShares(panes) {
  const height = panes.children[0].clientHeight || 1;
  const above = [...panes.querySelectorAll("small")].map((last) => last.offsetTop + last.offsetHeight);
  const below = [...panes.querySelectorAll("p")].map((reason) => reason.offsetHeight);
  return [above, below].map((pixels) => Math.min(0.3, Math.max(0, ...pixels) / height));
}
