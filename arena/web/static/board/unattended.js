// Nobody scrolls a projector, so a board that is left alone turns its own pages.

const ALONE_AFTER_MS = 30_000;
const PAGE_MS = 10_000;
const SIGNS_OF_A_READER = ["pointermove", "pointerdown", "keydown", "wheel"];
// A phone has a reader, however still.
const LARGE_SCREEN = matchMedia("(min-width: 44rem)");

export function whileUnattended(turn) {
  let timer;
  function after(delayMs) {
    clearTimeout(timer);
    timer = setTimeout(() => {
      if (LARGE_SCREEN.matches) turn();
      after(PAGE_MS);
    }, delayMs);
  }
  for (const sign of SIGNS_OF_A_READER) addEventListener(sign, () => after(ALONE_AFTER_MS), { passive: true });
  after(PAGE_MS);
}

/** Scrolls to the first row that is not wholly in view. From the last page it goes to the top, and gives false. */
export function turnPage(box) {
  const { top, bottom } = box.getBoundingClientRect();
  const isAtEnd = box.scrollTop + box.clientHeight >= box.scrollHeight - 2;
  const next = !isAtEnd && [...box.querySelectorAll("tr")].find((row) => row.getBoundingClientRect().bottom > bottom + 1);
  const heading = box.querySelector("thead")?.offsetHeight ?? 0;
  box.scrollTo({ top: next ? box.scrollTop + next.getBoundingClientRect().top - top - heading : 0 });
  return Boolean(next);
}
