// The only script in the picker's frame. It tells the form which element was picked, and marks what the form names.
(() => {
  const NODE = "data-feedspiders-node", MARK = "data-feedspiders-mark", CURSOR = "data-feedspiders-cursor";
  // A page can shadow these with <img name="querySelectorAll">, so they are taken before it is parsed.
  const selectAll = document.querySelectorAll.bind(document);
  const all = selector => [...selectAll(selector)];
  const tell = message => parent.postMessage(message, "*");
  let cursor = null;

  function moveTo(element) {
    cursor?.removeAttribute(CURSOR);
    cursor = element;
    cursor?.setAttribute(CURSOR, "");
  }

  function goTo(element) {
    if (!element) return;
    moveTo(element);
    element.scrollIntoView({ block: "nearest" });
    tell({ reading: element.textContent.trim().slice(0, 120) });
  }

  function pick() {
    if (cursor) tell({ picked: cursor.getAttribute(NODE) });
  }

  function step(distance) {
    const hasText = element => [...element.childNodes].some(child => child.nodeType === Node.TEXT_NODE && child.data.trim());
    const stops = all(`body [${NODE}]`).filter(one => one === cursor || (hasText(one) && one.getClientRects().length));
    const index = cursor ? stops.indexOf(cursor) + distance : 0;
    goTo(stops[Math.max(0, Math.min(index, stops.length - 1))]);
  }

  const keys = {
    ArrowDown: () => step(1),
    ArrowRight: () => step(1),
    ArrowUp: () => step(-1),
    ArrowLeft: () => goTo(cursor?.parentElement?.closest(`body [${NODE}]`)),
    PageDown: () => step(10),
    PageUp: () => step(-10),
    Enter: pick,
    " ": pick,
    Escape: () => tell({ close: true }),
    ...Object.fromEntries([1, 2, 3, 4].map(number => [number, () => tell({ field: number - 1 })])),
  };

  addEventListener("keydown", event => {
    if (!(event.key in keys) || event.ctrlKey || event.metaKey || event.altKey) return;
    event.preventDefault();
    keys[event.key]();
  }, true);

  addEventListener("mousemove", event => moveTo(event.target.closest?.(`body [${NODE}]`)), true);

  addEventListener("click", event => {
    event.preventDefault();
    moveTo(event.target.closest(`[${NODE}]`));
    pick();
  }, true);

  addEventListener("message", ({ source, data: marks }) => {
    if (source !== parent) return;
    for (const element of all(`[${MARK}]`)) element.removeAttribute(MARK);
    const byNumber = new Map(all(`[${NODE}]`).map(element => [Number(element.getAttribute(NODE)), element]));
    for (const [field, numbers] of Object.entries(marks)) {
      for (const element of numbers.map(number => byNumber.get(number))) {
        element?.setAttribute(MARK, `${element.getAttribute(MARK) ?? ""} ${field}`);
      }
    }
  });

  addEventListener("DOMContentLoaded", () => tell({ ready: true }));
})();
