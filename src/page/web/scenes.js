// A thread's call stack, together with the place where it faulted or waits. A warp runs on after a fault, and may
// stand just past its barrier, so the two can be on different lines. The frames of that place then count from -1 down.

/**
 * @typedef {'fault' | 'assert' | 'trap' | 'wait'} MarkKind
 * @typedef {{kind: MarkKind, frames: Json[], own: number | null, instruction: Json}} Mark
 * @typedef {{start: number, length: number, times: number}} Fold
 * @typedef {{frames: Json[], folds: Fold[], mark: Mark | null, markedAt: number, opening: number}} Scene
 *   The mark's lines are those of the stack from frame `markedAt` on; it is -1 when they are apart.
 */

/** @type {Record<MarkKind, {style: string, sign: string, words: string, heading: string}>} */
const MARKINGS = {
  fault: { style: 'raised', sign: '✕', words: 'faulted here', heading: 'Raised in' },
  assert: { style: 'raised', sign: '✕', words: 'the assertion failed here', heading: 'Failed in' },
  trap: { style: 'raised', sign: '✕', words: 'trapped here', heading: 'Trapped in' },
  wait: { style: 'waits', sign: '◆', words: 'waits here', heading: 'Waits in' },
};
const NEAR_FRAMES = 64;

/** Undefined when there is none of that number. @param {Scene} scene @param {number} number @returns {Json} */
function frameIn(scene, number) {
  return number >= 0 ? scene.frames[number] : ((scene.markedAt < 0 && scene.mark?.frames) || [])[-1 - number];
}

/** The same call, as the mark has it and as the stack numbers it; -1 for none. @param {Scene} scene @param {number} number */
function counterparts(scene, number) {
  /** @type {(Json | undefined)[]} */
  const chain = scene.mark?.frames ?? [];
  // When all of the mark is library code, the user's call to it stands for it.
  const isCaller =
    number === scene.opening &&
    number >= 0 &&
    scene.mark?.own === null &&
    scene.frames.slice(0, number).some((frame) => frame.function === chain.at(-1)?.function);
  if (isCaller) return { marked: scene.frames[number], stop: number };
  if (scene.markedAt >= 0) return { marked: chain[number - scene.markedAt], stop: number };
  const name = frameIn(scene, number).function;
  const innermost = scene.frames.slice(0, NEAR_FRAMES).findIndex((frame) => frame.function === name);
  if (number < 0) return { marked: chain[-1 - number], stop: innermost };
  return { marked: number === innermost ? chain.find((frame) => frame?.function === name) : undefined, stop: number };
}

/** The frame of another thread that is the same function. @param {Scene} from @param {number} number @param {Scene} to */
function likeFrame(from, number, to) {
  const name = frameIn(from, number).function;
  const fromOutside = number < 0 ? number : number + to.frames.length - from.frames.length;
  return [fromOutside, number, to.frames.findIndex((frame) => frame.function === name)].find(
    (candidate) => frameIn(to, candidate)?.function === name,
  );
}

/** @param {Json[]} frames @param {Mark} mark */
function findMark(frames, mark) {
  // Without lines, only a fault's own instruction is worth a row beside the stack's.
  /** @param {Json} a @param {Json | undefined} b */
  const isAlike = (a, b) =>
    a.function === b?.function && (a.position === b?.position || (!a.line && mark.kind !== 'fault'));
  const reach = mark.kind === 'assert' || mark.kind === 'trap' ? NEAR_FRAMES : 1;
  return frames.slice(0, reach).findIndex((_, at) => mark.frames.every((frame, i) => isAlike(frame, frames[at + i])));
}

class Scenes {
  /** @param {Json} layout @param {Json[]} frames @param {Json[]} faults */
  constructor(layout, frames, faults) {
    this.layout = layout;
    this.faults = faults;
    this.frames = frames.map((frame, number) => ({ ...frame, number }));
    /** @type {Map<string, Scene>} */
    this.made = new Map();
  }

  /** @param {(number | number[])[]} items as page/stacks.h has them */
  unfold(items) {
    /** @type {Json[]} */
    const frames = [];
    /** @type {Fold[]} */
    const folds = [];
    for (const item of items) {
      const [times, ...cycle] = Array.isArray(item) ? item : [1, item];
      if (times > 1) folds.push({ start: frames.length, length: cycle.length, times });
      for (let i = 0; i < times * cycle.length; i++) frames.push(this.frames[cycle[i % cycle.length]]);
    }
    return { frames, folds };
  }

  /** The stack is -1 for a fault whose warp has exited. @param {{stack: number, fault: number, mark: number}} cohort */
  of({ stack, fault, mark }) {
    const key = `${stack} ${fault} ${mark}`;
    const scene = this.made.get(key) ?? this.make(this.layout.stacks[stack], fault, mark);
    this.made.set(key, scene);
    return scene;
  }

  /** @param {Json | undefined} stack @param {number} fault @param {number} waitMark @returns {Scene} */
  make(stack, fault, waitMark) {
    const { frames, folds } = this.unfold(stack?.frames ?? []);
    const place = this.layout.marks[fault < 0 ? waitMark : this.layout.fault_marks[fault] - 1];
    /** @type {Mark | null} */
    const mark = place
      ? {
          kind: fault < 0 ? 'wait' : this.faults[fault].kind,
          frames: this.unfold(place.frames).frames,
          own: place.own,
          instruction: this.frames[place.instruction],
        }
      : null;
    const markedAt = mark ? findMark(frames, mark) : -1;
    const innermost = Math.max(
      frames.findIndex((frame) => frame.offset !== null),
      0,
    );
    const opening =
      !mark || markedAt >= 0 ? (stack?.own ?? innermost) : mark.own === null ? (stack?.own ?? -1) : -1 - mark.own;
    return { frames, folds, mark, markedAt, opening };
  }
}
