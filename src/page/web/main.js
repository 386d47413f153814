// Puts the views together.

/** @param {Core} core */
function threadsView(core) {
  return make(
    'div',
    { class: 'split' },
    explorerView(core),
    make('div', {}, core.focus && mapView(core), threadView(core)),
  );
}

/** Every view below it counts only the threads that are in the core. @param {Core} core */
function coverageView(core) {
  const { coverage, threads } = core.inspect;
  const amount =
    coverage.original_threads > threads
      ? `This ${coverage.origin} core has only ${grouped(threads)} of ${counted(coverage.original_threads, 'thread')}.`
      : 'Threads may be missing from this core.';
  return (
    !coverage.all_threads &&
    make('p', { class: 'card alarm', id: 'coverage' }, `${amount} No list, map or count on this page has the others.`)
  );
}

/** @param {number} number */
function showCore(number) {
  const core = new Core(number);
  const selectors = core.focus && selectorsView(core);
  /** @param {Thread | null} thread */
  function visit(thread) {
    views.show(0, true);
    core.choose(thread);
  }
  const views = tabs(
    [
      ['Threads', () => threadsView(core)],
      ['Watch', () => (core.focus ? watchView(core) : remark('No thread can be shown.'))],
      ['Memory', () => make('div', {}, addressView(core), bufferViews(core))],
      ['Statistics', () => statisticsView(core, visit)],
      ['Calls', () => callsView(core)],
    ],
    selectors,
    (index) => selectors?.toggleAttribute('hidden', index > 1),
  );
  fill(
    /** @type {HTMLElement} */ (document.getElementById('core')),
    verdictView(core, visit),
    coverageView(core),
    views.element,
  );
  darkScheme.onchange = () => core.choose(core.focus, core.frame);
  document.querySelectorAll('#buckets tbody tr').forEach((bucket, i) => bucket.classList.toggle('here', i === number));
  return core;
}

const darkScheme = matchMedia('(prefers-color-scheme: dark)');

function showPage() {
  /** @type {Json | null} */
  const triage = readDocument(0, 'triage');
  if (!triage) {
    document.title = showCore(0).inspect.summary.slice(0, 200);
    return;
  }
  document.title = triage.summary;
  fill(
    /** @type {HTMLElement} */ (document.getElementById('triage')),
    triageView(triage, (number) => {
      showCore(number);
      /** @type {HTMLElement} */ (document.querySelector('#verdict h1')).focus();
    }),
  );
  const suspect = triage.suspects.length ? memberName(triage.suspects[0].member) : null;
  const telling = triage.buckets.findIndex((/** @type {Json} */ bucket) =>
    bucket.members.some((/** @type {Json} */ member) => memberName(member) === suspect),
  );
  const first = [telling, 0].find((number) => document.getElementById(`data-${number}-about`));
  if (first !== undefined) showCore(first);
}

showPage();
