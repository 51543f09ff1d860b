/** The design form: adding and removing questions, and not opening a study with unsaved edits. */

const form = document.querySelector("#design");
const questions = document.querySelector("#questions");
const unsaved = document.querySelector("#unsaved");

/** Preview, pilot and open all act on the saved design, and would drop what is typed here. */
function markUnsaved() {
  unsaved.hidden = false;
  for (const button of document.querySelectorAll("aside button")) {
    button.disabled = true;
    button.title = "Save the design first";
  }
}

form.addEventListener("input", markUnsaved);
if (unsaved && !unsaved.hidden) markUnsaved();

/** @param {HTMLInputElement | HTMLTextAreaElement | HTMLSelectElement} control */
function isEdited(control) {
  if (control.type === "checkbox") return control.checked !== control.defaultChecked;
  if (control.options) return [...control.options].some((o) => o.defaultSelected && !o.selected);
  return control.value !== control.defaultValue;
}

// After Back, a browser puts earlier text in the fields again, with no input event.
addEventListener("pageshow", () => {
  setTimeout(() => {
    if (unsaved && [...form.querySelectorAll("[name]")].some(isEdited)) markUnsaved();
  });
});

document.querySelector("#add-question").addEventListener("click", () => {
  questions.append(document.querySelector("#new-question").content.cloneNode(true));
  questions.lastElementChild.querySelector("input").focus();
  markUnsaved();
});

questions.addEventListener("click", (event) => {
  if (!event.target.matches("[data-remove]")) return;
  event.target.closest(".question").remove();
  document.querySelector("#add-question").focus();
  markUnsaved();
});
