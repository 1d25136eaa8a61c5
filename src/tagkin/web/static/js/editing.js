// The selection's keywords and suggestions: reading them, and sending edits in order.

import { call } from "./api.js";
import { announce, coalesced, on } from "./events.js";
import { complain, toast } from "./notices.js";
import { urgent } from "./priority.js";
import { select, selectedIds, selection, selectionKey } from "./selection.js";
import { shoot, sync } from "./shoot.js";

const FRESH = 60; // more than the largest panel shows

export const editing = { sheet: null }; // null until the selection's own has arrived
let line = Promise.resolve();
let closing = false; // the tab is, so an edit cannot wait for those before it
let epoch = 0; // an answer counts only if nothing was selected or edited since it was asked for

/**
 * Apply a change, or what an async function makes it when its turn has come, to some photos.
 * Resolves to the server's sheet of them, or to null if it was not stored.
 */
export function edit(change, photos = selectedIds()) {
  const asked = ++epoch;
  return inTurn(async () => {
    try {
      const fields = typeof change === "function" ? await change() : change;
      const sheet = await call("POST", "/shoot/edits", { photos, ...fields });
      if (asked !== epoch) return sheet;
      if (photos.join() !== selectionKey()) refresh();
      else {
        editing.sheet = sheet;
        urgent(rank()).then(later); // first, so that the server works while the page is painted
        announce("sheet", sheet);
      }
      return sheet;
    } catch (error) {
      complain(error);
      if (editing.sheet) announce("sheet", editing.sheet); // takes back what was shown too early
      refresh();
      return null;
    }
  });
}

function inTurn(task) {
  const result = urgent(closing ? task() : line.then(task));
  line = result.catch(() => {});
  return result;
}

/** Sends what has been typed, and resolves once every edit so far has been answered. */
export function settled() {
  announce("leaving");
  return line;
}

export const undoEdit = () => travel("DELETE", "/shoot/edits/last", "undo", "undone");
export const redoEdit = () => travel("POST", "/shoot/edits/redo", "redo", "made again");

/** Take a step in this tab's history, and show the photos that it changed. */
async function travel(method, path, verb, outcome) {
  settled();
  const ids = new Set(await inTurn(() => call(method, path)));
  const photos = shoot.all.filter((photo) => ids.has(photo.id));
  if (!photos.length) return toast(`There is no edit to ${verb}.`);
  select(photos, ids.has(selection.current.id) ? selection.current : photos[0]);
  toast(`The last edit is ${outcome}.`);
}

export async function refresh() {
  if (!selection.current) return;
  const asked = ++epoch;
  await urgent(line.then(() => asked === epoch && Promise.all([read(), rank()]).then(later)));
}

export const ask = (photo, question) => call("POST", `/photos/${photo.id}/suggestions`, question);

export const readSheet = (photos) => call("POST", "/shoot/sheet", { photos });

const read = coalesced(async () => {
  const asked = epoch;
  await line;
  const sheet = await readSheet(selectedIds()).catch(() => null);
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
    withheld: answer.withheld ?? [],
    error: answer.error,
  });
});

/** The filmstrip and the counts can wait until the suggestions have been painted. */
const later = () => setTimeout(sync, 50);

let sheetKey = "";
on("selection", () => {
  if (sheetKey !== selectionKey()) editing.sheet = null;
  sheetKey = selectionKey();
  refresh();
});

// Another tab, another review or another program may have changed the photo meanwhile.
addEventListener("focus", refresh);
on("photos", (changed) => changed.includes(selection.current) && read());

addEventListener("pagehide", () => {
  closing = true;
  announce("leaving");
});
addEventListener("pageshow", () => (closing = false));

// The model may have come or gone, or a photo that was read meanwhile may have marked a name.
let known = { error: "", marks: 0 };
on("status", ({ error, marks }) => {
  if (error !== known.error || marks !== known.marks) refresh();
  known = { error, marks };
});
