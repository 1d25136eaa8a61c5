// The filmstrip and the grid. Only the tiles in sight exist, however large the folder is.

import { byId } from "./dom.js";
import { announce, on } from "./events.js";
import { extendTo, selectAlike, selection, show, step, toggle } from "./selection.js";
import { holdOrder, shoot } from "./shoot.js";
import { makeTile, paintTile } from "./tile.js";

const list = byId("tiles");
const space = byId("tile-space");
const tiles = new Map();
let layout = { width: 1, height: 1, columns: 1, margin: 0 };

export const isGrid = () => document.body.dataset.view === "grid";
export const focusTiles = () => list.focus();

export function setView(view) {
  document.body.dataset.view = view;
  byId("view-single").ariaPressed = !isGrid();
  byId("view-grid").ariaPressed = isGrid();
  announce("view");
  if (isGrid()) list.focus();
}

function measure() {
  const rem = parseFloat(getComputedStyle(document.documentElement).fontSize);
  const margin = Math.round(0.6 * rem);
  const inner = list.clientWidth - 2 * margin;
  const columns = isGrid()
    ? Math.max(Math.round(inner / (11.5 * rem)), 1)
    : shoot.order.length || 1;
  const width = Math.floor(isGrid() ? inner / columns : 7.4 * rem);
  if (width <= 0) return;
  const height = Math.round(isGrid() ? 0.72 * width + 2.4 * rem : 6.1 * rem);
  layout = { width, height, columns, margin };
  list.style.setProperty("--tile-width", `${width}px`);
  list.style.setProperty("--tile-height", `${height}px`);
  space.style.width = `${columns * width + 2 * margin}px`;
  space.style.height = `${Math.ceil(shoot.order.length / columns) * height}px`;
}

function layOut() {
  measure();
  reveal();
}

function corner(place) {
  const { width, height, columns, margin } = layout;
  return [margin + (place % columns) * width, Math.floor(place / columns) * height];
}

/** The scroll position's name, the size of a step along it, and the length in sight. */
const axis = () =>
  isGrid()
    ? ["scrollTop", layout.height, list.clientHeight]
    : ["scrollLeft", layout.width, list.clientWidth];

function reveal() {
  if (!selection.current) return;
  const [scroll, pitch, length] = axis();
  const start = corner(selection.current.place)[Number(isGrid())];
  // From the keyboard the next photos come into sight; a click must not move the tiles.
  if (list.matches(":active")) return paint(true);
  const ahead = isGrid() ? 0 : Math.min(2 * pitch, length / 3);
  list[scroll] = Math.min(
    Math.max(list[scroll], start + pitch + ahead - length),
    start - layout.margin,
  );
  paint(true);
}

function paint(everything) {
  const [scroll, pitch, length] = axis();
  const each = isGrid() ? layout.columns : 1;
  const first = Math.max(Math.floor(list[scroll] / pitch) - 1, 0) * each;
  const last = (Math.ceil((list[scroll] + length) / pitch) + 1) * each;
  // The current tile stays, since a screen reader follows it.
  const wanted = new Set([selection.current, ...shoot.order.slice(first, last)].filter(Boolean));
  for (const [photo, tile] of tiles) {
    if (!wanted.has(photo) && tiles.delete(photo)) tile.remove();
  }
  for (const photo of wanted) {
    if (tiles.has(photo) && !everything) continue;
    if (!tiles.has(photo)) tiles.set(photo, space.appendChild(makeTile(photo)));
    const [left, top] = corner(photo.place);
    Object.assign(tiles.get(photo).style, { left: `${left}px`, top: `${top}px` });
    paintTile(tiles.get(photo), photo);
  }
  list.setAttribute("aria-activedescendant", tiles.get(selection.current)?.id ?? "");
}

const photoAt = (target) => shoot.files[target.closest(".tile")?.dataset.index];

new ResizeObserver(layOut).observe(list);
on("opened view", layOut);
on("regrouped", measure); // the folder may have grown
on("current rearranged", reveal);
on("photos selection", () => paint(true));
list.addEventListener("scroll", () => paint(false));

list.addEventListener("pointerenter", () => holdOrder(true));
list.addEventListener("pointerleave", () => holdOrder(false));

list.addEventListener("mousedown", (event) => {
  const photo = photoAt(event.target);
  if (!photo || event.button !== 0 || event.detail > 1) return;
  if (event.target.closest(".members")) selectAlike(photo);
  else if (event.shiftKey) extendTo(photo);
  else if (event.ctrlKey || event.metaKey) toggle(photo);
  else show(photo);
});
list.addEventListener("dblclick", ({ target }) => photoAt(target) && setView("single"));

// Most mice have no sideways wheel.
list.addEventListener("wheel", (event) => isGrid() || (list.scrollLeft += event.deltaY), {
  passive: true,
});

list.addEventListener("keydown", (event) => {
  const row = isGrid() ? layout.columns : 1;
  const page = row * Math.floor(axis()[2] / axis()[1]);
  const moves = { ArrowLeft: -1, ArrowRight: 1, ArrowUp: -row, ArrowDown: row };
  const places = { ...moves, PageUp: -page, PageDown: page, Home: -Infinity, End: Infinity }[
    event.key
  ];
  if (event.altKey || (!places && event.key !== "Enter")) return;
  event.preventDefault();
  if (!places) setView("single");
  else step(places, event.shiftKey ? extendTo : event.ctrlKey || event.metaKey ? toggle : show);
});
