"""Screens of every shape, and what must show on each. $SCREENSHOTS names a folder for pictures."""

import os
from pathlib import Path

# In CSS pixels, so 1280x720 at 200% zoom is 640x360.
TOUCH = [(360, 560), (360, 640), (390, 844), (640, 360), (844, 340), (820, 1180), (1024, 768)]
MOUSE = [(320, 512), (640, 360), (960, 540), (1024, 768), (1280, 720), (1280, 800), (2560, 1440)]
KEYBOARD_UP = [(360, 300), (360, 380), (390, 480), (640, 160), (844, 190), (1024, 380)]

FAULTS = """([selectors, smallestField]) => {
  const faults = [];
  const { width, height, offsetTop } = visualViewport;
  for (const selector of selectors) {
    const node = document.querySelector(selector);
    const box = node.getBoundingClientRect();
    const inside = box.left > -1 && box.right < width + 1
      && box.top > offsetTop - 1 && box.bottom < offsetTop + height + 1;
    // Anything that scrolls, clips or lies on top leaves another element at these points.
    const covered = [0.2, 0.8].some((share) => {
      const y = box.top + box.height * share;
      return !node.contains(document.elementFromPoint(box.left + box.width / 2, y));
    });
    if (!box.width || !inside || covered) faults.push(`${selector} is not in view`);
  }
  const play = document.querySelector(".play");
  for (const node of [document.documentElement, play, document.querySelector(".play-console")]) {
    const name = node?.className || "the page";
    if (node?.scrollWidth > node?.clientWidth + 1) faults.push(`${name} scrolls sideways`);
    if (play && node.scrollHeight > node.clientHeight + 1) faults.push(`${name} scrolls`);
  }
  const field = document.querySelector(".play-field")?.getBoundingClientRect().width;
  if (field < smallestField * Math.min(width, height)) faults.push(`the field is ${field} wide`);
  return faults;
}"""
SETTLED = """([width, height]) => new Promise(function look(done) {
  const fits = Math.abs(visualViewport.height - height) < 1 || !document.querySelector(".play");
  requestAnimationFrame(() => fits ? requestAnimationFrame(done) : look(done));
})"""


def faults_on(page, sizes, name, selectors=(), smallest_field=0.55):
    """`smallest_field` is a share of the screen's shorter side."""
    faults = []
    for width, height in sizes:
        page.set_viewport_size({"width": width, "height": height})
        page.evaluate(SETTLED, [width, height])
        found = page.evaluate(FAULTS, [list(selectors), smallest_field])
        faults += [f"{name} at {width}x{height}: {fault}" for fault in found]
        if folder := os.environ.get("SCREENSHOTS"):
            page.screenshot(path=Path(folder, f"{name}-{width}x{height}.png"), scale="css")
    print(*faults, sep="\n")  # pytest would cut the list short
    return faults
