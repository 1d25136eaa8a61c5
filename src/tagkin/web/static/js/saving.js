// Saving to the files, and taking a save back.

import { settled } from "./editing.js";
import { on } from "./events.js";
import { startJob } from "./jobs.js";
import { findingsOf, report, toast } from "./notices.js";
import { counted } from "./wording.js";

async function start(method, path) {
  await settled();
  await startJob(method, path);
}

export const save = () => start("POST", "/shoot/saves");
export const undoSave = () => start("DELETE", "/shoot/saves/last");

function tell(job, success, failure) {
  const { error, photos, failures, notes } = job;
  if (error) toast(error, true);
  else if (failures.length) {
    const advice = `${photos ? success : ""} For these, put the cause right and try again. No edit is lost.`;
    report(`${counted(failures.length, "photo")} ${failure}`, advice, findingsOf(job));
  } else if (notes.length) report(success, "", findingsOf(job));
  else toast(success);
}

on("save-ended", (job) => {
  const saved = `Saved ${counted(job.photos, "photo")}, and added to your library.`;
  tell(job, job.photos ? saved : "There is nothing to save.", "could not be saved");
});

on("undo-ended", (job) => {
  const undone = `Restored ${counted(job.photos, "photo")}. Your edits are unsaved again: change them, or discard them.`;
  tell(job, undone, "could not be restored");
});
