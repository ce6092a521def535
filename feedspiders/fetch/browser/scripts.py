"""The JavaScript that runs inside a page, to read it and to tell whether it is finished."""

# Runs before the page's own scripts. It counts short timers, after which many pages first ask for their list.
# A timer that another timer sets is an animation or a poll, and would never end.
COUNT_TIMERS = """(() => {
  const pending = new Set();
  let inTimer = false;
  Object.defineProperty(window, Symbol.for("feedspiders.timers"), {value: pending});
  window.setTimeout = new Proxy(setTimeout, {
    apply(original, _, [callback, delay, ...rest]) {
      if (typeof callback !== "function") return original(callback, delay, ...rest);
      const id = original(function (...values) {
        pending.delete(id);
        inTimer = true;
        try { callback.apply(this, values); } finally { inTimer = false; }
      }, delay, ...rest);
      if (!inTimer && !(delay > 3000)) pending.add(id);
      return id;
    },
  });
  window.clearTimeout = new Proxy(clearTimeout, {
    apply(original, _, [id]) { pending.delete(id); original(id); },
  });
})()"""

# Gives the page's HTML and its number of pending timers. Open shadow DOM is written as it is shown: each shadow root
# in place of its host's children, and each slot filled. The copy is made in a document where nothing runs or loads.
READ_PAGE = """() => {
  const inert = document.implementation.createHTMLDocument("");
  const copyInto = (parent, node) => {
    if (node.localName === "slot" && node.getRootNode() !== document) {
      for (const child of node.assignedNodes({flatten: true})) copyInto(parent, child);
      return;
    }
    const copy = parent.appendChild(inert.importNode(node, node.localName === "template"));
    if (node.localName === "template") return;
    for (const child of (node.shadowRoot ?? node).childNodes) copyInto(copy, child);
  };
  let root = document.documentElement;
  if (Array.prototype.some.call(document.querySelectorAll("*"), element => element.shadowRoot)) {
    const holder = inert.createDocumentFragment();
    copyInto(holder, root);
    root = holder.firstChild;
  }
  const doctype = document.doctype ? new XMLSerializer().serializeToString(document.doctype) : "";
  const html = doctype + (root?.outerHTML ?? "");
  return [html.toWellFormed?.() ?? html, window[Symbol.for("feedspiders.timers")]?.size ?? 0];
}"""

# Whether a spinner, a skeleton or a word such as "Loading" shows that more is to come.
SHOWS_PLACEHOLDER = r"""() => {
  const marked = "[aria-busy=true], [class*=spinner i], [class*=skeleton i], [class*=loading i]:not(img, html, body)";
  const isShown = element => element.offsetHeight > 0 && getComputedStyle(element).visibility === "visible";
  const word = /^[ \t]*(loading|please wait|wird geladen|chargement|cargando|caricamento|carregando)\b.{0,20}$/im;
  return [...document.querySelectorAll(marked)].some(isShown) || word.test(document.body?.innerText ?? "");
}"""
