// The likely words and the drafted texts of the photo on screen. Only Done makes them the user's.

import { call } from "./api.js";
import { byId } from "./dom.js";
import { editing, refresh, settled } from "./editing.js";
import { announce, coalesced, on } from "./events.js";
import { prefer, preference } from "./preferences.js";
import { afterUrgent } from "./priority.js";
import { selection, selectionKey, toDo } from "./selection.js";
import { shoot } from "./shoot.js";
import { sameness } from "./wording.js";

const AHEAD = 2; // photos that are drafted before the user gets to them
const NO_MODEL = "There is no draft until the photo can be analysed. You can type a title.";

/** `caption` is `{title, description, note}`, or null until it has arrived. */
export const proposal = { words: [], caption: null, drafting: false };
let enabled = preference("proposing") !== "no";
let again = false;
let draftedFor = ""; // what the last draft was asked with
let given = []; // the photo's keywords
let removals = 0; // how often one of them has gone
const draftedAhead = new WeakSet();

/** With several photos selected, nobody would see what is proposed for the others. */
export const isProposing = () => enabled && selection.photos.size === 1;

const key = (entry) => sameness(entry.keyword);
export const isProposed = (entry) => proposal.words.some((word) => key(word) === key(entry));

function setWords(words) {
  proposal.words = words;
  announce("proposed");
}

/** For words that the user has just judged, before the server has answered. */
export function withdraw(entries) {
  const judged = new Set(entries.map(key));
  setWords(proposal.words.filter((word) => !judged.has(key(word))));
}

export function toggleProposing() {
  enabled = !enabled;
  prefer("proposing", enabled ? "yes" : "no");
  clear();
  refresh();
}

export async function redraft() {
  if (selection.photos.size > 1) return;
  const photo = selection.current;
  await settled();
  again = photo === selection.current;
  await draft();
}

function clear() {
  Object.assign(proposal, { caption: null, drafting: false });
  [again, draftedFor] = [false, ""];
  byId("proposing").ariaPressed = enabled;
  setWords([]);
  announce("drafted");
}

const captionOf = (photo, body = {}) =>
  call("POST", `/shoot/photos/${photo.id}/caption`, body).catch(({ message }) => ({
    note: message,
  }));

const fetchDraft = coalesced(async () => {
  await afterUrgent();
  const [photo, asked, anew] = [selection.current, draftedFor, again];
  again = false;
  if (!(isProposing() || anew)) return;
  const caption = await captionOf(photo, { again: anew });
  if (photo !== selection.current || asked !== draftedFor || again) return;
  if (shoot.status.error && caption.note) caption.note = NO_MODEL;
  Object.assign(proposal, { caption, drafting: false });
  announce("drafted", anew);
  draftAhead();
});

function draft() {
  proposal.drafting = true;
  announce("drafted");
  return fetchDraft();
}

const draftAhead = coalesced(async () => {
  for (const photo of toDo().slice(0, AHEAD)) {
    await afterUrgent();
    if (!isProposing() || proposal.drafting || shoot.status.error) return;
    if (!draftedAhead.has(photo)) await captionOf(photo);
    draftedAhead.add(photo);
  }
});

let shownKey = "";
on("selection", () => {
  if (shownKey !== selectionKey()) clear();
  shownKey = selectionKey();
});

// A word that is still proposed keeps its place, so that nothing moves while the user prunes.
on("ranking", ({ fresh, error }) => {
  if (error || !isProposing()) return;
  const likely = new Map(fresh.filter((entry) => entry.proposed).map((e) => [key(e), e]));
  const order = new Set([...proposal.words.map(key), ...likely.keys()]);
  setWords([...order].map((word) => likely.get(word)).filter(Boolean));
});

// The server keeps its draft, unless one of its words has been rejected, removed or marked since.
on("sheet status", () => {
  if (!editing.sheet || !isProposing()) return;
  const { title, description, rejected, keywords } = editing.sheet;
  const stuck = !proposal.caption?.title && !title && keywords.length; // a tick may give it a subject
  const own = keywords.map(key);
  if (given.some((word) => !own.includes(word))) removals++;
  given = own;
  const { error, marks } = shoot.status;
  const facts = JSON.stringify([!title, !description, rejected, removals, error, marks, stuck]);
  if (facts === draftedFor) return;
  draftedFor = facts;
  draft();
});
