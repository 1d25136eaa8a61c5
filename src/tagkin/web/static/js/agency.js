// The chosen agency, whose limits the keywords and captions are counted against.

import { call } from "./api.js";
import { byId, element } from "./dom.js";
import { announce } from "./events.js";
import { prefer, preference } from "./preferences.js";

export const agency = {}; // empty until the list has arrived
export const agencies = [];
const menu = byId("agency");

export async function loadAgencies() {
  agencies.push(...(await call("GET", "/shoot/agencies")));
  const named = (name) => agencies.find((other) => other.name === name);
  function choose(chosen) {
    Object.assign(agency, chosen);
    menu.value = agency.name;
    announce("agency");
  }
  menu.append(...agencies.map(({ name, title }) => element("option", { value: name }, title)));
  menu.addEventListener("change", () => {
    prefer("agency", menu.value);
    choose(named(menu.value));
  });
  const remembered = agencies.find(({ name }) => encodeURIComponent(name) === preference("agency"));
  choose(remembered ?? named("adobe") ?? agencies[0]);
}
