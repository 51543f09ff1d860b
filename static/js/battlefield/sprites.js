/**
 * The SVG art as bitmaps of the exact size on screen. Each file holds only paths and circles, which
 * are read one by one so that they can be recoloured for the enemy.
 * @import { Point, Unit } from "./types.js"
 * @typedef {{path: Path2D, fill: string, stroke: string, width: number}} Shape
 * @typedef {"plain" | "struck" | "remembered"} Look
 */

import { clamp } from "./grid.js";

export const INK = "#1d2733";
const ART_SIDE = 32;
const PADDING = 1; // room for outlines, in the art's units

// The enemy is dark as well as red, so that the sides differ without colour vision too.
const ENEMY_COLOURS = {
  "#3d86f0": "#e03a2f",
  "#2558b0": "#8c1a1c",
  "#9cc6ff": "#f5734f",
  "#e4ebf2": "#666a78",
  "#97a5b5": "#434653",
  "#e2dccd": "#77727c",
  "#b0a898": "#55515c",
  "#fbf0d6": "#94878a",
  "#b9814a": "#6e4530",
  "#ffc93c": "#b8802a",
  "#e0921b": "#85561a",
};

/** Width and height in cells. More than one, since a cell is too small to read a figure in. */
const SIZES = {
  peasant: 1.45,
  cavalry: 1.8,
  dragon: 2.1,
  guard_tower: 1.9,
  town_hall: 2.4,
  barrack: 1.9,
  blacksmith: 1.8,
  stable: 1.8,
  workshop: 1.8,
  mine: 1.45,
};

const READABLE_CELL_PX = 15;
const MOST_ENLARGED = 1.5;
let enlargement = 1;

/** @param {number} cell CSS pixels to a cell. On a small field, figures outgrow the map's scale. */
export function keepFiguresReadable(cell) {
  enlargement = clamp(READABLE_CELL_PX / cell, 1, MOST_ENLARGED);
}

/** @type {(type: string) => number} */
export const sizeOf = (type) => (SIZES[type] ?? 1.6) * enlargement;

/** How far south of its position a figure's feet are, in cells. */
export const FOOT = 0.45;

/** @type {(type: string, at: Point) => Point} The middle of a figure that stands at a position. */
export const middleOf = (type, at) => ({ x: at.x, y: at.y + FOOT - sizeOf(type) * 0.44 });

/** @type {(type: string) => URL} */
export const artUrl = (type) => new URL(`../../art/${type}.svg`, import.meta.url);

export class Sprites {
  /** @type {Map<string, Shape[]>} */
  #shapes = new Map();
  /** @type {Map<string, HTMLCanvasElement>} */
  #bitmaps = new Map();
  #cell = 1;

  /**
   * @param {string[]} types
   * @returns {Promise<void>}
   */
  async load(types) {
    await Promise.all(
      types.map(async (type) => {
        const response = await fetch(artUrl(type));
        if (!response.ok) throw new Error(`${response.url}: status ${response.status}`);
        this.#shapes.set(type, readShapes(await response.text()));
      }),
    );
  }

  /** @param {number} cell Device pixels to a cell. */
  resize(cell) {
    this.#cell = cell;
    this.#bitmaps.clear();
  }

  /**
   * Draw a figure on whole device pixels, which keeps it sharp.
   * @param {CanvasRenderingContext2D} context Scaled to cells.
   * @param {Pick<Unit, "type" | "owner">} unit
   * @param {Point} middle
   * @param {{look?: Look, facesWest?: boolean, size?: number}} [options]
   */
  draw(context, { type, owner }, middle, options = {}) {
    const { look = "plain", facesWest = false, size = sizeOf(type) } = options;
    const key = `${type} ${owner} ${look} ${facesWest} ${size}`;
    const cell = this.#cell;
    if (!this.#bitmaps.has(key)) {
      const shapes = this.#shapes.get(type);
      if (!shapes) return;
      this.#bitmaps.set(key, paint(shapes, size * cell, owner, look, facesWest));
    }
    const bitmap = this.#bitmaps.get(key);
    const left = Math.round(middle.x * cell - bitmap.width / 2) / cell;
    const top = Math.round(middle.y * cell - bitmap.height / 2) / cell;
    context.drawImage(bitmap, left, top, bitmap.width / cell, bitmap.height / cell);
  }
}

/**
 * @param {string} svg
 * @returns {Shape[]}
 */
function readShapes(svg) {
  const root = new DOMParser().parseFromString(svg, "image/svg+xml").documentElement;
  return [...root.querySelectorAll("path, circle")].map((element) => {
    /** @type {(name: string) => string} */
    const read = (name) => element.getAttribute(name) ?? root.getAttribute(name);
    const path = new Path2D(element.getAttribute("d") ?? undefined);
    if (element.localName === "circle") {
      path.arc(Number(read("cx")), Number(read("cy")), Number(read("r")), 0, 2 * Math.PI);
    }
    return {
      path,
      fill: read("fill"),
      stroke: read("stroke"),
      width: Number(read("stroke-width")),
    };
  });
}

/**
 * @param {Shape[]} shapes
 * @param {number} pixels The figure's side.
 * @param {Unit["owner"]} owner
 * @param {Look} look
 * @param {boolean} facesWest
 * @returns {HTMLCanvasElement}
 */
function paint(shapes, pixels, owner, look, facesWest) {
  const canvas = document.createElement("canvas");
  const scale = pixels / ART_SIDE;
  const side = Math.ceil((ART_SIDE + 2 * PADDING) * scale);
  canvas.width = canvas.height = side;
  const context = canvas.getContext("2d");
  context.setTransform(facesWest ? -scale : scale, 0, 0, scale, side / 2, side / 2);
  context.translate(-ART_SIDE / 2, -ART_SIDE / 2);
  context.lineCap = context.lineJoin = "round";
  const colours = owner === 1 ? ENEMY_COLOURS : {};
  for (const { path, fill, stroke, width } of shapes) {
    if (fill !== "none") {
      context.fillStyle = colours[fill] ?? fill;
      context.fill(path);
    }
    if (stroke !== "none") {
      context.strokeStyle = colours[stroke] ?? stroke;
      context.lineWidth = width;
      context.stroke(path);
    }
  }
  if (look !== "plain") {
    context.resetTransform();
    context.globalCompositeOperation = "source-atop";
    context.fillStyle = look === "struck" ? "rgb(255 240 220 / 50%)" : "rgb(44 58 76 / 55%)";
    context.fillRect(0, 0, side, side);
  }
  return canvas;
}
