// What the user is waiting for gets the processor before drafts, thumbnails and polling do.

const HEAD_START = 300; // ms; a first run takes minutes, and the rest of the page must not
const underWay = new Set();

/** Marks work that the user is waiting for. */
export function urgent(work) {
  const ended = work.catch(() => {}).then(() => underWay.delete(ended));
  underWay.add(ended);
  return work;
}

async function allEnded() {
  while (underWay.size) await Promise.all(underWay);
}

/** Resolves once nothing urgent is under way, or it has had its head start. */
export const afterUrgent = () =>
  Promise.race([allEnded(), new Promise((resume) => setTimeout(resume, HEAD_START))]);
