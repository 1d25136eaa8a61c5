// The library's size, the offer to start one, and adding a keyworded folder.

import { call } from "./api.js";
import { jobProgress } from "./bar.js";
import { byId, showStatus } from "./dom.js";
import { on } from "./events.js";
import { startJob } from "./jobs.js";
import { findingsOf, showFindings, toast } from "./notices.js";
import { counted, number } from "./wording.js";

let dismissed = false;

export const openLibrary = () => byId("library").showModal();

export async function loadLibrary() {
  const library = await call("GET", "/library");
  const size = library.keyworded ? `${counted(library.keyworded, "photo")} in library` : "Library";
  byId("library-size").textContent = size;
  byId("welcome").hidden = dismissed || library.keyworded > 0;
  return library;
}

const say = (text, failed) => showStatus(byId("add-status"), text, failed);

byId("dismiss-welcome").addEventListener("click", () => {
  dismissed = byId("welcome").hidden = true;
});

byId("add-form").addEventListener("submit", (event) => {
  event.preventDefault();
  say("");
  showFindings(byId("add-failures"), []);
  startJob("POST", "/shoot/additions", { path: byId("add-path").value }).catch((e) =>
    say(e.message, true),
  );
});

byId("add-cancel").addEventListener("click", async () => {
  byId("add-cancel").disabled = true;
  await startJob("DELETE", "/shoot/additions/current").catch((error) => say(error.message, true));
});

on("status", ({ jobs }) => {
  const job = jobs.find(({ kind, running }) => kind === "add" && running);
  const bar = byId("add-bar");
  bar.hidden = byId("add-cancel").hidden = !job;
  byId("add-start").disabled = Boolean(job);
  if (!job) return void (byId("add-cancel").disabled = false);
  Object.assign(bar, { max: job.total ?? 1, value: job.done });
  if (byId("add-cancel").disabled) say("Stopping…");
  else say(`${jobProgress(job) || "Reading the folder"}. You can close this and keep working.`);
});

on("add-ended", async (job) => {
  const { photos, failures, error, cancelled } = job;
  const { keyworded } = await loadLibrary();
  const holds = keyworded
    ? `Your library has ${number(keyworded)} with keywords.`
    : "None has keywords. In Lightroom, save metadata to the files first.";
  const read = photos
    ? `Read ${counted(photos, "photo")}. ${holds}`
    : "No photo could be read there.";
  const stopped = "Stopped. What was added stays, and adding the folder again carries on.";
  const failed = failures.length ? ` ${counted(failures.length, "file")} could not be added.` : "";
  const outcome = error || (cancelled ? stopped : read) + failed;
  say(outcome, Boolean(error));
  showFindings(byId("add-failures"), findingsOf(job));
  if (!byId("library").open) toast(outcome, Boolean(error));
});

on("save-ended undo-ended", loadLibrary);
