// Detected values and chosen lists. A detected value is a grey placeholder, so it is not saved unless it is changed.

import { form, keys, setValue, unfold, valueOf } from "./form.js";

const FIELD_SELECTORS = ["title", "link", "desc", "date", "image", "author"].map(field => `${field}_selector`);
const SELECTORS = ["item_selector", ...FIELD_SELECTORS].filter(key => keys.includes(key));
const detectable = [...SELECTORS, "title", "description", "name"].map(key => form.elements[key]).filter(Boolean);

// A field that has the focus is lent its detected value, as a start for editing.
const lent = new Set();

for (const input of detectable) {
  input.addEventListener("focus", () => {
    if (input.value || !input.placeholder) return;
    input.value = input.placeholder;
    input.select();
    lent.add(input);
  });
  input.addEventListener("input", () => {
    lent.delete(input);
    if (input.name === "item_selector") carryDetected();
  });
  input.addEventListener("blur", () => {
    if (lent.delete(input)) input.value = "";
  });
}

// What the user has typed over is theirs.
form.addEventListener("input", ({ target }) => carried.delete(target.name));

form.addEventListener("formdata", ({ formData }) => {
  for (const input of lent) formData.set(input.name, "");
});

export const typedValue = key => (lent.has(form.elements[key]) ? "" : valueOf(key));

export function showDetected(detected) {
  for (const input of detectable) input.placeholder = detected[input.name] ?? "";
  for (const input of lent) input.value = input.placeholder;
  if (SELECTORS.length && !typedValue("item_selector")) {
    const texts = withExtraFields(detected);
    const grey = [...FIELD_SELECTORS, "source", "fields"].filter(key => texts[key] && !typedValue(key));
    carried = new Map(grey.map(key => [key, texts[key]]));
  }
}

// With a written item selector little else is detected, so the grey selectors are written down along with it.
let carried = new Map();

export const greyValues = () => (typedValue("item_selector") ? {} : Object.fromEntries(carried));

function carryDetected() {
  for (const [key, selector] of carried) setValue(key, valueOf("item_selector") ? selector : "");
}

// Those that find nothing belong to another list. Gives whether there were any.
export function dropCarried(unmatched) {
  const strays = unmatched.map(key => key.split(".")[0]).filter(key => carried.has(key));
  for (const key of strays) setValue(key, "");
  return strays.length > 0;
}

export function selectorsInUse() {
  return Object.fromEntries(SELECTORS.map(key => [key, form.elements[key].value || form.elements[key].placeholder]));
}

// What the fields held before each choice, for undoing it.
const earlier = [];

export const choiceCount = () => earlier.length;

// Takes what a click stands for. A list brings its own selectors, in place of all the present ones.
export function choose(values) {
  const cleared = "item_selector" in values ? Object.fromEntries(SELECTORS.map(key => [key, ""])) : {};
  const changes = { ...cleared, ...withExtraFields(values) };
  earlier.push({ values: Object.fromEntries(Object.keys(changes).map(key => [key, typedValue(key)])), carried });
  carried = new Map();
  if ("item_selector" in values) for (const key of SELECTORS) form.elements[key].placeholder = "";
  for (const key of ["source", "allow_empty"].filter(key => key in values)) unfold(key);
  apply(changes);
}

export function undo(count = earlier.length - 1) {
  const undone = earlier.splice(count).reverse();
  if (!undone.length) return;
  carried = undone.at(-1).carried;
  apply(Object.assign({}, ...undone.map(step => step.values)));
}

function apply(values) {
  lent.clear();
  for (const [key, text] of Object.entries(values)) setValue(key, text);
  for (const button of document.querySelectorAll("[data-undo]")) button.hidden = !earlier.length;
  form.dispatchEvent(new Event("choice"));
}

// "fields.price" is the line "price = ..." of the extra fields.
function withExtraFields(values) {
  const extras = Object.keys(values).filter(key => key.startsWith("fields.")).map(key => key.slice("fields.".length));
  if (!extras.length) return values;
  const others = valueOf("fields").split("\n").filter(line => line && !extras.includes(line.split("=")[0].trim()));
  return { ...values, fields: [...others, ...extras.map(name => `${name} = ${values[`fields.${name}`]}`)].join("\n") };
}
