/**
 * The shapes that the server sends. docs/live.md describes each field.
 *
 * @import { Order, Rules } from "../battlefield/types.js"
 *
 * @typedef {{kind: "command", id: string, number: number, tick: number, text: string | null,
 *   source: string, recognised: boolean | null, read_back: string[],
 *   not_understood: string[]}} CommandEntry
 * @typedef {{kind: "order", command: number | null, tick: number, text: string,
 *   order: Order, id?: string}} OrderEntry
 * @typedef {{kind: "reply", command: number, tick: number, text: string | null}} ReplyEntry
 * @typedef {{kind: "vote", id: string, command: number, followed: boolean | null}} VoteEntry
 * @typedef {{kind: "result", outcome: string | null, reason: string | null, tick: number,
 *   headline: string, cause: string, tips: string[],
 *   armies: Record<string, number>[] | null}} ResultEntry
 * @typedef {CommandEntry | OrderEntry | ReplyEntry | VoteEntry | ResultEntry} Entry
 * @typedef {{first: number, entries: Entry[], frame?: string | null, holds?: string[],
 *   place?: number, waits?: string[]}} Update
 * @typedef {{id: string | null, code: string, message: string}} Refusal
 * @typedef {{title: string, text: string, command: string, waiting: string, hint: string}} Lesson
 * @typedef {{world: string, manual: boolean, rules: Rules, ticksPerSecond: number,
 *   maxLength: number, abandonSeconds: number, examples: string[], pace: string,
 *   autopilotLimit: number | null, lessons: Lesson[]}} Config `manual`: the player gives the orders.
 *
 * @typedef {object} View One kind of game on the page. Each module in worlds/ exports one.
 * @property {(frame: object, jumped: boolean) => string[]} show Returns what is news in the frame.
 * @property {(order: object) => void} highlight
 * @property {{text?: string, button?: string, slight?: boolean}} opening Before the first command.
 */

export {};
