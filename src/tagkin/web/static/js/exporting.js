// An agency's CSV: what the agency would refuse, then the download.

import { agency } from "./agency.js";
import { call } from "./api.js";
import { byId, element } from "./dom.js";
import { settled } from "./editing.js";
import { coalesced, on } from "./events.js";
import { showFindings } from "./notices.js";
import { selection } from "./selection.js";
import { shoot } from "./shoot.js";
import { counted, number } from "./wording.js";

const SEVERITIES = {
  omitted: { lead: "left out: ", tone: "excess" },
  refused: { lead: "would be refused: ", tone: "warning" },
  note: { lead: "" },
};
const dialog = byId("export");
let offered = null; // what the dialog shows: `{text, findings, sheets}`

export function openExport() {
  dialog.showModal();
  return startAfresh();
}

function startAfresh() {
  offer({ text: "Checking the photos…" });
  return update();
}

function offer({ text, findings = [], sheets = [] }) {
  // A new list would lose the place that the user has scrolled to.
  if (JSON.stringify(findings) !== JSON.stringify(offered?.findings))
    showFindings(byId("export-findings"), findings);
  offered = { text, findings, sheets };
  byId("export-status").textContent = text;
  byId("download").disabled = !sheets.length;
  byId("download").textContent = sheets.length > 1 ? `Download ${sheets.length} files` : "Download";
}

const update = coalesced(async () => {
  const asked = agency.name;
  const prepared = await prepare().catch((error) => ({ text: error.message }));
  if (asked === agency.name) offer(prepared);
});

async function prepare() {
  await settled();
  if (!agency.csv) {
    const command = `tagkin export FOLDER --agency ${agency.name} --copies DIR`;
    const text = `${agency.title} takes no CSV, and reads the files. Save, then run “${command}” for copies without private names and GPS.`;
    return { text };
  }
  const chosen = new Set([...selection.photos, ...selection.unreadable]);
  const photos = chosen.size > 1 ? shoot.order.filter((p) => chosen.has(p)).map((p) => p.id) : null;
  const result = await call("POST", "/shoot/exports", { agency: agency.name, photos });
  const findings = Object.entries(SEVERITIES).flatMap(([severity, { lead, tone }]) =>
    result.findings
      .filter((finding) => finding.severity === severity)
      .map(({ name, cause }) => ({ name, cause: lead + cause, tone })),
  );
  return { text: summary(result, photos), findings, sheets: result.sheets };
}

function summary({ photos, findings, advice }, selected) {
  if (!photos) return findings.length ? "No photo can be exported." : "No photo has keywords yet.";
  const among = selected
    ? `the ${counted(selected.length, "selected photo")}`
    : `the folder’s ${counted(shoot.photos.length, "photo")}`;
  return `The CSV has ${number(photos)} of ${among}: those with keywords, unsaved edits included. Private keywords stay out. ${advice}`;
}

on("agency", () => dialog.open && startAfresh());
on("photos", () => dialog.open && update());
addEventListener("focus", () => dialog.open && update());

// A file or the library can change with no sign here, so the CSV is made at the click.
byId("download").addEventListener("click", async () => {
  const warnings = () => JSON.stringify([offered.text, offered.findings]);
  const seen = warnings();
  await update();
  offered.sheets.forEach(download);
  if (warnings() === seen) dialog.close();
});

function download(text, index, sheets) {
  const href = URL.createObjectURL(new Blob([text], { type: "text/csv" }));
  const part = sheets.length > 1 ? `-${index + 1}` : "";
  const name = `${shoot.status.name}-${agency.name}${part}.csv`.replaceAll(" ", "-");
  element("a", { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}
