// The picker's dialog. The frame says which element was picked, and the server works out the selectors.

import { post } from "./form.js";
import { choiceCount, choose, greyValues, selectorsInUse, undo } from "./selectors.js";

const PROMPTS = {
  title: "Click the title of one item.",
  link: "Click the link of an item.",
  description: "Click an item's description, if it has one.",
  date: "Click an item's date, if it has one.",
  "leave-out": "Click an item that does not belong in the feed.",
};
// A title nearly always brings its link along.
const NEXT = { title: "description", link: "description", description: "date", date: "date", "leave-out": "leave-out" };

const dialog = document.getElementById("picker");
const status = document.getElementById("picker-status");
const offerButton = document.getElementById("offer");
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
  offerButton.hidden = true;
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
    // A list that only loses an item keeps what was detected for it.
    const kept = field === "leave-out" ? greyValues() : {};
    choose({ ...kept, ...picked.selectors });
    const isAboutItems = "item_selector" in picked.selectors;
    if (isAboutItems) showOffer(picked.offer, kept, NEXT[field]);
    const found = isAboutItems ? counted(picked.marks.item, "item") : counted(picked.marks[field], field);
    if (field === "date") status.textContent = `${found} marked. Press Done to see the feed.`;
    else prompt(NEXT[field], `${found} marked.`);
  }
}

const counted = ({ length }, noun) => `${length} ${noun}${length === 1 ? "" : "s"}`;

function showOffer(offer, kept, nextField) {
  offerButton.hidden = !offer;
  offerButton.textContent = offer?.label ?? "";
  offerButton.onclick = () => change(() => choose({ ...kept, ...offer.selectors }), nextField);
}

function change(step, field) {
  offerButton.hidden = true;
  frame.focus();
  inTurn(() => {
    step();
    prompt(field);
    return ask();
  });
}

dialog.addEventListener("change", () => prompt(fields.value));
dialog.querySelector("[data-undo]").addEventListener("click", () => change(undo, fields.value === "leave-out" ? "leave-out" : "title"));
document.getElementById("cancel-picker").addEventListener("click", () => dialog.close());
dialog.addEventListener("close", () => dialog.returnValue === "done" || inTurn(() => undo(choicesBefore)));

addEventListener("message", ({ source, data }) => {
  if (source !== frame.contentWindow) return;
  if (data.ready) frame.focus();
  if (data.ready || data.picked) inTurn(() => ask(data.picked));
  if (data.reading) {
    const isLeaving = fields.value === "leave-out";
    status.textContent = isLeaving ? `Enter leaves out “${data.reading}”.` : `Enter picks “${data.reading}” as the ${fields.value}.`;
  }
  if ("field" in data) prompt(fields[data.field].value);
  if (data.close) dialog.close();
});
