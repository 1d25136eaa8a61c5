// Copying one photo's keywords to others, and to or from other programs.

import { byId } from "./dom.js";
import { edit, readSheet, settled } from "./editing.js";
import { tellSkipped, toast } from "./notices.js";
import { selectedIds, selection } from "./selection.js";
import { counted, quoted, written } from "./wording.js";

let copying = null; // V may follow C before the keywords have arrived
let copied = { text: "", words: [] }; // the words keep their ancestors and any commas

export async function copyKeywords() {
  const { id } = selection.current;
  copying = settled().then(() => readSheet([id]));
  const own = (await copying).keywords;
  if (!own.length) return toast("This photo has no keywords to copy.");
  // Other programs are often an agency's form, so they do not get the private ones.
  const text = own
    .filter((entry) => !entry.private)
    .map((entry) => quoted(entry.keyword))
    .join(", ");
  copied = { text, words: own.map(written) };
  navigator.clipboard.writeText(text).catch(() => {}); // V works without the system's clipboard
  byId("paste").disabled = false;
  toast(`Copied ${counted(own.length, "keyword")}. Select other photos, and press V.`);
}

export async function pasteKeywords() {
  const photos = selectedIds();
  await copying?.catch(() => {});
  if (!copied.words.length) return toast("Copy a photo’s keywords first, with C.");
  await paste({ accept: copied.words }, counted(copied.words.length, "keyword"), photos);
}

async function paste(change, what, photos = selectedIds()) {
  const sheet = await edit(change, photos);
  if (sheet && !tellSkipped(sheet)) toast(`Pasted ${what} on ${counted(photos.length, "photo")}.`);
}

addEventListener("paste", (event) => {
  if (!selection.current || event.target.closest?.("input, textarea, dialog")) return;
  const text = event.clipboardData.getData("text");
  if (text === copied.text) pasteKeywords();
  else if (text.trim()) paste({ text }, "the keywords");
});
