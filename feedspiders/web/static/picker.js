// The picker's dialog. The frame says which element was picked, and the server works out the selectors.

import { post } from "./form.js";
import { choiceCount, choose, greyValues, priceValues, selectorsInUse, undo, undoneField } from "./selectors.js";

const PROMPTS = {
  title: "Click the title of one item.",
  link: "Click the link of an item.",
  description: "Click an item's description, if it has one.",
  date: "Click an item's date, if it has one.",
  "leave-out": "Click an item that does not belong, or its label, such as “Sponsored”.",
  next: "Click the link that leads to older items.",
  watch: "Click a part to watch. A second click takes it back.",
  price: "Click the price.",
  skip: "Click a part whose changes do not matter.",
};
// A title nearly always brings its link along.
const NEXT = { title: "description", link: "description", description: "date" };
// After one of these there may be nothing more to pick.
const LAST = ["date", "next", "price"];

const dialog = document.getElementById("picker");
const status = document.getElementById("picker-status");
const offers = document.getElementById("offers");
const undoButton = dialog.querySelector("[data-undo]");
const fields = dialog.querySelector("form").elements.field;
let frame = dialog.querySelector("iframe");
let address, choicesBefore, detectedBefore;
// The clicks since the dialog was opened, each with what else it may have meant.
let steps = [];
// Each step builds on the selectors of the one before.
let queue = Promise.resolve();
const inTurn = step => (queue = queue.then(step));

const groupOf = field => [...fields].find(radio => radio.value === field).closest("fieldset");

// With `resumes`, it starts at the field of a click that was just undone.
export function openPicker(path, field, resumes) {
  [address, choicesBefore, detectedBefore, steps] = [path, choiceCount(), selectorsInUse(), []];
  // A new frame, unlike a new address in the old one, adds nothing to the browser's history.
  const fresh = Object.assign(frame.cloneNode(), { src: location.origin + path });
  frame.replaceWith(fresh);
  frame = fresh;
  const first = (resumes && undoneField()) || field;
  for (const group of dialog.querySelectorAll("fieldset")) group.hidden = group !== groupOf(first);
  fields.value = first;
  status.textContent = "Opening the page…";
  showSteps();
  dialog.returnValue = "";
  dialog.showModal();
}

function prompt(field, before = "") {
  fields.value = field;
  status.textContent = `${before} ${PROMPTS[field]}`;
}

// Without a node, it only marks what the selectors match.
async function ask(click = {}) {
  const selectors = steps.length ? selectorsInUse() : detectedBefore;
  const picked = await post(address, { ...selectors, field: fields.value, ...click }).catch(error => ({
    message: `The service did not take the click (${error.message}).`,
  }));
  if (picked.marks) frame.contentWindow.postMessage(picked.marks, "*");
  if (picked.message) status.textContent = picked.message;
  return picked;
}

async function take(click) {
  const { field } = click, { message, selectors, note, offer } = await ask(click);
  if (message) return;
  // A list that only loses an item keeps what was detected for it.
  const more = field === "leave-out" ? greyValues() : field === "price" ? priceValues() : {};
  choose({ ...more, ...selectors }, field);
  steps.push({ field, offer });
  showSteps();
  if (LAST.includes(field)) status.textContent = `${note} Press Done to see the feed.`;
  else prompt(click.is_offer ? fields.value : (NEXT[field] ?? field), note);
}

function takeBack() {
  undo();
  return steps.pop().field;
}

// A list can still be widened after its fields were picked. Any other offer stands in for the last click.
function showSteps() {
  const open = new Set([steps.findLast(step => step.field === "title"), steps.at(-1)]);
  offers.replaceChildren(...[...open].filter(step => step?.offer).map(offerButton));
  undoButton.hidden = !steps.length;
}

function offerButton({ field, offer }) {
  const onclick = () => byButton(() => {
    if (field === "leave-out") takeBack();
    return take({ field, node: offer.node, is_offer: 1 });
  });
  return Object.assign(document.createElement("button"), { type: "button", textContent: offer.label, onclick });
}

function byButton(step) {
  offers.replaceChildren();
  frame.focus();
  inTurn(step).then(showSteps);
}

undoButton.addEventListener("click", () => byButton(() => steps.length && (prompt(takeBack()), ask())));
dialog.addEventListener("change", () => prompt(fields.value));
document.getElementById("cancel-picker").addEventListener("click", () => dialog.close());
dialog.addEventListener("close", () => dialog.returnValue === "done" || inTurn(() => undo(choicesBefore, false)));

addEventListener("message", ({ source, data }) => {
  if (source !== frame.contentWindow) return;
  if (data.ready) {
    frame.focus();
    prompt(fields.value);
    inTurn(() => ask());
  }
  if (data.picked) inTurn(() => take({ field: fields.value, node: data.picked }));
  if (data.reading) status.textContent = `Enter picks “${data.reading}”.`;
  const numbered = groupOf(fields.value).elements[data.field];
  if (numbered) prompt(numbered.value);
  if (data.close) dialog.close();
});
