// Watching a folder, what has arrived in it, and the photos that are queued for review.

import { call, neighbourUrl } from "./api.js";
import { byId, element } from "./dom.js";
import { complain } from "./notices.js";
import { searchFor } from "./search.js";
import { addView } from "./views.js";
import { number, percent, sentence } from "./wording.js";

const [WHILE_WATCHING, OTHERWISE] = [1000, 5000]; // milliseconds; `tagkin watch` may be running
let [state, timer, drawn] = [null, null, null];

const folder = element("input", { required: "", placeholder: "~/Pictures/inbox" });
const precision = element(
  "select",
  {},
  element("option", { value: "" }, "Write none"),
  [0.95, 0.9, 0.8].map((value) => element("option", { value }, `${percent(value)} sure or more`)),
);
const toggle = element("button", { class: "primary" }, "Watch");
const summary = element("p", { class: "hint", role: "status" });
const arrivals = element("ul", { class: "cards", "aria-label": "Arrivals" });
const queue = element("button", {
  class: "quiet warning",
  hidden: "",
  title: "Photos of watched folders that have neither keywords nor guesses",
  onclick: () => searchFor(state.query).catch(complain),
});

async function refresh() {
  clearTimeout(timer);
  // The banner says if the server is gone.
  if (!document.hidden) state = await call("GET", "/library/watch").catch(() => state);
  if (state) draw();
  clearTimeout(timer);
  timer = setTimeout(refresh, state?.path ? WHILE_WATCHING : OTHERWISE);
}

function draw() {
  queue.hidden = !state.queued;
  queue.textContent = `${number(state.queued)} queued for review`;
  folder.disabled = precision.disabled = Boolean(state.path);
  if (state.path) [folder.value, precision.value] = [state.path, state.precision ?? ""];
  else if (drawn === null) folder.value ||= state.last_path;
  toggle.textContent = state.path ? "Stop" : "Watch";
  const idle = "New photos in this folder join the library, for as long as tagkin runs.";
  summary.textContent = state.summary || (state.path ? "Getting ready…" : idle);
  if (drawn !== (drawn = state.arrivals[0]?.number))
    arrivals.replaceChildren(...state.arrivals.map(card));
}

function card({ id, name, state, guessed, keywords, queued, note }) {
  const line = (text, tone) => element("p", { class: tone }, text);
  return element(
    "li",
    {},
    id !== null && element("img", { src: neighbourUrl(id), alt: "", loading: "lazy" }),
    element("span", { class: "caption" }, element("span", { title: name }, name), state),
    guessed.length > 0 && line(`Guessed: ${guessed.join(", ")}`),
    queued && line("Queued for review", "warning"),
    keywords.length > 0 && line(keywords.slice(0, 6).join(", "), "hint"),
    Boolean(note) && line(sentence(note), "excess"),
  );
}

async function onsubmit(event) {
  event.preventDefault();
  toggle.disabled = true;
  try {
    const request = { path: folder.value, precision: Number(precision.value) || null };
    await (state?.path ? call("DELETE", "/library/watch") : call("PUT", "/library/watch", request));
  } catch (error) {
    complain(error);
  }
  await refresh();
  toggle.disabled = false;
}

addView({
  id: "watch",
  label: "Watch",
  open(section) {
    const label = (text, control) => element("label", {}, text, control);
    const controls = [label("Folder", folder), label("Guesses", precision), toggle];
    section.replaceChildren(element("form", { onsubmit }, controls), summary, arrivals);
    return refresh();
  },
});
byId("archive").append(queue);
refresh();
