// The tree from device to lane, and the properties of the item chosen in it.

/**
 * @typedef {{label: string, warps: Warp[], properties: () => [string, Child][], children?: () => Item[], thread?: Thread}} Item
 */

/** @param {Core} core @param {Thread} thread @returns {Item} */
function laneItem(core, thread) {
  return {
    label: `Lane ${thread.lane}, thread ${xyz(thread.index)}`,
    warps: [thread.warp],
    thread,
    properties: () => [
      ['Block', xyz(thread.warp.block.index)],
      ['State', core.stateOf(thread.cohort)],
      ['Active', thread.cohort.active ? 'yes' : 'no, diverged'],
      ['PC', code(core.scenes.of(thread.cohort).frames[0].pc)],
      ['Place', core.placeOf(thread.cohort)],
    ],
  };
}

/** @param {Core} core @param {Warp} warp @returns {Item} */
function warpItem(core, warp) {
  /** @param {Cohort[]} cohorts */
  const mask = (cohorts) =>
    code(
      cohorts
        .reduce((sum, cohort) => sum + cohort.lanes, 0)
        .toString(16)
        .padStart(8, '0'),
    );
  return {
    label: `Warp ${warp.slot}`,
    warps: [warp],
    children: () => threadsOf(warp).map((thread) => laneItem(core, thread)),
    properties: () => [
      ['Live lanes', mask(warp.cohorts)],
      ['Active lanes', mask(warp.cohorts.filter((cohort) => cohort.active))],
      ...warp.cohorts.map(
        (cohort) =>
          /** @type {[string, Child]} */ ([
            counted(laneCount(cohort.lanes), 'lane'),
            `${core.stateOf(cohort)}, ${core.placeOf(cohort)}`,
          ]),
      ),
    ],
  };
}

/** @param {Core} core @param {Block} block @returns {Item} */
function blockItem(core, block) {
  const { kernel } = block;
  return {
    label: `Block ${xyz(block.index)}`,
    warps: block.warps,
    children: () => block.warps.map((warp) => warpItem(core, warp)),
    properties: () => [
      ['Kernel', kernel.kernel],
      ['Grid', `${block.grid}, of ${xyz(kernel.grid_dim)} blocks`],
      ['Size', xyz(kernel.block_dim)],
      ['Live warps', block.warps.length],
      ...namedArguments(kernel.arguments).map(
        (one) => /** @type {[string, Child]} */ ([one.name, code(one.value ?? one.state)]),
      ),
    ],
  };
}

/** @param {Core} core @param {Json} device @returns {Item} */
function deviceItem(core, device) {
  const warps = core.warps.filter((warp) => warp.block.device === device.device);
  return {
    label: `Device ${device.device}, ${device.name}`,
    warps,
    properties: () => [
      ['Architecture', device.architecture],
      ['PCI bus', device.pci_bus.toString(16)],
      ['Busy SMs', `${device.busy_sms} of ${device.sms}`],
      ['Warps', grouped(device.warps)],
      ['Threads', grouped(device.threads)],
    ],
    children: () =>
      [...groupBy(warps, (warp) => warp.block.sm)]
        .sort(([a], [b]) => a - b)
        .map(([sm, its]) => {
          const blocks = [...new Set(its.map((warp) => warp.block))];
          return {
            label: `SM ${sm}`,
            warps: its,
            children: () => blocks.map((block) => blockItem(core, block)),
            properties: () => [
              ['Blocks', blocks.length],
              ['Warps', `${its.length} of ${device.warps_per_sm}`],
            ],
          };
        }),
  };
}

/** Right opens a row, and left closes it or goes to its parent. @param {KeyboardEvent} event */
function foldTree(event) {
  const across = ARROWS[event.key]?.[0];
  const current = /** @type {HTMLElement} */ (event.target);
  if (!across || event.altKey) return;
  event.preventDefault();
  const branch = current.tagName === 'SUMMARY' ? current.parentElement : null;
  if (branch && branch.hasAttribute('open') !== across > 0) current.click();
  else if (across < 0) (branch ?? current).parentElement?.closest('details')?.querySelector('summary')?.focus();
}

/** @param {Core} core */
function explorerView(core) {
  const properties = make('div');
  /** @type {HTMLElement} */
  const tree = roving(make('div', { class: 'tree', onkeydown: foldTree }));

  /** @param {Item} item @param {HTMLElement} label */
  function select(item, label) {
    tree.querySelector('[aria-current]')?.removeAttribute('aria-current');
    label.setAttribute('aria-current', 'true');
    fill(properties, make('p', {}, make('strong', {}, item.label)), facts(item.properties()));
  }

  /** @param {Item} item @returns {{element: HTMLElement, reveal: (focus: Thread) => void}} */
  function node(item) {
    const faults = item.thread ? [item.thread.cohort.fault].filter((fault) => fault >= 0) : faultsIn(item.warps);
    const content = [
      item.label,
      ...faults.map((fault) => make('span', { class: 'alarm' }, ` ${core.faultSign(fault)}`)),
    ];
    const { thread, children } = item;
    if (thread) {
      const element = make('button', { class: 'row', onclick: () => core.choose(thread) }, content);
      return {
        element,
        reveal(focus) {
          if (!isSameThread(thread, focus)) return;
          select(item, element);
          bringIntoBox(tree, element);
        },
      };
    }
    /** @type {ReturnType<typeof node>[] | undefined} */
    let nodes;
    const inside = make('div');
    const expand = () => {
      if (!nodes)
        fill(
          inside,
          (nodes = children?.().map(node) ?? []).map((one) => one.element),
        );
      return nodes;
    };
    const label = make(
      'summary',
      {
        onclick() {
          expand();
          select(item, label);
        },
      },
      content,
    );
    const element = make('details', {}, label, inside);
    return {
      element,
      reveal(focus) {
        if (!item.warps.includes(focus.warp)) return;
        element.open = true;
        for (const one of expand()) one.reveal(focus);
      },
    };
  }

  const roots = core.devices.map((device) => node(deviceItem(core, device)));
  fill(
    tree,
    roots.map((root) => root.element),
  );
  core.follow(tree, (focus) => roots.forEach((root) => root.reveal(focus)));
  return make('div', {}, card('Explorer', 'explorer', tree), card('Properties', 'properties', properties));
}
