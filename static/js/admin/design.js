/** The design form: conveniences only. It works without this script. */

const form = document.querySelector("#design");
const unsaved = document.querySelector("#unsaved");

/** Preview, pilot and open all act on the saved design, and would drop what is typed here. */
function markUnsaved() {
  unsaved.hidden = false;
  for (const button of document.querySelectorAll("aside button")) {
    button.disabled = true;
    button.title = "Save the design first";
  }
}

form.addEventListener("input", (event) => {
  if (event.target.type !== "file") markUnsaved();
});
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
    if (unsaved && [...form.querySelectorAll("[name]:not(button)")].some(isEdited)) markUnsaved();
  });
});

/** The ids that each kind of choice is made from, by the names of their fields. */
const ID_FIELDS = {
  conditions: /^conditions\.\d+\.id$/,
  outcomes: /^scales\.\d+\.id$/,
  items: /(questions|items)\.\d+\.id$/,
};

// A renamed condition, scale or item is renamed wherever it can be chosen.
for (const [source, pattern] of Object.entries(ID_FIELDS)) {
  const offered = [...form.querySelectorAll(`[data-source="${source}"] :is(option, input)`)];
  for (const field of form.querySelectorAll('[name$=".id"]')) {
    if (!pattern.test(field.name)) continue;
    const mentions = offered.filter((choice) => choice.value === field.defaultValue.toLowerCase());
    field.addEventListener("input", () => {
      const id = field.value.trim().toLowerCase();
      for (const choice of id ? mentions : []) {
        choice.value = id;
        (choice.matches("option") ? choice : choice.nextElementSibling).textContent = id;
      }
    });
  }
}

const pictures = document.querySelector("#pictures");
pictures.addEventListener("change", () => {
  const bytes = [...pictures.files].reduce((sum, file) => sum + file.size, 0);
  const most = Number(pictures.dataset.mostBytes);
  if (bytes > most) {
    pictures.value = "";
    pictures.setCustomValidity(`Upload at most ${most / 1e6} MB at a time.`);
    pictures.reportValidity();
  } else if (bytes) {
    pictures.setCustomValidity("");
    document.querySelector("#upload").click();
  }
});
pictures.addEventListener("blur", () => pictures.setCustomValidity(""));
