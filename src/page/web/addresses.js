// The address map, with the bad access drawn on it.

/** The lane that the findings are about. @param {Json | undefined} fault @returns {Json | undefined} */
function blamedLane(fault) {
  return fault?.access?.lanes.find((/** @type {Json} */ lane) => lane.address && lane.lane === fault.access.lane);
}

/** Each lane's address, in the warp that the report shows. @param {Core} core @param {Json | undefined} fault @param {string} id */
function lanesView(core, fault, id) {
  if (!fault || !blamedLane(fault)) return null;
  const { access, focus } = fault;
  /** @param {Json} lane */
  function cell(lane) {
    const thread = core.find({ ...focus, lane: lane.lane });
    const flaws = [
      ...lane.flaws.map((/** @type {string} */ flaw) => flaw.replaceAll('_', ' ')),
      ...(lane.odd ? ['out of line'] : []),
    ];
    return make(
      'button',
      {
        class: `row mono ${lane.flaws.length || lane.lane === access.lane ? 'raised' : ''}`,
        'aria-current': Boolean(thread && isSameThread(thread, core.focus)),
        onclick: () => (router.route.tab === 'memory' ? core.visit(thread) : core.choose(thread)),
      },
      make('span', { class: 'faint lane' }, lane.lane),
      ` ${lane.address}`,
      lane.cluster_rank !== null && ` in rank ${lane.cluster_rank}`,
      flaws.length > 0 && make('span', { class: 'alarm' }, ` ${flaws.join(', ')}`),
    );
  }
  return card(
    `Address of each lane, in SM ${focus.sm} warp ${focus.warp}`,
    id,
    roving(make('div', { class: 'lanes' }, access.lanes.map(cell))),
    remark(
      `From ${access.expression} (${access.confidence}: ${access.reason}).${access.lanes_uncertain ? ' Some of these lanes may have skipped it, or run it at another time.' : ''}`,
    ),
  );
}

/** Both are percentages of the track. @param {number} length @param {number | null} mark */
function track(length, mark, style = '') {
  return make(
    'div',
    { class: 'track' },
    length > 0 && make('div', { class: style, style: `width: ${length}%` }),
    mark !== null && make('span', { style: `left: ${mark}%` }, '✕'),
  );
}

/** @param {string} verb @param {Json | null} event */
function eventLine(verb, event) {
  return (
    event &&
    disclosure(
      `${verb} by ${event.runtime_function ?? event.function}${event.site ? ` in ${hostFrameText(event.site)}` : ''}`,
      () => hostStack(event.frames),
    )
  );
}

/** Shared and local memory have just one range. @param {Json} access @param {Json} lane */
function windowRows(access, lane) {
  const isPast = lane.past_end !== null;
  const end = isPast && BigInt(lane.address) - BigInt(lane.past_end);
  return [
    row([
      end !== false && code(`up to 0x${end.toString(16)}`),
      '',
      track(70, isPast ? null : 35),
      `${lane.space} memory`,
    ]),
    row(
      [
        code(lane.address),
        counted(access.size, 'byte'),
        track(0, isPast ? 85 : 35),
        make(
          'span',
          { class: 'alarm' },
          `the bad ${access.kind}${isPast ? `, ${sizeOf(lane.past_end)} past the end` : ''}`,
        ),
      ],
      'raised',
    ),
  ];
}

/** @param {Json[]} ranges @param {Json | undefined} fault @param {Json | undefined} lane */
function globalRows(ranges, fault, lane) {
  const bad = lane ? BigInt(lane.address) : -1n;
  const largest = ranges.reduce((most, range) => Math.max(most, range.size), 2);
  /** @type {Json[]} */
  const pointers = namedArguments(fault?.arguments).filter(
    (one) => one.type?.endsWith('*') && /^0x[0-9a-f]+$/.test(one.value),
  );
  /** @param {Json} range @param {bigint} address */
  const holds = (range, address) => address >= BigInt(range.address) && address - BigInt(range.address) < range.size;
  const entries = ranges.map((range) => {
    const start = BigInt(range.address);
    const length = Math.max((85 * Math.log2(range.size + 1)) / Math.log2(largest + 1), 1);
    const names = pointers.filter((one) => holds(range, BigInt(one.value))).map((one) => one.name);
    return {
      start,
      size: range.size,
      element: row([
        code(range.address),
        sizeOf(range.size),
        track(
          length,
          holds(range, bad) ? (length * Number(bad - start)) / range.size : null,
          range.live ? '' : 'freed',
        ),
        [
          range.kind,
          !range.live && ', freed',
          names.length > 0 && `; holds ${names.join(', ')}`,
          eventLine('made', range.made),
          eventLine('freed', range.freed),
        ],
      ]),
    };
  });
  for (const one of pointers.filter((pointer) => !ranges.some((range) => holds(range, BigInt(pointer.value))))) {
    entries.push({
      start: BigInt(one.value),
      size: 0,
      element: row([code(one.value), 'unknown', '', `where argument ${one.name} points`]),
    });
  }
  if (lane && fault) {
    const words = [`the bad ${fault.access.kind}`, fault.access.findings[0]?.text].filter(Boolean).join(': ');
    entries.push({
      start: bad,
      size: 0,
      element: row(
        [code(lane.address), counted(fault.access.size, 'byte'), track(0, 3), make('span', { class: 'alarm' }, words)],
        'raised',
      ),
    });
  }
  let reach = -1n;
  return entries
    .sort((a, b) => Number(a.start - b.start))
    .flatMap(({ start, size, element }) => {
      const gap =
        reach >= 0n && start > reach
          ? [row(['', '', make('span', { class: 'faint' }, `⋮ ${sizeOf(Number(start - reach))} further`), ''])]
          : [];
      reach = start + BigInt(size) > reach ? start + BigInt(size) : reach;
      return [...gap, element];
    });
}

/** @param {Json} host @param {Json | undefined} fault */
function addressCard(host, fault) {
  const lane = blamedLane(fault);
  const isInWindow = fault && lane && !['global', 'generic'].includes(lane.space);
  const headings = ['Address', 'Size', '', 'What'];
  const rows = globalRows(host.ranges, fault, isInWindow ? undefined : lane);
  const list = rows.length > 0 && table(headings, rows);
  queueMicrotask(() => list && bringIntoBox(list, list.querySelector('.raised')));
  return card(
    'Address map',
    'addresses',
    isInWindow && table(headings, windowRows(fault.access, lane)),
    list,
    remark(
      host.source === 'notes'
        ? 'The allocations that were recorded. Lengths go by the logarithm of the size.'
        : host.ranges.length
          ? 'The ranges that were dumped; cudbg-core run also records who made them. Lengths go by the logarithm of the size.'
          : 'This core has no bounds of allocations; cudbg-core run records them.',
    ),
  );
}

/** For the fault of the thread in focus, or else the first. @param {Core} core */
function addressView(core) {
  const host = core.read('host');
  const view = make('div');
  function show() {
    const number = Math.max(core.focus?.cohort.fault ?? 0, 0);
    const fault = core.faults[number];
    fill(
      view,
      core.faults.length > 1 && make('p', { class: 'card alarm' }, `${core.faultSign(number)} ${fault.summary}`),
      addressCard(host, fault),
      lanesView(core, fault, 'memory-lanes'),
    );
  }
  if (core.focus) core.follow(view, show);
  else show();
  return view;
}
