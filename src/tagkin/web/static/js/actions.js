// Everything that a button or a key can do. The sheet of shortcuts is made from this list.

import { awaitsDraft, shownDrafts } from "./captions.js";
import { copyKeywords, pasteKeywords } from "./clipboard.js";
import { toggleEditorial } from "./details.js";
import { openDiscard } from "./discarding.js";
import { byId } from "./dom.js";
import { edit, redoEdit, settled, undoEdit } from "./editing.js";
import { openExport } from "./exporting.js";
import { jump } from "./filter.js";
import { focusKeywords } from "./keywords.js";
import { openLibrary } from "./library.js";
import { toast } from "./notices.js";
import { releaseFocus } from "./pointer.js";
import { isProposing, proposal, redraft, toggleProposing } from "./proposals.js";
import { save, undoSave } from "./saving.js";
import { select, selectAlike, selection, show, step, toDo } from "./selection.js";
import { shoot, toggleGrouping } from "./shoot.js";
import { fill, focusSuggestions, rejectRest, tickAll } from "./suggestions.js";
import { switchTheme } from "./theme.js";
import { focusTiles, isGrid, setView } from "./tiles.js";
import { closeWhy } from "./why.js";
import { counted, written } from "./wording.js";
import { closeZoom, toggleZoom } from "./zoom.js";

/** Confirms what is on screen, and nothing that has yet to arrive, for which the photo stays to do. */
async function done() {
  settled();
  const [next] = toDo();
  const [{ name }, proposing] = [selection.current, isProposing()];
  const shown = { keywords: proposal.words.map(written), ...shownDrafts() };
  const [early, count] = [proposing && awaitsDraft(), selection.photos.size];
  const photos = [...selection.photos].filter((photo) => !(photo.done || early));
  const bare = photos.filter((photo) => !photo.keywords);
  const stored = edit({ done: early ? null : true, confirm: count === 1 ? shown : null });
  // Marked before the server says so, or a quick second press would come back to them.
  for (const photo of photos) photo.done = true;
  if (next) show(next);
  else toast(`Every photo${shoot.order.length < shoot.photos.length ? " shown" : ""} is done.`);
  const sheet = await stored;
  if (!sheet) for (const photo of photos) photo.done = false;
  else if (count > 1 && !sheet.keywords.some((entry) => entry.photos === count) && bare.length)
    toast(`${counted(bare.length, "photo")} of these had no keywords, and got none.`);
  else if (proposing && !(sheet.title || sheet.description)) {
    const comes = early || shown.title ? " Its draft will be there when you come back." : "";
    toast(`${name} has no title yet.${comes}`);
  }
}

function escape() {
  if (document.activeElement.matches("input, textarea, select")) releaseFocus();
  else if (!closeZoom() && !closeWhy() && selection.photos.size > 1) show(selection.current);
}

/**
 * `keys` trigger `run`. Keys that a panel handles itself have only `shown`.
 * `always` needs no photo, `repeats` may be held down, and `typing` works in a text field.
 */
export const SECTIONS = {
  Suggestions: {
    toSuggestions: { keys: ["a"], label: "Go to the suggestions", run: focusSuggestions },
    move: { shown: ["←", "↑", "↓", "→"], label: "Move" },
    tick: { shown: ["Space"], label: "Tick or untick" },
    tickToHere: { shown: ["H"], label: "Tick all up to here" },
    tickAll: { keys: ["shift+a"], label: "Tick all", run: tickAll },
    fill: { keys: ["shift+f"], label: "Fill up to the agency’s limit", run: fill },
    reject: { shown: ["X"], label: "Reject" },
    why: { shown: ["W"], label: "Why this word?" },
    rejectRest: { keys: ["r"], label: "Keep the ticked, reject the rest", run: rejectRest },
    done: { keys: ["d"], label: "Done: confirm, and go on", run: done },
    notDone: { keys: ["shift+d"], label: "Not done after all", run: () => edit({ done: false }) },
    proposing: { keys: ["shift+p"], label: "Propose words and titles", run: toggleProposing },
  },
  Keywords: {
    type: { keys: ["/"], label: "Type or paste keywords", run: () => byId("entry").focus() },
    toKeywords: { keys: ["k"], label: "Go to the keywords", run: focusKeywords },
    reorder: { shown: ["Shift+←", "Shift+→"], label: "Reorder" },
    front: { shown: ["Shift+Home"], label: "Put first" },
    remove: { shown: ["Delete"], label: "Remove" },
    apply: { shown: ["Enter"], label: "Apply to all selected photos" },
    copy: { keys: ["c"], label: "Copy the keywords", run: copyKeywords },
    paste: { keys: ["v"], label: "Paste on the selected photos", run: pasteKeywords },
    title: { keys: ["t"], label: "Edit the title", run: () => byId("title").focus() },
    redraft: { keys: ["shift+t"], label: "Draft the title again", run: redraft },
    editorial: { keys: ["shift+e"], label: "For editorial use only", run: toggleEditorial },
  },
  Photos: {
    next: { keys: ["n"], label: "Next photo", run: () => step(1), repeats: true },
    previous: { keys: ["p"], label: "Previous photo", run: () => step(-1), repeats: true },
    jump: { keys: ["j"], label: "Next that the filter is for", run: jump },
    zoom: { keys: ["+", "="], label: "Zoom", run: toggleZoom },
    toTiles: { keys: ["f"], label: "Go to the filmstrip", run: focusTiles },
    view: {
      keys: ["g"],
      label: "Grid or large photo",
      run: () => setView(isGrid() ? "single" : "grid"),
    },
    extend: { shown: ["Shift+←", "Shift+→"], label: "Select more" },
    selectAlike: { keys: ["l"], label: "Select the look-alikes", run: selectAlike },
    selectAll: { keys: ["mod+a"], label: "Select all", run: () => select(shoot.order) },
    escape: { keys: ["escape"], label: "Leave a field or a selection", run: escape, typing: true },
    grouping: { keys: ["shift+g"], label: "Put similar photos together", run: toggleGrouping },
    singleView: { run: () => setView("single") },
    gridView: { run: () => setView("grid") },
  },
  Shoot: {
    undoEdit: { keys: ["z", "mod+z"], label: "Undo the last edit", run: undoEdit },
    redoEdit: { keys: ["shift+z", "mod+shift+z", "mod+y"], label: "Redo", run: redoEdit },
    discard: { run: openDiscard },
    // No bare letter changes files, since someone may type a word with no field in focus.
    save: { keys: ["mod+s"], label: "Save to the files", run: save, typing: true },
    undoSave: { run: undoSave },
    export: { keys: ["e"], label: "Export for agencies", run: openExport },
    library: { keys: ["shift+l"], label: "Add a keyworded folder", run: openLibrary, always: true },
    help: { keys: ["?"], label: "This sheet", run: () => byId("help").showModal(), always: true },
    theme: { run: switchTheme, always: true },
  },
};
