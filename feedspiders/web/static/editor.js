// The live preview.

import { SELECTORS, form, post, setSelectors, showDetected, showProblems } from "./fields.js";
import { openPicker } from "./picker.js";

// Each address is fetched, so one that is being typed waits longer than a selector does.
const SELECTOR_PAUSE_MS = 200, URL_PAUSE_MS = 1200;

const preview = document.getElementById("preview");
const blank = preview.innerHTML;
const progress = document.getElementById("progress");
const pickerButton = document.getElementById("open-picker");
let timer, picker, newest = 0;

async function refresh({ afresh = false, keepProblems = false } = {}) {
  clearTimeout(timer);
  const turn = ++newest;
  const values = new FormData(form);
  if (afresh) values.set("afresh", "1");
  preview.setAttribute("aria-busy", "true");
  progress.textContent = "Reading the page…";
  const answer = await post(form.dataset.preview, values).catch(error => ({
    problems: { "": `The service gave no preview (${error.message}). Check that it runs, and press Preview.` },
  }));
  if (turn !== newest) return;
  preview.removeAttribute("aria-busy");
  preview.classList.toggle("outdated", !answer.html);
  progress.textContent = answer.html ? "" : answer.problems[""] ? "See the message at the top" : "Correct the marked fields";
  if (!keepProblems) showProblems(answer.problems);
  if (!answer.html) return;
  preview.innerHTML = answer.html;
  announce(preview.querySelector("[data-summary]").textContent);
  showDetected(answer.detected);
  picker = answer.picker;
  pickerButton.disabled = !picker;
}

function announce(text) {
  progress.replaceChildren(Object.assign(document.createElement("span"), { className: "unseen", textContent: text }));
}

function clearPreview() {
  newest++;
  preview.removeAttribute("aria-busy");
  preview.classList.remove("outdated");
  preview.innerHTML = blank;
  progress.textContent = "";
  showDetected({});
}

function refreshAfter(pause, options) {
  clearTimeout(timer);
  if (form.elements.url.value.trim()) timer = setTimeout(refresh, pause, options);
  else clearPreview();
}

form.addEventListener("input", ({ target, inputType }) => {
  if (target.name !== "url") return refreshAfter(SELECTOR_PAUSE_MS);
  pickerButton.disabled = true;
  refreshAfter(["insertFromPaste", "insertFromDrop"].includes(inputType) ? 0 : URL_PAUSE_MS, { afresh: true });
});
form.addEventListener("selectors", () => refresh());

form.elements.url.addEventListener("keydown", event => {
  if (event.key !== "Enter") return;
  event.preventDefault();
  refresh({ afresh: true });
});
document.getElementById("fetch").addEventListener("click", () => refresh({ afresh: true }));
pickerButton.addEventListener("click", () => openPicker(picker));

preview.addEventListener("click", ({ target }) => {
  const other = target.closest("[data-selectors]");
  if (!other) return;
  setSelectors({ ...Object.fromEntries(SELECTORS.map(key => [key, ""])), ...JSON.parse(other.dataset.selectors) });
  pickerButton.focus();
});

if ("startsAtOnce" in form.dataset && form.elements.url.value) {
  refresh({ afresh: true, keepProblems: Boolean(document.querySelector(".problem:not(:empty)")) });
}
