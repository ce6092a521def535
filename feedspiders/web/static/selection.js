// Selecting feeds on the dashboard, by mouse or by keyboard.

const form = document.querySelector(".selection");
const PLACE = "selection";
const boxes = () => [...form.querySelectorAll("[name=site]")];
const everything = () => form.elements.all;
const actions = [...form.querySelectorAll(".for-selected > button")];

function showCount() {
  const ticked = boxes().filter(box => box.checked).length, all = everything();
  if (all) all.indeterminate = ticked > 0 && !all.checked;
  document.getElementById("selected-count").textContent = `${all?.checked ? all.dataset.count : ticked} selected`;
}

// The box that was ticked last. Tab leads from it through the actions, and then back to its row.
let origin, isOnDetour = false;

form.addEventListener("change", ({ target }) => {
  if (target.type !== "checkbox") return;
  if (target === everything()) for (const box of boxes()) box.checked = target.checked;
  else if (!target.checked) everything().checked = false;
  origin = target.id;
  showCount();
});

form.addEventListener("keydown", event => {
  const { key, shiftKey, target } = event;
  const goTo = control => (event.preventDefault(), control?.focus());
  if (target.type === "checkbox") {
    const stops = [everything(), ...boxes()], step = { ArrowDown: 1, ArrowUp: -1 }[key];
    const leadsToActions = key === "Enter" || (key === "Tab" && !shiftKey && target.id === origin);
    isOnDetour = leadsToActions && stops.some(box => box.checked);
    if (step) goTo(stops[stops.indexOf(target) + step]);
    else if (isOnDetour) goTo(actions[0]);
    else if (key === "Enter") event.preventDefault();
  } else if (key === "Enter" && target.name === "tag_name") {
    event.preventDefault();
    form.requestSubmit(document.getElementById("add-tag"));
  } else if (isOnDetour && key === "Tab" && target === actions.at(shiftKey ? 0 : -1)) {
    isOnDetour = false;
    document.getElementById(origin)?.focus();
    if (shiftKey) event.preventDefault();
  }
});

// The ticks outlast an action, so that another can follow.
form.addEventListener("submit", () => {
  sessionStorage.setItem(PLACE, JSON.stringify([...form.querySelectorAll(":checked")].map(box => box.id)));
});
const kept = JSON.parse(sessionStorage.getItem(PLACE) ?? "[]");
sessionStorage.removeItem(PLACE);
if (new URLSearchParams(location.search).has("done")) {
  for (const box of form.querySelectorAll("[type=checkbox]")) box.checked = kept.includes(box.id);
}

function catchUp() {
  if (everything()?.checked) for (const box of boxes()) box.checked = true;
  showCount();
}

form.addEventListener("renewed", catchUp);
catchUp();
