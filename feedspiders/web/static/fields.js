// The editor's fields. A detected value is a placeholder, so it is not saved unless the user changes it.

export const form = document.getElementById("editor");
export const SELECTORS = ["item_selector", "title_selector", "link_selector", "desc_selector", "date_selector", "image_selector"];

// A field that has the focus is lent its detected value, as a start for editing.
const lent = new Set();
const detectable = [...SELECTORS, "title", "description", "name"].map(key => form.elements[key]).filter(Boolean);

for (const input of detectable) {
  input.addEventListener("focus", () => {
    if (input.value || !input.placeholder) return;
    input.value = input.placeholder;
    input.select();
    lent.add(input);
  });
  input.addEventListener("input", () => lent.delete(input));
  input.addEventListener("blur", () => {
    if (lent.delete(input)) input.value = "";
  });
}

form.addEventListener("formdata", ({ formData }) => {
  for (const input of lent) formData.set(input.name, "");
});

export function showDetected(detected) {
  for (const input of detectable) input.placeholder = detected[input.name] ?? "";
}

export function showProblems(problems) {
  for (const note of document.querySelectorAll(".problem")) {
    const key = note.id.replace("-problem", "");
    note.textContent = problems[key] ?? "";
    form.querySelector(`input[id="${key}"]`)?.setAttribute("aria-invalid", key in problems);
  }
}

export function selectorsInUse() {
  return Object.fromEntries(SELECTORS.map(key => [key, form.elements[key].value || form.elements[key].placeholder]));
}

export function setSelectors(selectors) {
  for (const key of SELECTORS.filter(key => key in selectors)) {
    Object.assign(form.elements[key], { value: selectors[key], placeholder: "" });
  }
  form.dispatchEvent(new Event("selectors"));
}

export async function post(path, values) {
  const response = await fetch(location.origin + path, { method: "POST", body: new URLSearchParams(values) });
  if (!response.ok) throw new Error(`it answered ${response.status}`);
  return response.json();
}
