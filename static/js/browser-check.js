/**
 * Tells someone whose browser cannot run the game, or whose page did not load whole.
 * A classic script in ES5, since the browsers that need it can read nothing newer.
 */

(function () {
  function show(name) {
    document.querySelector('[data-check="' + name + '"]').removeAttribute("hidden");
  }

  function canPlay() {
    var styles = ["selector(:has(a))", "selector(&)", "(container-type: size)", "(height: 1dvh)"];
    try {
      return (
        CSS.supports(styles.join(" and ")) &&
        "toSorted" in Array.prototype &&
        "ariaLabel" in Element.prototype &&
        "showModal" in document.createElement("dialog") &&
        "ResizeObserver" in window &&
        "visualViewport" in window &&
        document.createElement("canvas").getContext("2d") !== null
      );
    } catch (_error) {
      return false;
    }
  }

  if (!canPlay()) {
    show("browser");
    document.documentElement.setAttribute("data-outdated", "");
    var start = document.querySelector("[data-needs-check]");
    if (start) start.disabled = true;
    return;
  }

  // A module is not fetched again after its download fails, so only a reload helps.
  window.addEventListener(
    "error",
    function (event) {
      var starting = document.querySelector(".play:not([data-loaded])");
      if (starting && (event.target === window || event.target.type === "module")) show("loading");
    },
    true
  );
})();
