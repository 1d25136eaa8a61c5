// Which keywords stay out of exports, which words out of the suggestions, and why.

import { byId, element } from "./dom.js";
import { on } from "./events.js";
import { number, sentence } from "./wording.js";

function paint(box, entries, outcome) {
  box.hidden = !entries.length;
  box.querySelector("summary").textContent = `${number(entries.length)} ${outcome}`;
  const rows = [...Map.groupBy(entries, ({ why }) => why)].flatMap(([why, group]) => [
    element("dt", {}, group.map(({ keyword }) => keyword).join(", ")),
    element("dd", {}, sentence(why)),
  ]);
  box.querySelector("dl").replaceChildren(...rows);
}

on("sheet", ({ keywords }) => {
  const secret = keywords.filter((entry) => entry.private);
  paint(byId("withheld"), secret, "saved but never exported");
});
on("ranking", ({ withheld }) => paint(byId("unsuggested"), withheld, "held back from suggestions"));
on("current", () => (byId("unsuggested").hidden = true));
