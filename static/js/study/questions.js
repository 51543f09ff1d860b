/** Adds what plain HTML lacks: a slider with no starting value, and "prefer not to say" alone. */

import "./drafts.js";

/**
 * The number field is what the form sends, so an untouched slider is no answer.
 * @param {HTMLInputElement} number
 */
function addSlider(number) {
  const slider = document.createElement("input");
  Object.assign(slider, { type: "range", min: number.min, max: number.max, step: number.step });
  slider.setAttribute("aria-labelledby", `${number.id}.label`);
  slider.setAttribute("aria-describedby", `${number.id}.rule`);
  number.before(slider);
  number.placeholder = "–";

  function show() {
    const unset = number.value === "";
    slider.classList.toggle("unset", unset);
    slider.ariaValueText = unset ? number.placeholder : null;
    if (!unset) slider.value = number.value;
  }

  // A click on the very middle changes nothing, and so gives no input event.
  for (const name of ["input", "click"]) {
    slider.addEventListener(name, () => {
      number.value = slider.value;
      number.dispatchEvent(new Event("input", { bubbles: true }));
    });
  }
  number.form.addEventListener("input", show);
  show();
}

/** @param {HTMLInputElement} decline */
function keepAlone(decline) {
  const others = [...decline.form.elements].filter(
    (field) => field.name === decline.name && field !== decline,
  );
  decline.addEventListener("input", () => {
    for (const field of decline.checked ? others : []) {
      if (field.type === "checkbox") field.checked = false;
      else field.value = "";
    }
  });
  for (const field of others) {
    field.addEventListener("input", () => {
      decline.checked = false;
    });
  }
}

document.querySelectorAll(".slider-answer input").forEach(addSlider);
document.querySelectorAll("[data-decline][type=checkbox]").forEach(keepAlone);
