// The picker's dialog. The frame says which element was picked, and the server works out the selectors.

import { post, selectorsInUse, setSelectors } from "./fields.js";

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
const fields = dialog.querySelector("form").elements.field;
let frame = dialog.querySelector("iframe");
let address;
// Each pick builds on the selectors of the one before.
let queue = Promise.resolve();

export function openPicker(path) {
  address = path;
  // A new frame, unlike a new address in the old one, adds nothing to the browser's history.
  const fresh = Object.assign(frame.cloneNode(), { src: location.origin + path });
  frame.replaceWith(fresh);
  frame = fresh;
  choose("title");
  dialog.showModal();
}

function choose(field, before = "") {
  fields.value = field;
  status.textContent = `${before} ${PROMPTS[field]}`;
}

async function ask(node = "") {
  const field = fields.value;
  const picked = await post(address, { ...selectorsInUse(), field, node }).catch(error => ({
    problem: `The service did not take the click (${error.message}).`,
  }));
  if (picked.marks) frame.contentWindow.postMessage(picked.marks, "*");
  if (picked.problem) {
    status.textContent = picked.problem;
  } else if (node) {
    setSelectors(picked.selectors);
    const found = `${picked.marks[field].length} ${field === "title" ? "items" : `${field}s`} marked.`;
    if (field === "date") status.textContent = `${found} Press Done to see the feed.`;
    else choose(NEXT[field], found);
  }
}

dialog.addEventListener("change", () => choose(fields.value));

addEventListener("message", ({ source, data }) => {
  if (source !== frame.contentWindow) return;
  if (data.ready) frame.focus();
  if (data.ready || data.picked) queue = queue.then(() => ask(data.picked));
  if (data.reading) status.textContent = `Enter picks “${data.reading}” as the ${fields.value}.`;
  if ("field" in data) choose(fields[data.field].value);
  if (data.close) dialog.close();
});
