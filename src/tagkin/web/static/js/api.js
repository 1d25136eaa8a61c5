// Calls to tagkin's HTTP API.

import { announce } from "./events.js";

const token = new URLSearchParams(location.search).get("token") ?? "";

// Each tab has its own undo history, which outlasts a reload. The id is stored only while the page
// is away, since a duplicated tab gets a copy of the storage.
const client = sessionStorage.getItem("client") ?? crypto.randomUUID();
sessionStorage.removeItem("client");
addEventListener("pagehide", () => sessionStorage.setItem("client", client));

const headers = {
  Authorization: `Bearer ${token}`,
  "Content-Type": "application/json",
  "Tagkin-Client": client,
};

export async function call(method, path, body) {
  const request = { method, headers, body: JSON.stringify(body) };
  // A small edit gets through even if the tab is closing.
  request.keepalive = path === "/shoot/edits" && request.body.length < 10_000;
  const response = await fetch(`/api${path}`, request).catch(() => null);
  // A server that was started again has another token.
  const reached = response !== null && response.status !== 401;
  announce("connection", reached);
  if (!reached) throw new Error("tagkin is not answering.");
  const answer = await response.json().catch(() => ({}));
  if (!response.ok)
    throw new Error(answer.detail ?? "Something went wrong. The terminal has the details.");
  return answer;
}

export const previewUrl = (photo, size) =>
  `/api/shoot/photos/${photo.id}/preview?${new URLSearchParams({ size, token })}`;

export const neighbourUrl = (id) =>
  `/api/library/photos/${id}/preview?${new URLSearchParams({ token })}`;
