// Detected values and chosen lists. A detected value is a grey placeholder, so it is not saved unless it is changed.

import { form, keys, setValue, unfold, valueOf } from "./form.js";

const FIELD_SELECTORS = ["title", "link", "desc", "date", "image", "author"].map(field => `${field}_selector`);
const SELECTORS = ["item_selector", ...FIELD_SELECTORS].filter(key => keys.includes(key));
// What only a list can have, and what only a watched page can.
const OF_A_LIST = [...SELECTORS, "next_selector"];
const OF_A_WATCH = ["source", "watch_selector", "appears", "disappears", "while_present", "while_absent", "changes", "min_change"];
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
  const ofItems = SELECTORS.map(key => [key, form.elements[key].value || form.elements[key].placeholder]);
  const ofPage = ["next_selector", "watch_selector", "remove_selector"].map(key => [key, valueOf(key)]);
  return Object.fromEntries([...ofItems, ...ofPage]);
}

// A watched part is read as a price only if some key asks about the price.
export function priceValues() {
  const isAsked = /drop|rise|restock|sellout/.test(valueOf("changes")) || valueOf("min_change") || valueOf("below") || valueOf("above");
  return isAsked ? {} : { changes: "drop\nrise\nrestock\nsellout" };
}

// What the fields held before each choice, for undoing it.
const earlier = [];
let undone;

export const choiceCount = () => earlier.length;

// What the picker was picking at the click that was just undone.
export const undoneField = () => undone;

// The keys that a choice would be at odds with. A list brings its own selectors, in place of all the present ones.
function replacedBy(values) {
  if (values.source === "text") return OF_A_LIST;
  if (!("item_selector" in values)) return [];
  const isAboutTheList = valueOf("watch_fields") || typedValue("item_selector");
  return [...SELECTORS, "json_selector", ...(isAboutTheList ? ["source"] : OF_A_WATCH)];
}

// Takes what a click stands for. `field` is what the picker was picking.
export function choose(values, field) {
  const cleared = replacedBy(values).filter(key => field !== "leave-out" || key in values);
  const changes = { ...Object.fromEntries(cleared.map(key => [key, ""])), ...withExtraFields(values) };
  earlier.push({ values: Object.fromEntries(Object.keys(changes).map(key => [key, typedValue(key)])), carried, field });
  undone = undefined;
  if ("item_selector" in changes) {
    carried = new Map();
    for (const key of SELECTORS) form.elements[key].placeholder = "";
  }
  for (const key of ["source", "allow_empty", "next_selector"].filter(key => values[key])) unfold(key);
  apply(changes);
}

export function undo(count = earlier.length - 1, isCorrection = true) {
  const steps = earlier.splice(count).reverse();
  if (!steps.length) return;
  carried = steps.at(-1).carried;
  undone = isCorrection ? steps.at(-1).field : undefined;
  apply(Object.assign({}, ...steps.map(step => step.values)));
}

function apply(values) {
  lent.clear();
  for (const [key, text] of Object.entries(values)) setValue(key, text);
  form.querySelector("[data-undo]").hidden = !earlier.length;
  form.dispatchEvent(new Event("choice"));
}

// "fields.price" is the line "price = ..." of the extra fields.
function withExtraFields(values) {
  const extras = Object.keys(values).filter(key => key.startsWith("fields.")).map(key => key.slice("fields.".length));
  if (!extras.length) return values;
  const others = valueOf("fields").split("\n").filter(line => line && !extras.includes(line.split("=")[0].trim()));
  return { ...values, fields: [...others, ...extras.map(name => `${name} = ${values[`fields.${name}`]}`)].join("\n") };
}
