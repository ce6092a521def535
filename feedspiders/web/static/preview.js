// The live preview.

import { keepDraft } from "./draft.js";
import { form, post, showProblems, unfold, valueOf } from "./form.js";
import { openPicker } from "./picker.js";
import { choose, dropCarried, showDetected } from "./selectors.js";

// Each address is fetched, so one that is being typed waits longer than other values do.
const PAUSE_MS = 250, URL_PAUSE_MS = 1200;

const preview = document.getElementById("preview");
const blank = preview.innerHTML;
const progress = document.getElementById("progress");
// The preview's folds that the user opened or closed.
const folds = new Map();
let timer, picker, newest = 0, running = Promise.resolve();

// Gives the service's answer about the form as it is, or nothing if a later refresh has taken over.
export function refresh({ afresh = false, keepProblems = false } = {}) {
  clearTimeout(timer);
  const turn = ++newest;
  preview.setAttribute("aria-busy", "true");
  progress.textContent = "Reading the page…";
  // One question at a time, so that keystrokes do not queue up at the service. A new fetch need not wait.
  running = (afresh ? Promise.resolve() : running).then(async () => {
    if (turn !== newest) return;
    let answer = await ask(afresh);
    if (turn === newest && dropCarried(answer.unmatched ?? [])) {
      keepDraft();
      answer = await ask(false);
    }
    if (turn !== newest) return;
    if (!keepProblems) showProblems(answer.problems);
    show(answer);
    return answer;
  });
  return running;
}

function ask(afresh) {
  const values = new FormData(form);
  if (afresh) values.set("afresh", "1");
  return post(`${form.dataset.base}/preview`, values).catch(error => ({
    problems: { "": `The service gave no preview (${error.message}). Check that it runs, and press Preview.` },
  }));
}

function show(answer) {
  preview.removeAttribute("aria-busy");
  preview.classList.toggle("outdated", !answer.html);
  preview.inert = !answer.html;
  if (!answer.html) {
    progress.textContent = answer.problems[""] ? "See the message at the top" : "Correct the marked fields";
    return;
  }
  preview.innerHTML = answer.html;
  for (const fold of preview.querySelectorAll("details[id]")) fold.open = folds.get(fold.id) ?? fold.open;
  const summary = preview.querySelector("[data-summary]").textContent;
  progress.replaceChildren(Object.assign(document.createElement("span"), { className: "unseen", textContent: summary }));
  showDetected(answer.detected);
  if (answer.is_watch && !form.classList.contains("watch")) unfold("watch_selector");
  form.classList.toggle("watch", answer.is_watch);
  offerPicker(answer.picker);
}

function offerPicker(path) {
  picker = path;
  for (const button of form.querySelectorAll("[data-pick]")) button.disabled = !path;
}

function clear() {
  newest++;
  preview.removeAttribute("aria-busy");
  preview.classList.remove("outdated");
  preview.innerHTML = blank;
  progress.textContent = "";
  showDetected({});
}

const hasSource = () => (valueOf("url") + valueOf("merge")).trim();

function refreshAfter(pause, options) {
  clearTimeout(timer);
  if (hasSource()) timer = setTimeout(refresh, pause, options);
  else clear();
}

form.addEventListener("input", ({ target, inputType }) => {
  if (target.name === "option") return;
  if (target.name !== "url") return refreshAfter(PAUSE_MS);
  offerPicker(null);
  refreshAfter(["insertFromPaste", "insertFromDrop"].includes(inputType) ? 0 : URL_PAUSE_MS, { afresh: true });
});
form.addEventListener("choice", () => refresh());

form.elements.url?.addEventListener("keydown", event => {
  if (event.key !== "Enter") return;
  event.preventDefault();
  refresh({ afresh: true });
});
document.getElementById("fetch")?.addEventListener("click", () => refresh({ afresh: true }));
form.addEventListener("click", ({ target }) => {
  const field = target.dataset.pick;
  if (field !== undefined) openPicker(picker, field || (form.classList.contains("watch") ? "watch" : "title"), !field);
});

preview.addEventListener("click", ({ target }) => {
  if (target.tagName === "SUMMARY") folds.set(target.parentElement.id, !target.parentElement.open);
  const offer = target.closest("[data-values]");
  if (!offer) return;
  choose(JSON.parse(offer.dataset.values));
  // The button is about to go, and the keyboard needs a place.
  form.querySelector("[data-undo]")?.focus({ preventScroll: true });
});

if ("startsAtOnce" in form.dataset && hasSource()) {
  refresh({ afresh: true, keepProblems: Boolean(document.querySelector(".problem:not(:empty)")) });
}
