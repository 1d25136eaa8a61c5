// A title or description that another program changed while the user edited it too.

import { byId, element } from "./dom.js";
import { edit } from "./editing.js";
import { announce, on } from "./events.js";
import { counted } from "./wording.js";

const box = byId("conflict");
let conflicts = [];

const version = (whose, text) => [
  element("dt", {}, whose),
  element("dd", {}, text || element("em", {}, "empty")),
];

on("selection", () => (box.hidden = true));

// One photo at a time, so that nothing is overruled unseen.
on("sheet", (sheet) => {
  conflicts = sheet.conflicts.filter(({ photo }) => photo === sheet.conflicts[0].photo);
  box.hidden = !conflicts.length;
  if (box.hidden) return;
  const fields = conflicts.map(({ field }) => field).join(" and ");
  const others = sheet.conflicts.length - conflicts.length;
  const more = others ? ` ${counted(others, "more conflict")} after this.` : "";
  byId("conflict-cause").textContent =
    `Another program changed the ${fields} of ${conflicts[0].name}.${more}`;
  byId("conflict-versions").replaceChildren(
    ...conflicts
      .flatMap(({ mine, theirs }) => [version("Mine", mine), version("Theirs", theirs)])
      .flat(),
  );
});

for (const button of box.querySelectorAll("button")) {
  button.addEventListener("click", () => {
    announce("leaving");
    edit({ settle: button.value }, [conflicts[0].photo]);
  });
}
