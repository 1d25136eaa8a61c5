// The dialog that previews a rename, merge or move, and then makes it.

import { call } from "./api.js";
import { byId, showStatus } from "./dom.js";
import { on } from "./events.js";
import { startJob } from "./jobs.js";
import { findingsOf, report, showFindings, toast } from "./notices.js";
import { counted, number } from "./wording.js";

const WORDING = {
  rename: ["Rename", "The new name"],
  merge: ["Merge", "The keyword that stays"],
  move: ["Move", "The new parent, or nothing for the top level"],
};
const [dialog, source, target] = ["renaming", "renaming-source", "renaming-target"].map(byId);
const apply = byId("renaming-apply");
const [misfiled, isPublic] = ["renaming-misfiled", "renaming-public"].map(byId);
let request = () => null;
let previewed = null; // what Apply makes: only what the user has seen

/** For these keywords, or with `changes` for ones whose targets are settled. */
export function openRenaming(action, keywords, changes) {
  const [verb, label] = WORDING[action];
  const count = changes ? Object.keys(changes).length : keywords.length || 1;
  byId("renaming-title").textContent = `${verb} ${counted(count, "keyword")}`;
  byId("renaming-label").textContent = label;
  byId("renaming-form").hidden = Boolean(changes);
  apply.textContent = verb;
  source.value = keywords.join(", ");
  source.readOnly = keywords.length > 1;
  target.value = { rename: keywords[0]?.split("|").at(-1), merge: keywords[0] }[action] ?? "";
  target.required = action !== "move";
  // A first bar says that a path is whole. What the user types may stand anywhere.
  const spelt = (word) => (keywords.includes(word) ? `|${word}` : word);
  request = () => {
    const to = action === "merge" ? spelt(target.value) : target.value;
    const words = source.readOnly ? keywords : [source.value];
    const typed = Object.fromEntries(words.map((word) => [spelt(word), to]));
    return { action, changes: changes ?? typed, public: isPublic.checked };
  };
  startAfresh();
  dialog.showModal();
  (source.value ? target : source).select();
  if (changes) preview();
}

function startAfresh() {
  [misfiled.hidden, isPublic.checked] = [true, false];
  say("");
}

function say(text, findings = [], failed = false) {
  previewed = null;
  apply.disabled = true;
  showStatus(byId("renaming-status"), text, failed);
  showFindings(byId("renaming-findings"), findings);
}

async function preview() {
  const asked = request();
  const isCurrent = () => JSON.stringify(asked) === JSON.stringify(request());
  say("Looking at the photos…");
  try {
    const { photos, files, keywords, removed, notes, failures } = await call(
      "POST",
      "/archive/previews",
      asked,
    );
    if (!isCurrent()) return;
    const alone = photos > files ? `, ${number(photos - files)} of them in the library alone` : "";
    const lines = [
      `${counted(photos, "photo")} would change${alone}.`,
      removed.length && `They lose: ${removed.join(", ")}`,
      keywords.length && `They get: ${keywords.join(", ")}`,
      ...notes,
      failures.length && `${counted(failures.length, "photo")} cannot be changed:`,
    ];
    say(lines.filter(Boolean).join("\n"), findingsOf({ failures, notes: [] }));
    misfiled.hidden = !asked.public && !keywords.some((word) => word.endsWith(" (private)"));
    [previewed, apply.disabled] = [asked, !photos];
  } catch (error) {
    if (isCurrent()) say(error.message, [], true);
  }
}

byId("renaming-form").addEventListener("input", startAfresh);
isPublic.addEventListener("change", preview);
byId("renaming-form").addEventListener("submit", (event) => {
  event.preventDefault();
  preview();
});
apply.addEventListener("click", () => {
  const asked = previewed;
  say("");
  startJob("POST", "/archive/renamings", asked).then(
    () => dialog.close(),
    (error) => say(error.message, [], true),
  );
});

let undoable = 0;
for (const [kind, verb, step] of [
  ["rename", "Changed", 1],
  ["restore", "Restored", -1],
]) {
  on(`${kind}-ended`, (job) => {
    const done = `${verb} ${counted(job.photos, "photo")}.`;
    if (job.error) return toast(job.error, true);
    if (step > 0 || !job.failures.length) undoable += step;
    byId("undo-renaming").disabled = undoable < 1;
    const advice = job.failures.length ? "For these, put the cause right and do it again." : "";
    if (findingsOf(job).length) report(done, advice, findingsOf(job));
    else toast(done);
  });
}
