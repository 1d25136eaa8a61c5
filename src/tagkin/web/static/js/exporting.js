// Agencies' CSVs and upload copies: first what each agency would refuse, then the files.

import { agencies, agency } from "./agency.js";
import { call } from "./api.js";
import { byId, element, showStatus } from "./dom.js";
import { settled } from "./editing.js";
import { coalesced, on } from "./events.js";
import { startJob } from "./jobs.js";
import { findingsOf, report, showFindings, toast } from "./notices.js";
import { prefer, preference } from "./preferences.js";
import { selection } from "./selection.js";
import { shoot } from "./shoot.js";
import { counted, number } from "./wording.js";

const SEVERITIES = {
  omitted: { lead: "left out: ", tone: "excess" },
  refused: { lead: "would be refused: ", tone: "warning" },
  note: { lead: "" },
};
const dialog = byId("export");
const boxes = byId("export-agencies");
let offered = null; // what the dialog shows: `{text, findings, files, photos}`

const ticked = () => [...boxes.querySelectorAll(":checked")].map((box) => box.value);

export function openExport() {
  const others = decodeURIComponent(preference("exports") ?? "").split("/");
  boxes.replaceChildren(
    ...agencies.map(({ name, title }) => {
      const checked = (name === agency.name || others.includes(name)) && "";
      const box = element("input", { type: "checkbox", value: name, checked });
      return element("label", {}, box, title);
    }),
  );
  byId("copy-path").value ||= shoot.status.upload_folder;
  dialog.showModal();
  return startAfresh();
}

function startAfresh() {
  offer({ text: "Checking the photos…" });
  return update();
}

function offer({ text, findings = [], files = [], photos = 0 }) {
  // A new list would lose the place that the user has scrolled to.
  if (JSON.stringify(findings) !== JSON.stringify(offered?.findings))
    showFindings(byId("export-findings"), findings);
  offered = { text, findings, files };
  byId("export-status").textContent = text;
  byId("copy-start").disabled = !photos;
  byId("download").disabled = !files.length;
  byId("download").textContent = `Download ${files.length > 1 ? `${files.length} CSVs` : "CSV"}`;
}

const update = coalesced(async () => {
  const asked = ticked();
  const prepared = await prepare(asked).catch((error) => ({ text: error.message }));
  if (asked.join() === ticked().join()) offer(prepared);
});

/** The ids of the selected photos if there are several, else null for all. */
function scope() {
  const chosen = new Set([...selection.photos, ...selection.unreadable]);
  if (chosen.size > 1) return shoot.order.filter((p) => chosen.has(p)).map((p) => p.id);
  return shoot.status.is_library ? shoot.photos.map((p) => p.id) : null;
}

async function prepare(names) {
  if (!names.length) return { text: "Choose an agency." };
  await settled();
  const [photos, results] = [scope(), []];
  for (const { name, title, csv } of agencies.filter(({ name }) => names.includes(name))) {
    const result = await call("POST", "/shoot/exports", { agency: name, photos });
    results.push({ name, title, csv, ...result });
  }
  const all = results.flatMap((result) => result.findings);
  const findings = Object.entries(SEVERITIES).flatMap(([severity, { lead, tone }]) =>
    all
      .filter((finding) => finding.severity === severity)
      .map(({ name, cause }) => ({ name, cause: lead + cause, tone })),
  );
  return {
    text: summary(results, photos),
    findings: [...new Map(findings.map((one) => [JSON.stringify(one), one])).values()],
    files: results.flatMap(filesOf),
    photos: Math.max(...results.map((result) => result.photos)),
  };
}

function summary(results, selected) {
  if (!results.some(({ photos }) => photos))
    return results[0].findings.length
      ? "No photo can be exported."
      : "No photo has keywords yet. Proposed words count once you press Done.";
  const among = selected
    ? `the ${counted(selected.length, `${selection.photos.size > 1 ? "selected " : ""}photo`)}`
    : `the folder’s ${counted(shoot.photos.length, "photo")}`;
  const counts = results.map(
    ({ title, photos, csv }) =>
      `${title} gets ${number(photos)} of ${among}${csv ? "" : ", as upload copies with no CSV"}.`,
  );
  const advice = new Set(results.flatMap((result) => result.cautions));
  const rule = "Unsaved edits count. Proposals and private keywords stay out.";
  return [...counts, rule, ...advice].join("\n");
}

const filesOf = ({ name, sheets }) =>
  sheets.map((text, index) => {
    const part = sheets.length > 1 ? `-${index + 1}` : "";
    return { text, name: `${shoot.status.name}-${name}${part}.csv`.replaceAll(" ", "-") };
  });

boxes.addEventListener("change", () => {
  prefer("exports", ticked().join("/"));
  startAfresh();
});
on("photos", () => dialog.open && update());
addEventListener("focus", () => dialog.open && update());

// A file or the library can change with no sign here, so the CSV is made at the click.
byId("download").addEventListener("click", async () => {
  const warnings = () => JSON.stringify([offered.text, offered.findings]);
  const seen = warnings();
  await update();
  offered.files.forEach(download);
  if (warnings() === seen) dialog.close();
});

export function download({ text, name }, type = "text/csv") {
  const href = URL.createObjectURL(new Blob([text], { type }));
  element("a", { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}

let copiedTo = "";
const say = (text, failed) => showStatus(byId("copy-status"), text, failed);

byId("copy-form").addEventListener("submit", (event) => {
  event.preventDefault();
  copiedTo = byId("copy-path").value;
  say("Copying…");
  const request = { path: copiedTo, agencies: ticked(), photos: scope() };
  startJob("POST", "/shoot/copies", request).catch((error) => say(error.message, true));
});

on("copy-ended", (job) => {
  const made = `${number(job.photos)} upload ${job.photos === 1 ? "copy" : "copies"}`;
  const outcome = job.error || `Made ${made} in ${copiedTo || "the upload folder"}, by agency.`;
  say(outcome, job.error);
  if (findingsOf(job).length) report("Some photos have no upload copy", outcome, findingsOf(job));
  else if (!dialog.open) toast(outcome, Boolean(job.error));
});
