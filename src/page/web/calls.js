// What the host did: its recorded calls to the driver, and its threads.

/** @param {Json} frame */
function hostFrameText(frame) {
  const file = String(frame.file ?? frame.module ?? '')
    .split('/')
    .pop();
  const place = frame.line
    ? ` at ${file}:${frame.line}`
    : file && ` in ${file}${frame.module_offset ? `+${frame.module_offset}` : ''}`;
  return `${frame.function ?? frame.pc ?? '??'}${place}`;
}

/** @param {Json[]} frames */
function hostStack(frames) {
  if (!frames.length) return remark('Its stack was not recorded.');
  return make(
    'div',
    { class: 'host-stack mono' },
    limited(frames, 40, (frame, i) =>
      make(
        'div',
        { class: frame.library ? 'faint' : '', title: frame.file ?? frame.module ?? '' },
        `#${i} ${hostFrameText(frame)}`,
        frame.language === 'python' && make('span', { class: 'tag' }, 'Python'),
      ),
    ),
  );
}

/** @param {Json} event */
const stackDisclosure = (event) =>
  event.frames.length > 0 &&
  disclosure(event.site ? hostFrameText(event.site) : 'library code', () => hostStack(event.frames));

/** @param {Json} call */
function callDetails(call) {
  return [
    call.kernel && `${call.kernel}${call.grid_dim ? ` <<<${xyz(call.grid_dim)}, ${xyz(call.block_dim)}>>>` : ''}`,
    call.size && sizeOf(call.size),
    call.source && `from ${call.source}`,
    call.address && `at ${call.address}`,
  ]
    .filter(Boolean)
    .join(' ');
}

/** For a launch that fits a grid in the core. @param {Json} call */
function launchOutcome(call) {
  if (call.faulted)
    return make('span', { class: 'alarm' }, call.match === 'unique' ? ' ✕ faulted' : ' ✕ may have faulted');
  return make('strong', {}, call.match === 'unique' ? ' was running' : ' may have been running');
}

/** @param {Json} call */
function callRow(call) {
  return row(
    [
      call.call,
      call.time?.slice(11),
      call.thread,
      code(call.runtime_function ?? call.function),
      [callDetails(call), call.match && launchOutcome(call)],
      call.result === null ? 'had not returned' : call.result ? `error ${call.result}` : 'ok',
      stackDisclosure(call),
    ],
    call.faulted ? 'raised' : call.match ? 'here' : '',
  );
}

/** @param {number} count */
const leftOutRows = (count) =>
  count ? [wideRow(remark(`⋮ ${counted(count, 'call')} left out; cudbg-core history --all lists all`))] : [];

/** @param {Core} core */
function callsView(core) {
  const host = core.read('host');
  /** @type {Json[]} */
  const calls = host.calls;
  /** @type {Json[]} */
  const threads = host.host_threads;
  const rows = [
    ...calls.flatMap((call) => [...leftOutRows(call.later_left_out), callRow(call)]),
    ...leftOutRows(host.earlier_left_out),
  ];
  const list = table(['Call', 'Time', 'Thread', 'Function', 'What', 'Result', 'Host stack'], rows);
  const launches = calls.filter((call) => call.match);
  queueMicrotask(() => bringIntoBox(list, list.querySelector('.raised') ?? list.querySelector('.here')));
  return make(
    'div',
    {},
    launches.length > 0 &&
      card(
        'Where the kernel was launched',
        'launches',
        limited(launches, 2, (call) =>
          make(
            'div',
            {},
            make('p', {}, `Call ${call.call}: ${callDetails(call)}`, launchOutcome(call)),
            hostStack(call.frames),
          ),
        ),
      ),
    card(
      'Calls and events, latest first',
      'calls',
      rows.length
        ? list
        : remark('None was recorded. cudbg-core run records allocations, copies, module loads, launches and waits.'),
    ),
    threads.length > 0 &&
      card(
        'Host threads',
        'host-threads',
        table(
          ['Thread', 'Stack'],
          limited(threads, 50, (thread) => row([thread.thread, stackDisclosure(thread)]), wideRow),
        ),
      ),
  );
}
