// One core's documents, as the C files beside this folder write them, and the thread in focus.

/**
 * @typedef {Record<string, any>} Json A record of docs/json.md.
 * @typedef {{device: number, sm: number, grid: number, index: number[], kernel: Json, warps: Warp[]}} Block
 * @typedef {{lanes: number, stack: number, active: boolean, exception: number, group: number}} Cohort
 *   The group is -1 for lanes at fault.
 * @typedef {{number: number, block: Block, slot: number, threads: number | number[][], cohorts: Cohort[]}} Warp
 * @typedef {{warp: Warp, lane: number, cohort: Cohort, index: number[]}} Thread
 */

/** @param {number} core @param {string} name @returns {any} */
function readDocument(core, name) {
  return JSON.parse(document.getElementById(`data-${core}-${name}`)?.textContent ?? 'null');
}

/** @param {Warp} warp @returns {Thread[]} */
function threadsOf(warp) {
  const [width, height] = warp.block.kernel.block_dim;
  return Array.from({ length: 32 }).flatMap((_, lane) => {
    const cohort = warp.cohorts.find((one) => (one.lanes >>> lane) & 1);
    if (!cohort) return [];
    if (typeof warp.threads !== 'number') return [{ warp, lane, cohort, index: warp.threads[lane] }];
    const linear = warp.threads + lane;
    return [
      {
        warp,
        lane,
        cohort,
        index: [linear % width, Math.floor(linear / width) % height, Math.floor(linear / width / height)],
      },
    ];
  });
}

/** @param {number[]} a @param {number[]} b */
const compareIndices = (a, b) => a[2] - b[2] || a[1] - b[1] || a[0] - b[0];
/** @param {Block} block */
const threadsOfBlock = (block) => block.warps.flatMap(threadsOf).sort((a, b) => compareIndices(a.index, b.index));
/** @param {Warp} warp */
const hasFault = (warp) => warp.cohorts.some((cohort) => cohort.group < 0);
/** @param {number} lanes */
const laneCount = (lanes) => lanes.toString(2).replaceAll('0', '').length;
/** @param {Thread} a @param {Thread | null} b */
const isSameThread = (a, b) => a.warp === b?.warp && a.lane === b.lane;

/** Kernel arguments, each with a name. @param {Json[] | null | undefined} list @returns {Json[]} */
const namedArguments = (list) => (list ?? []).map((one, i) => ({ ...one, name: one.name ?? `$arg${i}` }));

class Core {
  /** @param {number} number */
  constructor(number) {
    /** @param {string} name @returns {Json} */
    this.read = (name) => readDocument(number, name);
    const [layout, inventory, details] = ['layout', 'inventory', 'details'].map(this.read);
    this.inspect = this.read('inspect');
    this.about = this.read('about');
    this.code = this.read('code');
    /** @type {Json[]} */
    this.devices = inventory.devices;
    /** @type {Json[]} */
    this.kernels = inventory.kernels;
    /** @type {number[][]} */
    this.stacks = layout.stacks;
    /** @type {string[]} */
    this.watches = details.watches;
    /** @type {Record<number, Json[] | undefined>} */
    this.variableNames = details.variables;
    this.details = groupBy(/** @type {Json[]} */ (details.threads), (thread) => thread.warp);
    const kernels = groupBy(this.kernels, (kernel) => `${kernel.device} ${kernel.grid}`);
    /** @type {Block[]} */
    const blocks = layout.blocks.map((/** @type {number[]} */ [device, sm, grid, ...index]) => ({
      device,
      sm,
      grid,
      index,
      kernel: kernels.get(`${device} ${grid}`)?.[0] ?? { block_dim: [], grid_dim: [] },
      warps: [],
    }));
    /** @type {Warp[]} */
    this.warps = layout.warps.map((/** @type {any[]} */ [id, block, slot, threads, rows]) => {
      const cohorts = rows.map((/** @type {number[]} */ [lanes, stack, active, exception, group]) => ({
        lanes,
        stack,
        active: active === 1,
        exception,
        group: group - 1,
      }));
      const warp = { number: id, block: blocks[block], slot, threads, cohorts };
      blocks[block].warps.push(warp);
      return warp;
    });
    this.blocks = blocks.filter((block) => block.warps.length).sort((a, b) => compareIndices(a.index, b.index));
    /** @type {(() => void)[]} */
    this.listeners = [];
    this.frame = 0;
    this.focus = this.find(this.inspect.faults[0]?.focus ?? this.inspect.groups[0]?.first);
  }

  /** @param {Json | null | undefined} id a thread record @returns {Thread | null} */
  find(id) {
    const warp =
      id && this.warps.find((one) => one.slot === id.warp && one.block.sm === id.sm && one.block.device === id.device);
    return (warp && threadsOf(warp).find((thread) => thread.lane === id.lane)) || null;
  }

  /** @param {Thread | null | undefined} thread */
  choose(thread, frame = 0) {
    if (!thread) return;
    [this.focus, this.frame] = [thread, frame];
    for (const listener of this.listeners) listener();
  }

  /** @param {Warp} warp */
  chooseWarp(warp) {
    const threads = threadsOf(warp);
    this.choose(threads.find((one) => one.cohort.group < 0) ?? threads.find((one) => one.cohort.active) ?? threads[0]);
  }

  /** Calls it now, and after each change. @param {(focus: Thread) => void} listener */
  follow(listener) {
    const call = () => {
      if (this.focus) listener(this.focus);
    };
    this.listeners.push(call);
    call();
  }

  /** @param {Cohort} cohort @returns {Json[]} */
  framesOf(cohort) {
    return this.stacks[cohort.stack].map((number) => this.code.frames[number]);
  }

  /** @param {Cohort} cohort */
  placeOf(cohort) {
    const [frame] = this.framesOf(cohort);
    return `${frame.function} ${frame.position}`;
  }

  /** @param {Cohort} cohort @returns {string} */
  stateOf(cohort) {
    if (cohort.group >= 0) return this.inspect.groups[cohort.group].activity.replaceAll('_', ' ');
    return this.faultOf(cohort)?.exception?.name ?? 'at fault';
  }

  /** @param {Cohort} cohort @returns {Json | undefined} */
  faultOf(cohort) {
    return this.inspect.faults.find(
      (/** @type {Json} */ fault) => cohort.group < 0 && (fault.exception?.code ?? 0) === cohort.exception,
    );
  }

  /** @param {Thread} thread */
  detailOf(thread) {
    return this.details.get(thread.warp.number)?.find((detail) => detail.lane === thread.lane);
  }

  /** Null when the page left them out. @param {Thread} thread @param {number} frame @returns {Json[] | null} */
  variablesOf(thread, frame) {
    const values = this.detailOf(thread)?.variables[frame];
    const names = this.variableNames[this.stacks[thread.cohort.stack][frame]] ?? [];
    return values ? names.map((variable, i) => ({ ...variable, value: values[i] })) : null;
  }
}
