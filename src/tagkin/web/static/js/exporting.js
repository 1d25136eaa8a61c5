// An agency's CSV: what the agency would refuse, then the download.

import { agency } from "./agency.js";
import { call } from "./api.js";
import { byId, element } from "./dom.js";
import { settled } from "./editing.js";
import { announce, on } from "./events.js";
import { showFindings } from "./notices.js";
import { selection } from "./selection.js";
import { shoot } from "./shoot.js";
import { counted } from "./wording.js";

const SEVERITIES = ["omitted", "refused", "note"];
const LEADS = { omitted: "left out: ", refused: "would be refused: ", note: "" };
const TONES = { omitted: "excess", refused: "warning", note: false };
const dialog = byId("export");
let sheets = [];
let asked = 0;

export function openExport() {
  announce("leaving");
  dialog.showModal();
  return prepare();
}

function offer(text, findings = [], texts = []) {
  sheets = texts;
  byId("export-status").textContent = text;
  showFindings(byId("export-findings"), findings, ({ severity }) => TONES[severity]);
  byId("download").disabled = !sheets.length;
  byId("download").textContent = sheets.length > 1 ? `Download ${sheets.length} files` : "Download";
}

async function prepare() {
  const request = ++asked;
  if (!agency.csv) {
    const command = `tagkin export FOLDER --agency ${agency.name} --copies DIR`;
    return offer(
      `${agency.title} takes no CSV, and reads the files. Save, then run “${command}” for copies without private names and GPS.`,
    );
  }
  offer("Checking the photos…");
  await settled();
  const many = selection.photos.size > 1;
  const photos = many ? shoot.order.filter((p) => selection.photos.has(p)).map((p) => p.id) : null;
  const result = await call("POST", "/shoot/exports", { agency: agency.name, photos }).catch(
    (e) => e,
  );
  if (request !== asked) return;
  if (result instanceof Error) return offer(result.message);
  const findings = SEVERITIES.flatMap((severity) =>
    result.findings
      .filter((finding) => finding.severity === severity)
      .map((finding) => ({ ...finding, cause: LEADS[severity] + finding.cause })),
  );
  const scope = counted(result.photos, many ? "selected photo" : "keyworded photo");
  const summary = `The CSV has ${scope}, with unsaved edits and without private keywords. ${result.advice}`;
  const nothing = findings.length ? "No photo can be exported." : "No photo has keywords yet.";
  offer(result.photos ? summary : nothing, findings, result.sheets);
}

on("agency", () => dialog.open && prepare());

byId("download").addEventListener("click", () => {
  sheets.forEach((text, index) => {
    const href = URL.createObjectURL(new Blob([text], { type: "text/csv" }));
    const part = sheets.length > 1 ? `-${index + 1}` : "";
    const name = `${shoot.status.name}-${agency.name}${part}.csv`.replaceAll(" ", "-");
    element("a", { href, download: name }).click();
    setTimeout(() => URL.revokeObjectURL(href), 60_000);
  });
  dialog.close();
});
