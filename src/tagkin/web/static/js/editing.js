// The selection's keywords and suggestions: reading them, and sending edits in order.

import { call } from "./api.js";
import { announce, coalesced, on } from "./events.js";
import { complain, toast } from "./notices.js";
import { select, selectedIds, selection } from "./selection.js";
import { shoot, sync } from "./shoot.js";

const FRESH = 60; // more than the largest panel shows

export const editing = { sheet: null }; // null until the selection's own has arrived
let line = Promise.resolve();
let epoch = 0; // an answer counts only if nothing was selected or edited since it was asked for

/** Apply a change to the selection. Resolves to whether the server has stored it. */
export function edit(change, photos = selectedIds()) {
  const asked = ++epoch;
  const stored = line.then(async () => {
    try {
      const sheet = await call("POST", "/shoot/edits", { photos, ...change });
      if (asked !== epoch) return true;
      editing.sheet = sheet;
      rank().then(later); // first, so that the server works while the page is painted
      announce("sheet", sheet);
      return true;
    } catch (error) {
      complain(error);
      if (editing.sheet) announce("sheet", editing.sheet); // takes back what was shown too early
      refresh();
      return false;
    }
  });
  return (line = stored);
}

/** Resolves once every edit so far has been answered. */
export const settled = () => line;

export async function stepBack() {
  announce("leaving");
  await line;
  const ids = new Set(await call("DELETE", "/shoot/edits/last"));
  const photos = shoot.photos.filter((photo) => ids.has(photo.id));
  if (!photos.length) return toast("There is no edit to undo.");
  select(photos, ids.has(selection.current.id) ? selection.current : photos[0]);
  toast("The last edit is undone.");
}

export async function refresh() {
  if (!selection.current) return;
  const asked = ++epoch;
  await line;
  if (asked === epoch) await Promise.all([read(), rank()]).then(later);
}

export const ask = (photo, question) => call("POST", `/photos/${photo.id}/suggestions`, question);

const read = coalesced(async () => {
  const asked = epoch;
  const sheet = await call("POST", "/shoot/sheet", { photos: selectedIds() }).catch(() => null);
  if (!sheet || asked !== epoch) return;
  editing.sheet = sheet;
  announce("sheet", sheet);
});

const rank = coalesced(async () => {
  const [asked, photo] = [epoch, selection.current];
  const n = Math.min(editing.sheet?.own ?? photo.keywords, 1000) + FRESH;
  const answer = await ask(photo, { n }).catch((error) => ({ keywords: [], error }));
  if (asked !== epoch) return;
  announce("ranking", {
    fresh: answer.keywords.filter((entry) => !entry.accepted),
    error: answer.error,
  });
});

/** The filmstrip and the counts can wait until the suggestions have been painted. */
const later = () => setTimeout(sync, 50);

on("selection", () => {
  editing.sheet = null;
  refresh();
});

// Another tab, another review or another program may have changed the photo meanwhile.
addEventListener("focus", refresh);

let trouble = "";
on("status", ({ error }) => {
  if (error !== trouble) refresh();
  trouble = error;
});
