// One core's documents, as the C files beside this folder write them, and the thread in focus.

/**
 * @typedef {Record<string, any>} Json A record of docs/json.md.
 * @typedef {{number: number, device: number, sm: number, grid: number, index: number[], kernel: Json, warps: Warp[]}} Block
 * @typedef {{lanes: number, stack: number, active: boolean, fault: number, group: number, mark: number}} Cohort
 *   The last three are -1 where there is none.
 * @typedef {{number: number, block: Block, slot: number, threads: number | number[][], cohorts: Cohort[]}} Warp
 * @typedef {{warp: Warp, lane: number, cohort: Cohort, index: number[]}} Thread
 */

/** @param {number} core @param {string} name @returns {any} */
function readDocument(core, name) {
  return JSON.parse(document.getElementById(`data-${core}-${name}`)?.textContent ?? 'null');
}

/** @param {number} number */
const hasCore = (number) => document.getElementById(`data-${number}-about`) !== null;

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
/** The numbers of the faults in them. @param {Warp[]} warps */
const faultsIn = (warps) =>
  [...new Set(warps.flatMap((warp) => warp.cohorts.map((cohort) => cohort.fault)))]
    .filter((fault) => fault >= 0)
    .sort((a, b) => a - b);
/** @param {Warp} warp */
const hasFault = (warp) => warp.cohorts.some((cohort) => cohort.fault >= 0);
/** As in the route. @param {Thread} thread */
const keyOf = ({ warp, lane }) => `${warp.block.device}.${warp.block.sm}.${warp.slot}.${lane}`;
/** @param {Json} id a thread record */
const threadText = (id) => `block ${xyz(id.block)} thread ${xyz(id.thread)}`;
/** @param {number} lanes */
const laneCount = (lanes) => lanes.toString(2).replaceAll('0', '').length;
/** @param {Thread} a @param {Thread | null} b */
const isSameThread = (a, b) => a.warp === b?.warp && a.lane === b.lane;

/** Kernel arguments, each with a name. @param {Json[] | null | undefined} list @returns {Json[]} */
const namedArguments = (list) => (list ?? []).map((one, i) => ({ ...one, name: one.name ?? `$arg${i}` }));

/** Leads to the thread's stack, from any view. @param {Core} core @param {Child | Child[]} label @param {Thread} thread */
function threadLink(core, label, thread) {
  return routeLink(label, { core: router.route.core, thread: keyOf(thread) }, () => core.visit(thread));
}

class Core {
  /** @param {number} number */
  constructor(number) {
    /** @param {string} name @returns {Json} */
    this.read = (name) => readDocument(number, name);
    const [layout, inventory, details] = ['layout', 'inventory', 'details'].map(this.read);
    this.verdict = this.read('verdict');
    this.about = this.read('about');
    this.code = this.read('code');
    /** @type {Json[]} */
    this.faults = this.verdict.faults;
    /** @type {Json[]} */
    this.groups = this.verdict.groups;
    /** @type {Json[]} */
    this.devices = inventory.devices;
    /** @type {Json[]} */
    this.kernels = inventory.kernels;
    this.scenes = new Scenes(layout, this.code.frames, this.faults);
    /** @type {string[]} */
    this.watches = details.watches;
    /** @type {Record<number, Json[] | undefined>} */
    this.variableNames = details.variables;
    this.details = groupBy(/** @type {Json[]} */ (details.threads), (thread) => thread.warp);
    const kernels = groupBy(this.kernels, (kernel) => `${kernel.device} ${kernel.grid}`);
    /** @type {Block[]} */
    const blocks = layout.blocks.map(
      (/** @type {number[]} */ [device, sm, grid, ...index], /** @type {number} */ i) => ({
        number: i,
        device,
        sm,
        grid,
        index,
        kernel: kernels.get(`${device} ${grid}`)?.[0] ?? { block_dim: [], grid_dim: [] },
        warps: [],
      }),
    );
    /** @type {Warp[]} */
    this.warps = layout.warps.map((/** @type {any[]} */ [id, block, slot, threads, rows]) => {
      const cohorts = rows.map((/** @type {number[]} */ [lanes, stack, active, fault, group, mark]) => ({
        lanes,
        stack,
        active: active === 1,
        fault: fault - 1,
        group: group - 1,
        mark: mark - 1,
      }));
      const warp = { number: id, block: blocks[block], slot, threads, cohorts };
      blocks[block].warps.push(warp);
      return warp;
    });
    this.blocks = blocks.filter((block) => block.warps.length).sort((a, b) => compareIndices(a.index, b.index));
    this.bySm = groupBy(this.warps, ({ block }) => `${block.device}.${block.sm}`);
    /** @type {(() => void)[]} */
    this.listeners = [];
    this.first = this.find(this.faults.find((fault) => fault.focus)?.focus ?? this.groups[0]?.first);
    this.focus = this.first;
    this.frame = 0;
  }

  /** @param {string | undefined} key @returns {Thread | null} */
  threadAt(key) {
    const [device, sm, slot, lane] = key?.split('.').map(Number) ?? [];
    const warp = this.bySm.get(`${device}.${sm}`)?.find((one) => one.slot === slot);
    return (warp && threadsOf(warp).find((thread) => thread.lane === lane)) || null;
  }

  /** @param {Json | null | undefined} id a thread record */
  find(id) {
    return id ? this.threadAt(`${id.device}.${id.sm}.${id.warp}.${id.lane}`) : null;
  }

  /** Only the route moves the focus. @param {Route} route */
  aim(route) {
    this.focus = this.threadAt(route.thread) ?? this.first;
    if (!this.focus) return;
    const scene = this.scenes.of(this.focus.cohort);
    this.frame = route.frame && frameIn(scene, Number(route.frame)) ? Number(route.frame) : scene.opening;
  }

  /** Stays in the view, and in the frame that was chosen. @param {Thread | null | undefined} thread */
  choose(thread, isStep = false) {
    if (!thread || !this.focus) return;
    const frame =
      router.route.frame && likeFrame(this.scenes.of(this.focus.cohort), this.frame, this.scenes.of(thread.cohort));
    router.go({ thread: keyOf(thread), frame: frame?.toString() }, isStep);
  }

  /** Opens it at the place that the report names. @param {Thread | null} thread */
  visit(thread) {
    if (!thread) return;
    router.go({ thread: keyOf(thread), tab: undefined, frame: undefined });
    document.getElementById('views')?.scrollIntoView();
    document.getElementById('source')?.scrollIntoView({ block: 'nearest' });
    /** @type {HTMLElement | null} */ (document.querySelector('#stack [aria-current="true"]'))?.focus({
      preventScroll: true,
    });
  }

  /** @param {Warp} warp */
  chooseWarp(warp, isStep = false) {
    const threads = threadsOf(warp);
    const blamed = this.find(this.faults[faultsIn([warp])[0]]?.focus);
    const telling = threads.find((one) => one.cohort.fault >= 0) ?? threads.find((one) => one.cohort.active);
    this.choose(blamed?.warp === warp ? blamed : (telling ?? threads[0]), isStep);
  }

  /** It is called for each route, while the element shows. @param {HTMLElement} element @param {(focus: Thread) => void} listener */
  follow(element, listener) {
    this.listeners.push(() => {
      if (this.focus && !element.closest('[hidden]')) listener(this.focus);
    });
  }

  refresh() {
    for (const listener of this.listeners) listener();
  }

  /** @param {Cohort} cohort */
  placeOf(cohort) {
    const scene = this.scenes.of(cohort);
    const frame = frameIn(scene, scene.opening);
    return `${frame.function} ${frame.position}`;
  }

  /** @param {Cohort} cohort @returns {string} */
  stateOf(cohort) {
    return cohort.fault < 0 ? this.groups[cohort.group].activity : this.faultName(cohort.fault);
  }

  /** @param {number} number @returns {string} */
  faultName(number) {
    const { kind, exception } = this.faults[number];
    const name = kind === 'trap' ? 'Trap' : (exception?.name ?? 'Fault');
    return this.faults.length > 1 ? `${name} (fault ${number + 1})` : name;
  }

  /** Several faults are told apart by their numbers. @param {number} number */
  faultSign(number) {
    return this.faults.length > 1 ? `✕${number + 1}` : '✕';
  }

  /** @param {Thread} thread */
  detailOf(thread) {
    return this.details.get(thread.warp.number)?.find((detail) => detail.lane === thread.lane);
  }

  /** Null when the page left them out. @param {Thread} thread @param {number} frame @returns {Json[] | null} */
  variablesOf(thread, frame) {
    const values = this.detailOf(thread)?.variables[frame];
    const names = this.variableNames[this.scenes.of(thread.cohort).frames[frame].number] ?? [];
    return values ? names.map((variable, i) => ({ ...variable, value: values[i] })) : null;
  }
}
