// The only script in the picker's frame. It tells the form which element was picked, and marks what the form names.
(() => {
  const NODE = "data-feedspiders-node", MARK = "data-feedspiders-mark", CURSOR = "data-feedspiders-cursor";
  // A page can shadow these with <img name="querySelectorAll">, so they are taken before it is parsed.
  const selectAll = document.querySelectorAll.bind(document);
  const all = selector => [...selectAll(selector)];
  const tell = message => parent.postMessage(message, "*");
  const ITEM = `[${MARK}~="item"], [${MARK}~="watch"]`;
  let cursor = null, wasMarked = false, isInUse = false;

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
    const index = cursor ? stops.indexOf(cursor) + distance : stops.findIndex(one => one.closest(ITEM));
    goTo(stops[Math.max(0, Math.min(index, stops.length - 1))]);
  }

  // No script of the page is left to close its cookie notice or its loading screen.
  function uncover() {
    const [body] = all("body"), [item] = all(ITEM);
    if (getComputedStyle(body).display === "none") body.style.setProperty("display", "block", "important");
    const holdsTheList = element => (item ? element.contains(item) : 2 * element.innerText?.length > body.innerText.length);
    const covers = all("body *").filter(element => {
      if (getComputedStyle(element).position !== "fixed") return false;
      const { left, right, top, bottom } = element.getBoundingClientRect();
      const isInTheMiddle = left < innerWidth / 2 && innerWidth / 2 < right && top < innerHeight / 2 && innerHeight / 2 < bottom;
      return isInTheMiddle && !holdsTheList(element);
    });
    for (const cover of covers) cover.style.setProperty("display", "none", "important");
  }

  function showTheList() {
    uncover();
    const [item] = all(ITEM);
    if (!isInUse && item?.getBoundingClientRect().top > innerHeight / 2) item.scrollIntoView({ block: "center" });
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
    ...Object.fromEntries([1, 2, 3, 4, 5, 6].map(number => [number, () => tell({ field: number - 1 })])),
  };

  addEventListener("keydown", event => {
    if (!(event.key in keys) || event.ctrlKey || event.metaKey || event.altKey) return;
    event.preventDefault();
    keys[event.key]();
  }, true);

  for (const type of ["wheel", "pointerdown", "keydown"]) addEventListener(type, () => (isInUse = true), true);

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
    if (!wasMarked) showTheList();
    wasMarked = true;
  });

  // The page's styles may arrive after the marks.
  addEventListener("load", () => wasMarked && showTheList());

  addEventListener("DOMContentLoaded", () => tell({ ready: true }));
})();
