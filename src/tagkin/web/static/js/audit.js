// The audit: one keyword at a time, and a grid of the photos that may lack it or wrongly have it.

import { call, neighbourUrl } from "./api.js";
import { element, showNote } from "./dom.js";
import { complain, report, toast } from "./notices.js";
import { sync } from "./shoot.js";
import { addView } from "./views.js";
import { counted, number, percent } from "./wording.js";

const KINDS = {
  missing: {
    label: "Missing",
    most: 500,
    claim: "may lack it",
    accept: "Add to",
    accepted: "added to",
    dismiss: "Leave off",
  },
  doubtful: {
    label: "Doubtful",
    most: 100,
    claim: "may have it by mistake",
    accept: "Remove from",
    accepted: "removed from",
    dismiss: "Keep on",
  },
};
const FOR_ONE_WORD = 200;

const found = {}; // by kind: a Map from each keyword to its findings
const steps = []; // the verdicts that can be undone
const picked = new Set();
let [kind, word, lastPicked, asked, saving] = ["missing", null, null, null, false];

const button = (label, action, attributes = {}) =>
  element("button", { type: "button", onclick: () => attempt(action), ...attributes }, label);
const kinds = Object.entries(KINDS).map(([name, { label }]) =>
  button(label, () => showKind(name), { class: "quiet", "data-kind": name }),
);
const field = element("input", {
  type: "search",
  maxlength: 500,
  placeholder: "Audit one keyword",
  "aria-label": "Audit one keyword",
});
const words = element("ul", { "aria-label": "Keywords with findings" });
const [heading, claim] = [element("h2"), element("p", { class: "hint", role: "status" })];
const all = button("", pickAll, { class: "quiet" });
const more = button("Find more", () => auditWord(word), { class: "quiet" });
const undo = button("Undo", undoLast, { class: "quiet" });
const dismiss = button("", () => resolve("dismiss"), { title: "These are not listed again" });
const accept = button("", () => resolve("accept"), { class: "primary", title: "Saves at once" });
const grid = element("ul", { class: "cards", "aria-label": "Findings" });
const note = element("div", { class: "note" });

const shown = () => (asked ? [] : (found[kind]?.get(word) ?? []));

async function attempt(action) {
  try {
    await action();
  } catch (error) {
    complain(error);
  }
}

/** The findings, or null if the user has asked for something else meanwhile. */
async function ask(parameters, advice) {
  const request = (asked = { kind, ...parameters });
  draw();
  showNote(note, "Looking through the library…", advice);
  try {
    const findings = await call("GET", `/library/audit?${new URLSearchParams(request)}`);
    if (request !== asked) return null;
    asked = null;
    return findings;
  } catch (error) {
    if (request !== asked) return null;
    asked = null;
    showWord(null);
    showNote(note, "This audit cannot be made", error.message);
    return null;
  }
}

async function showKind(name, afresh = false) {
  [kind, asked] = [name, null];
  if (afresh || !found[kind]) {
    const advice = kind === "doubtful" ? "Each doubt gets a second look, which takes a while." : "";
    const findings = await ask({ n: KINDS[kind].most }, advice);
    if (!findings) return;
    found[kind] = Map.groupBy(findings, (finding) => finding.keyword);
  }
  showWord(firstWord());
}

async function auditWord(keyword) {
  const findings = await ask({ keyword, n: FOR_ONE_WORD }, "");
  if (!findings) return;
  const listed = found[kind]?.has(keyword) ? keyword : (findings[0]?.keyword ?? keyword);
  (found[kind] ??= new Map()).set(listed, findings);
  showWord(listed);
}

const firstWord = () => [...found[kind]].find(([, findings]) => findings.length)?.[0] ?? null;

function showWord(keyword) {
  [word, lastPicked, asked] = [keyword, null, null];
  picked.clear();
  draw();
}

function draw() {
  for (const tab of kinds) tab.ariaPressed = tab.dataset.kind === kind;
  const rows = [...(found[kind] ?? [])].filter(([name, some]) => some.length || name === word);
  words.replaceChildren(
    ...rows.map(([name, { length }]) => {
      const label = [element("span", {}, name), element("span", {}, number(length))];
      const attributes = { class: "quiet", "aria-pressed": `${name === word}` };
      return element("li", {}, button(label, () => showWord(name), attributes));
    }),
  );
  const findings = shown();
  heading.textContent = asked ? "" : (word ?? "");
  claim.textContent = findings.length
    ? `${counted(findings.length, "photo")} ${KINDS[kind].claim}`
    : "";
  grid.replaceChildren(...findings.map(card));
  const nothing = `No ${kind} ${word ? `“${word}”` : "keywords"} found`;
  showNote(note, !findings.length && nothing, "Places, dates, events and names are not audited.");
  drawButtons();
}

function card(finding, at) {
  const box = element("input", { type: "checkbox", onclick: (event) => pick(event, at) });
  const picture = element("img", { src: neighbourUrl(finding.id), alt: "", loading: "lazy" });
  const name = element("span", { title: finding.name }, finding.name);
  const caption = element("span", { class: "caption" }, box, name, percent(finding.score));
  return element("li", {}, element("label", {}, picture, caption));
}

function drawButtons() {
  const findings = shown();
  for (const [at, box] of grid.querySelectorAll("input").entries())
    box.checked = picked.has(findings[at]);
  accept.textContent = `${KINDS[kind].accept} ${counted(picked.size, "photo")}`;
  dismiss.textContent = `${KINDS[kind].dismiss} ${counted(picked.size, "photo")}`;
  accept.disabled = dismiss.disabled = saving || !picked.size;
  accept.hidden = dismiss.hidden = all.hidden = more.hidden = !findings.length;
  all.textContent = picked.size === findings.length ? "Select none" : "Select all";
  undo.disabled = saving || !steps.length;
}

function pick({ shiftKey, target }, at) {
  const from = shiftKey ? (lastPicked ?? at) : at;
  for (const finding of shown().slice(Math.min(from, at), Math.max(from, at) + 1))
    picked[target.checked ? "add" : "delete"](finding);
  lastPicked = at;
  drawButtons();
}

function pickAll() {
  if (picked.size === shown().length) picked.clear();
  else for (const finding of shown()) picked.add(finding);
  drawButtons();
}

const send = (verdict, findings) =>
  call("POST", "/library/audit/verdicts", {
    verdict,
    findings: findings.map(({ id, keyword, kind }) => ({ id, keyword, kind })),
  });

async function whileSaving(work) {
  saving = true;
  drawButtons();
  try {
    const failures = await work();
    if (failures.length) report(`${counted(failures.length, "photo")} not changed`, "", failures);
    await sync();
  } finally {
    saving = false;
    drawButtons();
  }
}

function resolve(verdict) {
  const step = { kind, word, verdict, findings: [...picked] };
  return whileSaving(async () => {
    const { failed, failures, write } = await send(verdict, step.findings);
    const done = step.findings.filter((finding) => !failed.includes(finding.id));
    if (!done.length) return failures;
    steps.push({ ...step, findings: done, write });
    const isOpen = ({ id }) => !done.some((finding) => finding.id === id);
    const left = found[step.kind].get(step.word)?.filter(isOpen) ?? [];
    found[step.kind].set(step.word, left);
    const did = verdict === "accept" ? KINDS[step.kind].accepted : "is no longer listed for";
    toast(`“${step.word}” ${did} ${counted(done.length, "photo")}`);
    if (kind === step.kind && word === step.word && !asked)
      showWord(left.length ? word : firstWord());
    return failures;
  });
}

function undoLast() {
  return whileSaving(async () => {
    const step = steps.at(-1);
    const failures =
      step.verdict === "accept"
        ? await call("DELETE", `/library/audit/writes/${step.write}`)
        : (await send("reopen", step.findings)).failures;
    if (failures.length) return failures;
    steps.pop();
    const findings = [...(found[step.kind].get(step.word) ?? []), ...step.findings];
    found[(kind = step.kind)].set(step.word, findings.sort((a, b) => b.score - a.score));
    showWord(step.word);
    return [];
  });
}

function onsubmit(event) {
  event.preventDefault();
  attempt(() => (field.value.trim() ? auditWord(field.value.trim()) : showKind(kind, true)));
}

addView({
  id: "audit",
  label: "Audit",
  open(section) {
    if (section.firstChild) return;
    const again = button("Audit again", () => showKind(kind, true), { class: "quiet" });
    const tools = element("header", {}, heading, claim, more, all, undo, dismiss, accept);
    section.append(
      element("nav", {}, element("div", {}, kinds), element("form", { onsubmit }, field), words, again),
      element("div", {}, tools, note, grid),
    );
    return showKind(kind);
  },
});
