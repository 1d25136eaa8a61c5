// The tabs of the library's page. "photos" is the review itself.

import { byId, element } from "./dom.js";
import { settled } from "./editing.js";
import { complain } from "./notices.js";

const views = new Map();

/** `open` is given the view's section each time its tab is chosen. */
export function addView({ id, label, open }) {
  const section = open && element("section", { class: "view", id: `${id}-view`, hidden: "" });
  const tab = element("button", { class: "quiet", onclick: () => showView(id) }, label);
  tab.ariaPressed = !section;
  if (section) byId("toast").before(Object.assign(section, { ariaLabel: label }));
  byId("tabs").append(tab);
  views.set(id, { tab, section, open });
}

export async function showView(chosen) {
  for (const [id, { tab, section }] of views) {
    tab.ariaPressed = id === chosen;
    if (section) section.hidden = id !== chosen;
  }
  document.body.classList.toggle("elsewhere", chosen !== "photos");
  const { section, open } = views.get(chosen);
  try {
    await settled();
    await open?.(section);
  } catch (error) {
    complain(error);
  }
}

addView({ id: "photos", label: "Photos" });
byId("archive").hidden = false;
document.body.classList.add("archive");
