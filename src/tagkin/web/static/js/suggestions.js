// The suggestions panel: ticking and rejecting by mouse or keyboard.

import { agency } from "./agency.js";
import { call } from "./api.js";
import { makeCell, paintCell } from "./cells.js";
import { byId, showNote } from "./dom.js";
import { edit, editing } from "./editing.js";
import { on } from "./events.js";
import { nameOf } from "./keys.js";
import { toast } from "./notices.js";
import { isProposed, isProposing, proposal, withdraw } from "./proposals.js";
import { selection } from "./selection.js";
import { refill } from "./slots.js";
import { explain } from "./why.js";
import { counted, sameness, sentence, written } from "./wording.js";

const COLUMNS = 2;
const MOST_ROWS = 25;
const OPEN_SHARE = 0.8; // of the panel; the rest is room for ticked words to stay in sight
const BEYOND_PROPOSED = 8; // open words that are shown if there is any room
const SLOW = 300; // ms after which a wait is explained
const MOVES = { arrowleft: -1, arrowright: 1, arrowup: -COLUMNS, arrowdown: COLUMNS };
const ACTIONS = { x: "reject", delete: "reject", backspace: "reject", w: "why", h: "tickTo" };

const list = byId("suggestions");
const note = byId("suggestions-note");
let ranking = [];
let slots = [];
let states = new Map();
let cursor = 0;
let stale = true; // the slots are another photo's or round's, and the next ranking starts afresh
let wantsFocus = true;
let waiting;

const stateOf = (slot) =>
  states.get(sameness(slot.keyword)) ?? (isProposed(slot) ? "proposed" : "open");
const isUnjudged = (slot) => slot && ["open", "proposed", "mixed"].includes(stateOf(slot));
const indexOf = (target) => [...list.children].indexOf(target?.closest(".cell"));

/** At once, or else as soon as there are suggestions. */
export function focusSuggestions() {
  if (slots[cursor]) list.children[cursor].firstChild.focus();
  else wantsFocus = true;
}

export function rejectRest() {
  if (stale || !editing.sheet) return;
  const rest = slots.filter((slot) => slot && stateOf(slot) === "open").map((slot) => slot.keyword);
  if (!rest.length) return;
  startAfresh();
  edit({ reject: rest });
  toast(`Rejected ${counted(rest.length, "word")}. Press Z to undo.`);
}

export const tickAll = () => tickUpTo(slots.length - 1);

/** A place may give away a home, so it is ticked only by itself. */
function tickUpTo(index, chosen) {
  if (stale) return;
  const hidden = chosen ? [] : proposal.words;
  const shown = slots.slice(0, index + 1).filter((s) => isUnjudged(s) && (!s.place || s === chosen));
  const entries = [...new Map([...hidden, ...shown].map((e) => [e.keyword, e])).values()];
  if (!entries.length) return;
  entries.sort((a, b) => b.score - a.score);
  for (const { keyword } of entries) states.set(sameness(keyword), "accepted");
  edit({ accept: entries.map(written) });
  withdraw(entries);
  paint();
}

export async function fill() {
  const path = `/shoot/photos/${selection.current.id}/filling`;
  let accept = [];
  const words = async () => ({ accept: (accept = await call("POST", path, { agency: agency.name })) });
  if (await edit(words)) toast(`Added ${counted(accept.length, "word")}. The last are the least sure.`);
}

function act(index, action, byKey) {
  const slot = slots[index];
  if (stale || !slot) return;
  cursor = index;
  if (action === "why") return explain(slot.keyword, byKey);
  if (action === "tickTo") return tickUpTo(index, slot);
  // A proposed word looks ticked, so a click on it is against it.
  const verdict = action === "tick" && stateOf(slot) !== "proposed" ? "accepted" : "rejected";
  const state = stateOf(slot) === verdict ? "open" : verdict;
  states.set(sameness(slot.keyword), state);
  edit({ [{ accepted: "accept", rejected: "reject", open: "remove" }[state]]: [written(slot)] });
  withdraw([slot]);
  paint();
}

function paint() {
  while (list.children.length < slots.length) list.append(makeCell());
  while (list.children.length > slots.length) list.lastChild.remove();
  if (!slots[cursor]) cursor = Math.max(slots.findIndex(Boolean), 0);
  slots.forEach((slot, index) => {
    const state = slot && stateOf(slot);
    if (slot) slot.judged = isUnjudged(slot) ? 0 : slot.judged || performance.now();
    paintCell(list.children[index], slot, state);
    list.children[index].firstChild.tabIndex = index === cursor ? 0 : -1;
  });
}

function room() {
  const style = getComputedStyle(list);
  const pitch = parseFloat(style.gridAutoRows) + parseFloat(style.rowGap);
  const rows = Math.min(
    Math.max(Math.floor(list.parentElement.clientHeight / pitch), 4),
    MOST_ROWS,
  );
  const [capacity, usual] = [rows * COLUMNS, Math.round(rows * OPEN_SHARE) * COLUMNS];
  const wanted = proposal.words.length && proposal.words.length + BEYOND_PROPOSED;
  return { capacity, open: Math.min(Math.max(usual, wanted), capacity) };
}

function startAfresh() {
  stale = true;
  list.ariaBusy = true;
  clearTimeout(waiting);
  waiting = setTimeout(() => {
    wantsFocus ||= list.contains(document.activeElement);
    slots = [];
    paint();
    showNote(note, "Looking at this photo…", "On the very first run, the model is fetched too.");
  }, SLOW);
}

on("current", startAfresh);

// Every word stays in sight, so that "reject the rest" rejects only what could be read.
new ResizeObserver(() => {
  if (stale || slots.length === room().capacity) return;
  const open = ranking.filter(isUnjudged);
  slots = refill([], open, { ...room(), pinned: [] });
  paint();
}).observe(list.parentElement);

on("agency", () => {
  byId("fill").textContent = agency.max_keywords ? `Fill to ${agency.max_keywords}` : "Fill up";
});

on("proposed", () => stale || isProposing() || paint());

on("selection proposed", () => {
  const many = selection.photos.size > 1;
  byId("scope").className = many ? "many" : "";
  byId("scope").textContent = many
    ? `Ticks apply to ${counted(selection.photos.size, "photo")}`
    : proposal.words.length
      ? "Untick what is wrong"
      : "Tick what fits";
});

on("sheet", ({ keywords, rejected }) => {
  const stateOn = (photos) => (photos < selection.photos.size ? "mixed" : "accepted");
  states = new Map([
    ...rejected.map((word) => [sameness(word), "rejected"]),
    ...keywords.map(({ keyword, photos }) => [sameness(keyword), stateOn(photos)]),
  ]);
  if (!stale) paint();
});

on("ranking", ({ fresh, error }) => {
  if (error && !stale) return; // what is shown is still this photo's
  ranking = fresh;
  const focused = list.contains(document.activeElement);
  const pinned = stale
    ? []
    : [".cell:hover", ":focus-visible"].map((which) => indexOf(list.querySelector(which)));
  const before = new Set(slots.map((slot) => slot?.keyword));
  slots = refill(stale ? [] : slots, fresh, { ...room(), pinned });
  if (stale) cursor = 0;
  for (const slot of slots.filter(Boolean)) slot.fresh = !stale && !before.has(slot.keyword);
  paint();
  if (focused || (wantsFocus && document.activeElement === document.body)) focusSuggestions();
  clearTimeout(waiting);
  stale = wantsFocus = list.ariaBusy = false;
  const advice = error ? sentence(error.message) : "Type keywords of your own on the right.";
  showNote(note, !slots.some(Boolean) && "No suggestions", advice);
});

list.addEventListener("click", ({ target, shiftKey }) => {
  const button = target.closest("button");
  if (!button) return;
  if (button.dataset.do !== "tick") button.parentElement.firstChild.focus();
  act(indexOf(button), shiftKey && button.dataset.do === "tick" ? "tickTo" : button.dataset.do);
});

list.addEventListener("keydown", (event) => {
  const index = indexOf(event.target);
  const action = ACTIONS[nameOf(event)];
  const move = MOVES[nameOf(event)];
  if (!action && !move) return;
  event.preventDefault();
  if (action) return event.repeat || act(index, action, true);
  let next = index + move;
  while (slots[next] === null) next += move;
  if (slots[next]) cursor = next;
  paint();
  focusSuggestions();
});
