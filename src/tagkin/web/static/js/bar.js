// The bar along the top: how far the shoot has come, and what is going on.

import { byId, fitText } from "./dom.js";
import { on } from "./events.js";
import { report } from "./notices.js";
import { selection } from "./selection.js";
import { shoot } from "./shoot.js";
import { hasUnsentText } from "./typing.js";
import { counted, number } from "./wording.js";

const DOING = {
  add: "Adding to the library",
  save: "Saving",
  undo: "Undoing the save",
  copy: "Copying",
  rename: "Changing keywords",
  restore: "Restoring keywords",
};
const count = (test) => shoot.photos.reduce((sum, photo) => sum + Boolean(test(photo)), 0);

export const jobProgress = ({ done, total, unit }) =>
  total ? `${number(done)} of ${number(total)} ${unit}` : "";

on("opened", ({ name, left_out }) => {
  fitText(byId("folder"), name, 30);
  document.title = `${name} – tagkin`;
  if (left_out.length)
    report("Some of the folder is left out", "The other photos are all here.", left_out);
});

on("status", ({ jobs, error }) => {
  const total = shoot.photos.length;
  const readable = count((photo) => !photo.problem);
  const [done, waiting] = [count((photo) => photo.done), count((photo) => photo.waiting)];
  Object.assign(byId("done-bar"), { max: readable || 1, value: done });
  byId("done-count").textContent = `${number(done)} of ${number(readable)} done`;

  const running = jobs.filter((job) => job.running);
  const activities = running.map((job) => `${DOING[job.kind]} ${jobProgress(job)}`.trim());
  if (waiting && !error)
    activities.push(`Analysing ${number(total - waiting)} of ${number(total)}`);
  byId("activity").textContent = activities.join(" · ");
  byId("activity").hidden = !activities.length;
  paintButtons();
});

on("typed", paintButtons);

function paintButtons() {
  const { jobs, can_step_back, can_redo, can_undo_save } = shoot.status;
  const writing = jobs.some((job) => job.running && job.kind !== "add");
  const typed = hasUnsentText();
  const unsaved = shoot.all.filter((p) => p.unsaved || (typed && selection.photos.has(p))).length;
  byId("save").textContent = unsaved ? `Save ${counted(unsaved, "photo")}` : "Nothing to save";
  byId("save").disabled = byId("discard").disabled = writing || !unsaved;
  byId("undo-save").disabled = writing || !can_undo_save;
  byId("step-back").disabled = !can_step_back;
  byId("redo").disabled = !can_redo;
}
