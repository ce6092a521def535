// The picker's dialog. The frame says which element was picked, and the server works out the selectors.

import { post } from "./form.js";
import { choiceCount, choose, selectorsInUse, undo } from "./selectors.js";

const PROMPTS = {
  title: "Click the title of one item.",
  link: "Click the link of an item.",
  description: "Click an item's description, if it has one.",
  date: "Click an item's date, if it has one.",
};
// A title nearly always brings its link along.
const NEXT = { title: "description", link: "description", description: "date", date: "date" };

const dialog = document.getElementById("picker");
const status = document.getElementById("picker-status");
const widenButton = document.getElementById("widen");
const fields = dialog.querySelector("form").elements.field;
let frame = dialog.querySelector("iframe");
let address, choicesBefore, detectedBefore;
// Each step builds on the selectors of the one before.
let queue = Promise.resolve();
const inTurn = step => (queue = queue.then(step));

export function openPicker(path) {
  [address, choicesBefore, detectedBefore] = [path, choiceCount(), selectorsInUse()];
  // A new frame, unlike a new address in the old one, adds nothing to the browser's history.
  const fresh = Object.assign(frame.cloneNode(), { src: location.origin + path });
  frame.replaceWith(fresh);
  frame = fresh;
  prompt("title");
  widenButton.hidden = true;
  dialog.returnValue = "";
  dialog.showModal();
}

function prompt(field, before = "") {
  fields.value = field;
  status.textContent = `${before} ${PROMPTS[field]}`;
}

// Without a node, it only marks what the selectors match.
async function ask(node = "") {
  const field = fields.value;
  const selectors = choiceCount() === choicesBefore ? detectedBefore : selectorsInUse();
  const picked = await post(address, { ...selectors, field, node }).catch(error => ({
    message: `The service did not take the click (${error.message}).`,
  }));
  if (picked.marks) frame.contentWindow.postMessage(picked.marks, "*");
  if (picked.message) {
    status.textContent = picked.message;
  } else if (node) {
    choose(picked.selectors);
    if (field === "title") offer(picked.wider);
    const found = `${picked.marks[field].length} ${field === "title" ? "items" : `${field}s`} marked.`;
    if (field === "date") status.textContent = `${found} Press Done to see the feed.`;
    else prompt(NEXT[field], found);
  }
}

function offer(wider) {
  widenButton.hidden = !wider;
  widenButton.textContent = `Take all ${wider?.count} like these`;
  widenButton.onclick = () => change(() => choose(wider.selectors), "description");
}

function change(step, field) {
  widenButton.hidden = true;
  frame.focus();
  inTurn(() => {
    step();
    prompt(field);
    return ask();
  });
}

dialog.addEventListener("change", () => prompt(fields.value));
dialog.querySelector("[data-undo]").addEventListener("click", () => change(undo, "title"));
document.getElementById("cancel-picker").addEventListener("click", () => dialog.close());
dialog.addEventListener("close", () => dialog.returnValue === "done" || inTurn(() => undo(choicesBefore)));

addEventListener("message", ({ source, data }) => {
  if (source !== frame.contentWindow) return;
  if (data.ready) frame.focus();
  if (data.ready || data.picked) inTurn(() => ask(data.picked));
  if (data.reading) status.textContent = `Enter picks “${data.reading}” as the ${fields.value}.`;
  if ("field" in data) prompt(fields[data.field].value);
  if (data.close) dialog.close();
});
