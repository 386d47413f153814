// The verdict, as inspect gives it.

/** A frame of the JSON views. @param {Json} frame */
function frameText(frame) {
  const place = frame.line ? ` at ${String(frame.file).split('/').pop()}:${frame.line}` : '';
  return `${frame.function ?? frame.pc}${place || (frame.offset ? `+0x${frame.offset.toString(16)}` : '')}`;
}

/** @param {Json} id a thread record */
const threadText = (id) => `block ${xyz(id.block)} thread ${xyz(id.thread)}`;
/** @param {Child[]} lines */
const stacked = (lines) => lines.filter(Boolean).map((line) => make('div', {}, line));

/** @param {Json} access @param {number} focusLane */
function addressFacts(access, focusLane) {
  if (access.confidence === 'stale') return stacked([`not known: ${access.reason}`]);
  const { pattern } = access;
  const lane = badLane(access, focusLane);
  const follows = pattern && lane && BigInt(pattern.base) + BigInt(pattern.stride * lane.lane) === BigInt(lane.address);
  const address =
    follows && pattern.stride
      ? `${pattern.base} + ${pattern.stride} per lane`
      : lane && `${lane.address} in lane ${lane.lane}`;
  return stacked([
    make(
      'span',
      {},
      code(address),
      ` from ${access.expression} `,
      make('span', { class: 'faint' }, `(${access.confidence}: ${access.reason})`),
    ),
    ...access.findings.map((/** @type {Json} */ finding) => make('strong', {}, finding.text)),
  ]);
}

/** @param {Core} core @param {Json} fault @param {(thread: Thread | null) => void} visit */
function faultFacts(core, fault, visit) {
  /** @type {Json[]} */
  const chain = [fault.location, fault.site, fault.frames].find((frames) => frames.length) ?? [];
  const callers =
    fault.location[0]?.mangled === fault.frames[0]?.mangled
      ? fault.frames.slice(fault.frames.findIndex((/** @type {Json} */ frame) => !frame.inlined) + 1)
      : [];
  const own = chain.find((frame) => !frame.library) ?? chain[0];
  const shown =
    own && core.code.frames.find((/** @type {Json} */ frame) => frame.pc === own.pc && frame.line === own.line);
  const lines = shown && core.code.sources[shown.source];
  const kernel = fault.label ?? fault.kernel;
  const launch = fault.launch?.candidates[0]?.site;
  return facts([
    [
      'Where',
      stacked([
        [...chain, ...callers].slice(0, 8).map(frameText).join(' ← '),
        lines && make('span', {}, code(lines[shown.line]?.trim()), lines.mark && ` (${lines.mark})`),
      ]),
    ],
    [
      'Assertion',
      fault.assertion?.text && [
        code(fault.assertion.text),
        fault.assertion.file && ` at ${fault.assertion.file}:${fault.assertion.line}`,
      ],
    ],
    ['Address', fault.access && addressFacts(fault.access, fault.focus.lane)],
    [
      'Faulted',
      fault.focus
        ? [
            `${counted(fault.threads, 'thread')} in ${counted(fault.warps, 'warp')}; `,
            link(threadText(fault.focus), () => visit(core.find(fault.focus))),
          ]
        : `a warp that has exited, on SM ${fault.sm}`,
    ],
    [
      'Peer',
      fault.peers.map((/** @type {Json} */ peer) => `block ${xyz(peer.block)} is ${peer.live ? 'live' : 'gone'} `),
    ],
    [
      'Kernel',
      kernel && code(fault.grid_dim ? `${kernel} <<<${xyz(fault.grid_dim)}, ${xyz(fault.block_dim)}>>>` : kernel),
    ],
    ['Config', code(fault.configuration)],
    [
      'Launched',
      launch && `from ${frameText(launch)}${fault.launch.match === 'unique' ? '' : ` (${fault.launch.match})`}`,
    ],
    ['Meaning', fault.exception && `${fault.exception.meaning} Usual causes: ${fault.exception.causes}.`],
  ]);
}

/** @param {Core} core @param {(thread: Thread | null) => void} visit */
function hangFacts(core, visit) {
  /** @type {Json[]} */
  const groups = core.inspect.groups.slice(0, 6);
  /** @type {Json[]} */
  const grids = core.inspect.grids.slice(0, 3);
  const remain = core.inspect.coverage.all_threads ? 'still there' : 'in this core';
  return facts([
    [
      'Threads',
      stacked(
        groups.map((group) =>
          make(
            'span',
            {},
            link(counted(group.threads, 'thread'), () => visit(core.find(group.first))),
            ` ${group.summary}`,
          ),
        ),
      ),
    ],
    [
      'Blocks',
      stacked(grids.map((grid) => `${grid.kernel}: ${grouped(grid.live_blocks)} of ${grouped(grid.blocks)} ${remain}`)),
    ],
    [
      'Exited',
      stacked(
        grids
          .flatMap((grid) => grid.exited_warps.slice(0, 2))
          .map(
            (exited) =>
              `warp ${exited.warps.join(', ')} of block ${xyz(exited.first_block)}${exited.blocks > 1 ? ` and ${counted(exited.blocks - 1, 'other')}` : ''}`,
          ),
      ),
    ],
  ]);
}

/** @param {Core} core @param {(thread: Thread | null) => void} visit */
function verdictView(core, visit) {
  const { inspect, about } = core;
  const [fault, ...others] = inspect.faults;
  const device =
    core.devices.find((one) => one.device === (fault?.device ?? core.focus?.warp.block.device)) ?? core.devices[0];
  const { process, origin } = inspect;
  const lacks = inspect.not_dumped.length ? `; not dumped: ${inspect.not_dumped.join(', ')}` : '';
  const context = facts([
    [
      'Also',
      stacked(
        others.slice(0, 5).map((/** @type {Json} */ other) => link(other.summary, () => visit(core.find(other.focus)))),
      ),
    ],
    [
      'Process',
      process &&
        `${process.rank === null ? '' : `rank ${process.rank}, `}pid ${process.pid} on ${process.host}: ${process.command.join(' ').slice(0, 200)}`,
    ],
    [
      'GPU',
      device && [
        `${device.name} (${device.architecture})`,
        origin.driver && `, driver ${origin.driver}`,
        origin.time && `, dumped ${origin.time}`,
      ],
    ],
    [
      'Core',
      `${about.name}${inspect.coverage.origin === 'driver' ? '' : `, ${inspect.coverage.origin} by cudbg-core`}${lacks}`,
    ],
    [
      'Warnings',
      stacked(about.warnings.map((/** @type {string} */ warning) => make('span', { class: 'alarm' }, warning))),
    ],
    ['Signature', code(inspect.signature?.loose)],
    ['Next', stacked(inspect.next)],
    ['Left out', stacked(about.left_out)],
  ]);
  return make(
    'header',
    { class: `card verdict ${inspect.verdict === 'no_fault' ? '' : 'failed'}`, id: 'verdict' },
    make('h1', { tabindex: -1 }, inspect.summary.slice(0, 400)),
    make('div', { class: 'columns' }, fault ? faultFacts(core, fault, visit) : hangFacts(core, visit), context),
    disclosure('The report as text, to paste', () => make('pre', { tabindex: 0 }, about.text)),
  );
}
