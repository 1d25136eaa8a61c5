// The Keywords tab: the library's keywords with their counts, and proposed merges.

import { call } from "./api.js";
import { byId, element } from "./dom.js";
import { coalesced, on } from "./events.js";
import { download } from "./exporting.js";
import { startJob } from "./jobs.js";
import { complain, report } from "./notices.js";
import { openRenaming } from "./renaming.js";
import { searchFor } from "./search.js";
import { addView } from "./views.js";
import { counted, number } from "./wording.js";

const MOST = 500;
const chosen = new Set(); // it outlasts a change of filter
let merges = [];

const options = (more) => new URLSearchParams({ private: byId("with-private").checked, ...more });
const ticked = () => [...byId("merges").querySelectorAll(":checked")].map((b) => merges[b.value]);

function photosOf(field, keyword, count) {
  const onclick = () => searchFor(`${field}:"|${keyword.replaceAll('"', '""')}"`);
  const title = `Show the photos with ${keyword}`;
  return count > 0 && element("button", { class: "quiet", onclick, title }, number(count));
}

function row({ keyword, photos, guesses, why }) {
  const cut = keyword.lastIndexOf("|") + 1;
  const onchange = ({ target }) => {
    chosen[target.checked ? "add" : "delete"](keyword);
    paintButtons();
  };
  const box = element("input", { type: "checkbox", checked: chosen.has(keyword) && "", onchange });
  const branch = element("span", { class: "branch" }, keyword.slice(0, cut));
  const cells = [
    element("label", {}, box, element("span", {}, branch, keyword.slice(cut))),
    photosOf("keyword", keyword, photos),
    photosOf("guess", keyword, guesses),
    why,
  ];
  return element(
    "tr",
    {},
    cells.map((cell) => element("td", {}, cell)),
  );
}

const list = coalesced(async () => {
  const words = byId("keyword-filter").value;
  const found = await call("GET", `/archive/keywords?${options({ words, n: MOST + 1 })}`);
  byId("keyword-rows").replaceChildren(...found.slice(0, MOST).map(row));
  byId("keyword-total").textContent =
    found.length > MOST
      ? `The ${MOST} commonest. Type to find others.`
      : counted(found.length, "keyword");
});

const propose = coalesced(async () => {
  merges = (await call("GET", `/archive/merges?${options()}`)).slice(0, MOST);
  const named = ({ keyword, photos }) => [keyword, element("small", {}, number(photos))];
  const entry = ({ keyword, into, reason }, value) =>
    element(
      "label",
      {},
      element("input", { type: "checkbox", value, onchange: paintButtons }),
      element("span", {}, named(keyword), " → ", named(into)),
      element("span", { class: "hint" }, reason),
    );
  byId("merges").replaceChildren(...merges.map(entry));
  byId("merges-note").textContent = merges.length ? "" : "No keyword looks like another.";
  paintButtons();
});

function paintButtons() {
  byId("keyword-chosen").textContent = chosen.size ? `${number(chosen.size)} ticked` : "";
  byId("start-rename").disabled = chosen.size > 1;
  byId("start-merge").disabled = byId("start-move").disabled = !chosen.size;
  byId("merge-ticked").disabled = !ticked().length;
  byId("merge-all").disabled = !merges.length;
}

const load = () => Promise.all([list(), propose()]);
const click = (id, run) =>
  byId(id).addEventListener("click", () => Promise.resolve().then(run).catch(complain));

addView({
  id: "vocabulary",
  label: "Keywords",
  open(section) {
    section.append(byId("vocabulary"));
    byId("vocabulary").hidden = false;
    return load();
  },
});

byId("keyword-filter").addEventListener("input", () => list().catch(complain));
click("with-private", load);
for (const action of ["rename", "merge", "move"])
  click(`start-${action}`, () => openRenaming(action, [...chosen]));
click("merge-all", () => {
  for (const box of byId("merges").querySelectorAll("input")) box.checked = true;
  paintButtons();
});
click("merge-ticked", () => {
  const pairs = ticked().map(({ keyword, into }) => [`|${keyword.keyword}`, `|${into.keyword}`]);
  return openRenaming("merge", [], Object.fromEntries(pairs));
});
click("undo-renaming", () => startJob("DELETE", "/archive/renamings/last"));
click("keyword-list", async () => {
  const { text, left_out } = await call("GET", `/archive/keyword-list?${options()}`);
  download({ text, name: "keywords.txt" }, "text/plain");
  if (left_out.length) report("Some keywords are not in the list", "", left_out);
});

on("rename-ended restore-ended", () => {
  chosen.clear();
  load().catch(complain);
});
on("save-ended undo-ended add-ended", () => byId("vocabulary").checkVisibility() && load());
