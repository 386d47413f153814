// What the host did: its recorded calls to the driver, and its threads.

/** @param {Json[]} frames */
function hostStack(frames) {
  return make(
    'div',
    { class: 'listing' },
    frames.map((frame, i) =>
      make(
        'div',
        { class: frame.library ? 'faint' : '' },
        `#${i} ${frameText(frame)}${frame.line || !frame.module ? '' : ` in ${frame.module}`}`,
      ),
    ),
  );
}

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

/** @param {Core} core */
function callsView(core) {
  /** @type {Json[]} */
  const calls = core.read('host').calls;
  /** @type {Json[]} */
  const threads = core.inspect.host_threads ?? [];
  const [fault] = core.inspect.faults;
  const launches = fault?.launch?.candidates.map((/** @type {Json} */ call) => call.call) ?? [];
  /** @param {Json} event */
  const origin = (event) => disclosure(event.site ? frameText(event.site) : 'stack', () => hostStack(event.frames));
  const rows = calls.map((call) =>
    row(
      [
        call.call,
        call.time?.slice(11),
        call.thread,
        code(call.runtime_function ?? call.function),
        [
          callDetails(call),
          launches.includes(call.call) &&
            make('span', { class: 'alarm' }, fault.launch.match === 'unique' ? ' ✕ faulted' : ' ✕ may have faulted'),
        ],
        call.result === null ? 'had not returned' : call.result ? `error ${call.result}` : 'ok',
        origin(call),
      ],
      launches.includes(call.call) ? 'raised' : '',
    ),
  );
  return make(
    'div',
    {},
    card(
      'Calls and events, latest first',
      'calls',
      calls.length
        ? table(['Call', 'Time', 'Thread', 'Function', 'What', 'Result', 'Host stack'], rows)
        : remark('None was recorded. cudbg-core run records allocations, copies, module loads, launches and waits.'),
    ),
    threads.length > 0 &&
      card(
        'Host threads',
        'host-threads',
        table(
          ['Thread', 'Stack'],
          threads.map((thread) => row([thread.thread, origin(thread)])),
        ),
      ),
  );
}
