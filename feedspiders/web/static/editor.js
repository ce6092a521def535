// The editor's page: saving, the test message, and links to fields.

import { editedKeys, forgetDraft } from "./draft.js";
import { form, goTo, keys, post, showProblems } from "./form.js";
import { refresh } from "./preview.js";
import { typedValue, undo } from "./selectors.js";

const saveButton = document.getElementById("save");
const doubt = document.getElementById("doubt");
const changesItems = key => !form.querySelector(`[data-no-content] [name="${key}"]`);

function showWork(label) {
  saveButton.textContent = label ?? "Save feed";
  saveButton.ariaDisabled = Boolean(label);
}

function save() {
  forgetDraft();
  doubt.hidden = true;
  showWork("Saving…");
  form.submit();
}

// A definition that may not give what it asks for is saved only after a question.
form.addEventListener("submit", async event => {
  event.preventDefault();
  if (saveButton.ariaDisabled === "true") return;
  if (form.elements.option) return save();
  const edited = editedKeys(), focused = document.activeElement.name ?? "";
  if (!("isNew" in form.dataset) && !edited.some(changesItems)) return save();
  showWork("Checking…");
  const answer = await refresh();
  showWork();
  if (!answer) return;
  const [wrong] = Object.keys(answer.problems);
  if (wrong !== undefined) return wrong ? goTo(wrong) : scrollTo(0, 0);
  // Enter in a selector may come halfway through typing it, when it matches the wrong things.
  const isTyping = focused.endsWith("_selector") && edited.includes(focused) && typedValue(focused);
  const question = answer.question || (isTyping && document.getElementById("half-typed").innerHTML);
  if (!question) return save();
  doubt.innerHTML = question;
  doubt.hidden = false;
  doubt.querySelector(":checked")?.focus();
});

doubt.addEventListener("click", ({ target }) => "save" in target.dataset && save());
for (const type of ["input", "choice"]) {
  form.addEventListener(type, ({ target }) => doubt.contains(target) || Object.assign(doubt, { hidden: true, innerHTML: "" }));
}
addEventListener("pageshow", () => showWork());

form.querySelector("[data-undo]")?.addEventListener("click", ({ target }) => {
  undo();
  if (target.hidden) document.getElementById("open-picker").focus();
});

document.getElementById("send-test").addEventListener("click", async () => {
  const deliveries = document.getElementById("deliveries");
  deliveries.textContent = "Sending…";
  try {
    const answer = await post(`${form.dataset.base}/notify`, new FormData(form));
    showProblems(answer.problems);
    deliveries.innerHTML = answer.html;
  } catch (error) {
    deliveries.textContent = `The service did not send it (${error.message}).`;
  }
});

// Messages link to the fields that they name, which may be folded away.
form.addEventListener("click", event => {
  const key = event.target.closest("a[href^='#']")?.hash.slice(1);
  if (!key) return;
  event.preventDefault();
  goTo(key);
});
if (keys.includes(location.hash.slice(1))) goTo(location.hash.slice(1));
