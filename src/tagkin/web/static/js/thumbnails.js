// Loading thumbnails a few at a time. A browser has six connections, and a tick needs one free.

import { afterUrgent } from "./priority.js";

const AT_ONCE = 3;
const waiting = new Map();
let loading = 0;

export function loadThumbnail(image, url) {
  waiting.set(image, url);
  queueMicrotask(loadMore); // once the image is in the page
}

async function loadMore() {
  await afterUrgent();
  for (const [image, url] of waiting) {
    if (!image.isConnected) {
      waiting.delete(image); // scrolled away before its turn
    } else if (loading < AT_ONCE) {
      waiting.delete(image);
      loading++;
      image.onload = image.onerror = ({ type }) => {
        image.hidden = type === "error";
        loading--;
        loadMore();
      };
      image.src = url;
    }
  }
}
